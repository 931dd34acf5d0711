"""Drawing a candidate, so that people can compare it with their text."""

from pathlib import Path

import numpy as np

from fontid.arrays import Pixels
from fontid.library.embedding import stored_strip
from fontid.library.index import AddedFace
from fontid.model.manifest import Style
from fontid.naming.catalogue import Catalogue
from fontid.typefaces.drawing import draw_text, shape
from fontid.typefaces.faces import style_distance
from fontid.typefaces.names import plain_name
from fontid.typefaces.scripts import SCRIPTS
from fontid.typefaces.specimens import SIZE, Specimens

_MOST_LETTERS = 80
# Of a stored strip: the length that is shown, in its heights, and the greys of its ground and ink.
_STRIP_ASPECT, _STRIP_GREYS = 8, (205, 55)


class Showcase:
    def __init__(self, catalogue: Catalogue, folder: Path) -> None:
        self._catalogue, self._stored = catalogue, Specimens(folder)

    def draw(self, family: str, style: Style, text: str | None, script: str | None) -> Pixels | None:
        """Return ink coverage, cut close. A damaged file raises FontidError."""
        candidates = self._catalogue.candidates
        numbers = self._catalogue.by_name.get(plain_name(family))
        if not numbers:
            return None
        # A model of images has a class for each style.
        number = min(
            numbers,
            key=lambda n: (
                candidates[n].script != script,
                candidates[n].family != family,
                min((style_distance(own, style) for own in candidates[n].styles), default=()),
            ),
        )
        text = text and " ".join(text[:_MOST_LETTERS].split())
        faces = self._catalogue.added_faces.get(number, [])
        files = [face for face in faces if not face.is_picture]
        if not files and number < self._catalogue.built_in:
            return self._stored.draw(number, style, text)
        face = min(files or faces, key=lambda face: style_distance(face.style, style)).checked()
        return _from_file(face, text, candidates[number].script) if files else _from_strip(stored_strip(face))


def _from_file(face: AddedFace, text: str | None, script: str) -> Pixels:
    font = face.face().open()
    return draw_text(
        font, text if text and shape(font, text).glyphs.all() else SCRIPTS[script].specimen, 2 * SIZE
    )


def _from_strip(strip: Pixels) -> Pixels:
    margin = len(strip) // 10
    return np.interp(
        strip[margin:-margin, : _STRIP_ASPECT * len(strip)], _STRIP_GREYS[::-1], (255, 0)
    ).astype(np.uint8)
