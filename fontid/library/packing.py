"""Making the added faces into a pack for one model."""

import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fontid.arrays import Floats
from fontid.errors import InputError, ModelError
from fontid.library.cached import cache_path, cached_pack, stamp_of
from fontid.library.index import (
    LESSON_SUFFIX,
    STRIP_SUFFIX,
    AddedFace,
    added_faces,
    editing,
    index_bytes,
    store,
)
from fontid.model.manifest import Style
from fontid.model.network import Network
from fontid.naming.catalogue import Catalogue
from fontid.packs.builder import ADDED_LENGTH, Draft, build, with_predicted_rows
from fontid.packs.exemplars import Exemplar, FromFile, FromLetters, grey_line, lesson_face
from fontid.packs.family import Family, digest
from fontid.packs.pack import Entry, Pack, PackedFace
from fontid.packs.shelf import Shelf
from fontid.typefaces.alphabet import Alphabet
from fontid.typefaces.names import plain_name

# Someone who owns a font is likelier to meet it than a typical family: its prior is this quantile of theirs.
_POPULARITY = 0.9
# But the user's own fonts, and each pack that was added, have at most the first share of the prior, and all
# of them together the second, so that a large library cannot drown the catalogue.
_SHARE_OF_EACH, _SHARE_OF_ALL = 0.04, 0.1
# A format 2 strip is read in parts of this many heights.
_STRIP_PART = 20


def repack_stored(network: Network, shelf: Shelf) -> tuple[Pack, tuple[str, ...]]:
    """Migrate the index where it can be written, and make the pack of what it lists."""
    try:
        with editing() as faces:
            return repack(faces, network, shelf)
    except OSError:
        return _pack(added_faces(), network, shelf)


def repack(faces: dict[str, AddedFace], network: Network, shelf: Shelf) -> tuple[Pack, tuple[str, ...]]:
    """The same, while the faces are being edited."""
    for face in [face for face in faces.values() if face.file.endswith(STRIP_SUFFIX) and face.is_whole()]:
        migrated = stored_lesson(face, _from_strip(face, network), network)
        del faces[face.key]
        faces[migrated.key] = migrated
    return _pack(list(faces.values()), network, shelf)


def stored_lesson(face: AddedFace, learned: PackedFace, network: Network) -> AddedFace:
    pack = Pack.of([Entry(Family(face.family), None, [learned])], network.manifest.id)
    return replace(face, file=store(pack.to_bytes(), LESSON_SUFFIX), numbers=(0,))


def _pack(faces: list[AddedFace], network: Network, shelf: Shelf) -> tuple[Pack, tuple[str, ...]]:
    problems: list[str] = []
    members: dict[tuple[str, str], list[AddedFace]] = defaultdict(list)
    for face in faces:
        for script in face.scripts:
            members[plain_name(face.family), script].append(face)
    catalogue = Catalogue(shelf.packs, network.spec.architecture.scale)
    stored = _stored_packs(faces, problems)
    drafts = [
        Draft(_family(own, script, log_prior, catalogue), _exemplars(own, script, stored, network))
        for ((_, script), own), log_prior in zip(members.items(), _log_priors(members.values(), catalogue))
    ]
    earlier = cached_pack(network)
    entries = build(drafts, network, [earlier] if earlier else [], problems.append)
    # With a font left out it is never taken for current, so that the warning stays until it is mended.
    stamp = "" if problems else stamp_of(index_bytes(faces), shelf)
    entries = with_predicted_rows(entries, shelf.classes, shelf.packs, ADDED_LENGTH)
    pack = Pack.of(entries, network.manifest.id, stamp)
    # Without a cache, the next run only takes longer.
    with contextlib.suppress(OSError):
        pack.write(cache_path(network))
    return pack, tuple(sorted(set(problems)))


def _log_priors(families: Iterable[list[AddedFace]], catalogue: Catalogue) -> list[float]:
    origins = [own[0].file if own[0].is_shared else "" for own in families]
    sizes, usual = Counter(origins), math.exp(np.quantile(catalogue.log_priors, _POPULARITY))
    priors = np.array([min(usual, _SHARE_OF_EACH / sizes[origin]) for origin in origins])
    return list(np.log(priors * min(1, _SHARE_OF_ALL / (priors.sum() or 1))).tolist())


def _family(faces: list[AddedFace], script: str, log_prior: float, catalogue: Catalogue) -> Family:
    """One that the catalogue has, by name or as a twin, joins that design."""
    first = faces[0]
    family = Family(first.family, tuple(sorted({face.style for face in faces})), script, log_prior=log_prior)
    family = family._replace(licence=first.licence, url=first.url)
    original = first.clone_of if all(face.clone_of for face in faces) else None
    namesakes = [catalogue.candidates[number] for number in catalogue.named(original or first.family)]
    if not (known := next((own for own in namesakes if own.script == script), None)):
        return family
    family = family._replace(clone_of=known.clone_of or known.family, category=known.category)
    # The built-in family has the design's prior already, and the styles that it lacks seldom need as much.
    family = family._replace(log_prior=min(log_prior, known.log_prior))
    if plain_name(known.family) != plain_name(first.family):
        return family
    return family._replace(
        licence=known.licence, url=known.url, maker=known.maker, commercial=known.commercial
    )


def _stored_packs(faces: list[AddedFace], problems: list[str]) -> dict[str, Pack]:
    packs = {}
    for file, face in {face.file: face for face in faces if face.numbers}.items():
        try:
            packs[file] = Pack.open(face.checked().path)
        except (InputError, ModelError) as error:
            problems.append(f"A font was left out: {error}.")
    return packs


def _exemplars(
    faces: list[AddedFace], script: str, stored: dict[str, Pack], network: Network
) -> Sequence[Exemplar | PackedFace]:
    exemplars: list[Exemplar | PackedFace] = []
    for face in faces:
        if face.file.endswith(STRIP_SUFFIX) and face.is_whole():
            exemplars.append(_from_strip(face, network))
        elif not face.numbers:
            exemplars.append(_StoredFile(face, script))
        elif pack := stored.get(face.file):
            packed = pack.face(face.numbers[face.scripts.index(script)])
            # Its vectors are of no use to another model, but its letters are.
            fits = pack.model == network.manifest.id
            exemplars += (
                [packed] if fits else [FromLetters(face.style, packed.letters)] * bool(packed.letters)
            )
    return exemplars


@dataclass(frozen=True)
class _StoredFile:
    """An added font file, which is opened only if it has not been learned before."""

    face: AddedFace
    script: str

    @property
    def style(self) -> Style:
        return self.face.style

    @property
    def origin(self) -> int:
        return digest(f"{self.face.key}/{self.script}".encode(errors="replace"))

    def references(self, network: Network) -> Floats:
        return self._exemplar.references(network)

    def alphabet(self) -> Alphabet:
        return self._exemplar.alphabet()

    @cached_property
    def _exemplar(self) -> Exemplar:
        return FromFile(self.face.checked().face(), self.script)


def _from_strip(face: AddedFace, network: Network) -> PackedFace:
    strip = grey_line(face.path)
    parts = np.array_split(strip, strip.shape[1] // (_STRIP_PART * len(strip)) + 1, axis=1)
    return lesson_face(list(map(np.ascontiguousarray, parts)), face.style, face.scripts[0], network)
