"""The candidates: a model's classes, and the fonts that the user has added."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fontid.arrays import Floats
from fontid.matching.evidence import Evidence
from fontid.model.manifest import COSINE_SCALE, REFERENCES_FILE, FontClass
from fontid.model.network import Network
from fontid.model.references import References
from fontid.storage import added_fonts_index

if TYPE_CHECKING:
    from fontid.typefaces.library import AddedFace

# The built-in candidates that an added font is compared with.
_RIVALS = 3


def plain_name(family: str) -> str:
    return "".join(filter(str.isalnum, family.casefold()))


class Catalogue:
    def __init__(self, network: Network) -> None:
        self.candidates = list(network.manifest.classes)
        self.built_in = len(self.candidates)
        self.added_faces: dict[int, list[AddedFace]] = {}
        self._own = References.read(network.folder) if (network.folder / REFERENCES_FILE).exists() else None
        self._added: References | None = None
        if self._own and added_fonts_index().exists():
            self._join_added(network)
        self.log_priors = np.array([candidate.log_prior for candidate in self.candidates], np.float32)

    def scores(self, evidence: Evidence) -> Floats:
        """Every candidate's mean score per window."""
        scores = np.asarray(evidence.scores / evidence.windows)
        if self._added is None:
            return scores
        # A class's score and a reference's cosine are on different scales. So an added font is compared
        # with the best classes by their own references, and takes their score plus the difference.
        own, added = (self._nearness(references, evidence) for references in (self._own, self._added))
        rivals = np.argsort(-scores)[:_RIVALS]
        added = scores[rivals[0]] + COSINE_SCALE * (added - own[rivals].max())
        return np.concatenate([scores, added[self.built_in :]])

    def nearness(self, evidence: Evidence) -> Floats:
        """The windows' mean cosine to each candidate's nearest reference."""
        return np.maximum(self._nearness(self._own, evidence), self._nearness(self._added, evidence))

    def _nearness(self, references: References | None, evidence: Evidence) -> Floats:
        nearness = np.full(len(self.candidates), -1, np.float32)
        if references:
            np.maximum.at(
                nearness, references.owners, references.embeddings @ evidence.embedding / evidence.windows
            )
        return nearness

    def _join_added(self, network: Network) -> None:
        from fontid.matching.added import embed_added
        from fontid.typefaces.library import added_faces

        if not (faces := added_faces()):
            return
        number_of = {
            plain_name(name): number
            for number, candidate in enumerate(self.candidates)
            for name in (candidate.family, *candidate.twins)
        }
        # Someone who owns a font is likelier to meet it than a typical family of the catalogue.
        log_prior = float(np.median([candidate.log_prior for candidate in self.candidates])) + math.log(2)
        owners = []
        for added in faces:
            family = added.face.family
            number = number_of.setdefault(plain_name(family), len(self.candidates))
            if number == len(self.candidates):
                self.candidates.append(
                    FontClass(family, family, licence=added.licence, url=added.url, log_prior=log_prior)
                )
            styles = {*self.candidates[number].styles, (added.face.weight, added.face.italic)}
            self.candidates[number] = replace(self.candidates[number], styles=tuple(sorted(styles)))
            self.added_faces.setdefault(number, []).append(added)
            owners.append(number)
        embeddings = embed_added(network, faces)
        self._added = References(np.concatenate(embeddings), np.repeat(owners, embeddings.shape[1]))
