"""Small pictures of typefaces, which a model carries in place of their font files."""

import io
import string
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from fontid.typefaces.drawing import draw_text
from fontid.typefaces.faces import Face, drawable, style_distance

_TEXT = "Ragged Quays 27"
_SIZE = 40
_GREY_LEVELS = 4


def draw_specimen(face: Face) -> bytes:
    """Return a WebP of black ink on white."""
    font = face.open()
    text = _TEXT if drawable(font, string.ascii_lowercase) else _TEXT.upper()
    coverage = np.pad(draw_text(font, text, _SIZE), 2)
    # Few grey levels make the file a third of the size.
    step = 255 // (_GREY_LEVELS - 1)
    picture = io.BytesIO()
    Image.fromarray((255 - np.round(coverage / step) * step).astype(np.uint8)).save(
        picture, "WEBP", lossless=True
    )
    return picture.getvalue()


def write_specimens(
    path: Path, owners: Iterable[int], pictures: Iterable[bytes], faces: Iterable[Face]
) -> None:
    """Store each face's picture under the number of its class."""
    with zipfile.ZipFile(path, "w") as archive:
        for picture, number, face in zip(pictures, owners, faces):
            archive.writestr(zipfile.ZipInfo(f"{number}-{face.weight}-{int(face.italic)}"), picture)


class Specimens:
    """A model's stored specimens."""

    def __init__(self, path: Path) -> None:
        self._styles: dict[int, dict[tuple[int, bool], bytes]] = {}
        if path.exists():
            with zipfile.ZipFile(path) as archive:
                for name in archive.namelist():
                    number, weight, italic = map(int, name.split("-"))
                    self._styles.setdefault(number, {})[weight, bool(italic)] = archive.read(name)

    def nearest(self, number: int, weight: int, italic: bool) -> bytes | None:
        styles = self._styles.get(number)
        if not styles:
            return None
        return styles[min(styles, key=lambda style: style_distance(style, (weight, italic)))]
