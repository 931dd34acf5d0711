"""The candidates: a model's classes, and the fonts that the user has added."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fontid.arrays import Floats, unit_length
from fontid.model.manifest import FontClass, Manifest
from fontid.model.references import References, mean_by_owner
from fontid.naming import thresholds
from fontid.naming.evidence import Evidence
from fontid.typefaces.names import plain_name

if TYPE_CHECKING:
    from fontid.library.index import AddedFace


class Catalogue:
    def __init__(self, manifest: Manifest, references: References | None = None) -> None:
        self.candidates = list(manifest.classes)
        self.built_in = len(self.candidates)
        self.scale, self.references = manifest.naming.architecture.scale, references
        self.added_faces: dict[int, list[AddedFace]] = {}
        self.alternatives: dict[int, tuple[str, ...]] = {}
        self._added: References | None = None
        self._index()

    def join(self, added: list[tuple["AddedFace", str, Floats]]) -> None:
        """Add faces, each with a script and its references in it.

        A family that is here already gains styles.
        """
        assert self.references is not None
        number_of = {
            (name, self.candidates[n].script): n
            for name, numbers in self.by_name.items()
            for n in numbers[::-1]
        }
        # Someone who owns a font is likelier to meet it than a typical family of the catalogue.
        log_prior = float(np.quantile(self.log_priors, thresholds.ADDED_POPULARITY))
        owners = []
        for face, script, rows in added:
            number = number_of.setdefault((plain_name(face.family), script), len(self.candidates))
            if number == len(self.candidates):
                own = FontClass(face.family, face.family, script=script, licence=face.licence, url=face.url)
                self.candidates.append(own._replace(commercial=not face.licence, log_prior=log_prior))
            entry = self.candidates[number]
            self.candidates[number] = entry._replace(styles=tuple(sorted({*entry.styles, face.style})))
            self.added_faces.setdefault(number, []).append(face)
            owners += [number] * len(rows)
        embeddings = np.concatenate(
            [rows * (thresholds.PICTURE_REACH if face.is_picture else 1) for face, _, rows in added]
        )
        centres = mean_by_owner(embeddings, np.array(owners), len(self.candidates))
        centres[: self.built_in] = self.references.centres
        self._added = References(embeddings, np.array(owners), centres)
        del self.by_name
        self._index()

    def named(self, family: str) -> list[int]:
        """The candidates of a name in any spelling, as their own or a twin's; their own come first."""
        return self.by_name.get(plain_name(family), [])

    @cached_property
    def by_name(self) -> dict[str, list[int]]:
        """The candidates that have a plain name, as their own or a twin's; their own come first."""
        numbers = defaultdict(list)
        for number, entry in enumerate(self.candidates):
            numbers[plain_name(entry.family)].append(number)
        for number, entry in enumerate(self.candidates):
            for twin in entry.twins:
                numbers[plain_name(twin)].append(number)
        return dict(numbers)

    def likeness(self, number: int) -> Floats | None:
        """Every candidate's cosine to one.

        Centres tell designs apart, and references keep their general look.
        """
        if self.references is None:
            return None
        embeddings, owners, _ = self.references if number < self.built_in else self._added or self.references
        centres = (self._added or self.references).centres
        look = unit_length(embeddings[owners == number].sum(0))
        return np.asarray((_cosines(centres, centres[number]) + self.nearness(look)) / 2)

    def scores(self, evidence: Evidence) -> Floats:
        """Every candidate's mean score per window."""
        scores = np.asarray(evidence.scores / evidence.windows)
        if self._added is None:
            return scores
        # A class's score and a reference's cosine are on different scales. So an added font is compared
        # with the best classes by their own references, and takes their score plus the difference.
        mean = evidence.embedding / evidence.windows
        own, added = (self._nearness(references, mean) for references in (self.references, self._added))
        rivals = np.argsort(-scores)[: thresholds.ADDED_RIVALS]
        joined = np.asarray(scores[rivals[0]] + self.scale * (added - own[rivals].max()))
        joined[: self.built_in] = np.maximum(joined[: self.built_in], scores)
        return joined

    def nearness(self, embedding: Floats) -> Floats:
        """An embedding's cosine to each candidate's nearest reference."""
        return np.maximum(self._nearness(self.references, embedding), self._nearness(self._added, embedding))

    def reach(self, number: int) -> float:
        """The cosine at which clean text in a built-in class lies from the class's centre."""
        assert self.references is not None
        embeddings, owners, centres = self.references
        own = embeddings[owners == number]
        return float((own @ centres[number]).mean()) if len(own) else 0.0

    def _nearness(self, references: References | None, embedding: Floats) -> Floats:
        nearness = np.full(len(self.candidates), -1, np.float32)
        if references:
            np.maximum.at(nearness, references.owners, _cosines(references.embeddings, embedding))
        return nearness

    def _index(self) -> None:
        designs: dict[tuple[str, str], int] = {}
        keys = ((entry.clone_of or entry.family, entry.script) for entry in self.candidates)
        # A design is a family with its clones, in one script. A model of images has a class for each style.
        self.designs = np.array([designs.setdefault(key, len(designs)) for key in keys])
        self.members: list[list[int]] = [[] for _ in designs]
        for number, design in enumerate(self.designs.tolist()):
            self.members[design].append(number)
        self.is_original = np.array([not entry.clone_of for entry in self.candidates])
        self.scripts = np.array([entry.script for entry in self.candidates])
        self.log_priors = np.array([entry.log_prior for entry in self.candidates], np.float32)
        self.categories = np.array([entry.category or "" for entry in self.candidates])
        self.is_open = ~np.array([entry.commercial for entry in self.candidates])


def _cosines(rows: Floats, vector: Floats) -> Floats:
    """A matrix product this large would wake BLAS's threads, which then spin and slow the networks."""
    return np.asarray(np.einsum("ij,j->i", rows, vector.astype(np.float32)))
