"""Drawing a candidate, so that people can compare it with their text."""

from collections import defaultdict
from functools import cached_property

from fontid.arrays import Pixels
from fontid.library.index import AddedFace, added_faces
from fontid.model.manifest import Style
from fontid.naming.catalogue import Catalogue
from fontid.scaling import resized
from fontid.typefaces.drawing import draw_text, shape
from fontid.typefaces.faces import style_distance
from fontid.typefaces.names import plain_name
from fontid.typefaces.scripts import SCRIPTS

_MOST_LETTERS = 80
# Pixels to the em.
_SIZE = 64


class Showcase:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def draw(self, family: str, style: Style, text: str | None, script: str | None) -> Pixels | None:
        """Return ink coverage, cut close. A damaged file raises FontidError."""
        catalogue, text = self._catalogue, text and " ".join(text[:_MOST_LETTERS].split())
        named = catalogue.named(family)
        # An original may have no pictures but its clones', and a model of images has a class for each style.
        choices = [
            (number, own)
            for number in named + [member for number in named for member in catalogue.members(number)]
            for own in catalogue.lettered_styles(number)
        ]
        if not choices:
            return None
        number, nearest = min(
            choices,
            key=lambda choice: (
                catalogue.candidates[choice[0]].script != script,
                choice[0] not in named,
                style_distance(choice[1], style),
                choice[0] < catalogue.built_in,
            ),
        )
        entry = catalogue.candidates[number]
        if number >= catalogue.built_in and (face := self._files[plain_name(entry.family)].get(nearest)):
            font = face.checked().face().open()
            return draw_text(
                font,
                text if text and shape(font, text).glyphs.all() else SCRIPTS[entry.script].specimen,
                _SIZE,
            )
        alphabet = catalogue.alphabet(number, nearest)
        ink = alphabet.draw(text) if text else None
        ink = alphabet.specimen() if ink is None else ink
        return None if ink is None else resized(ink, _SIZE / alphabet.size)

    @cached_property
    def _files(self) -> dict[str, dict[Style, AddedFace]]:
        files: dict[str, dict[Style, AddedFace]] = defaultdict(dict)
        for face in added_faces():
            if face.is_file:
                files[plain_name(face.family)][face.style] = face
        return files
