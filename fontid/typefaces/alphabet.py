"""A face's letters as pictures, in which any words can be set without its font file."""

import io
import string
import unicodedata
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb
from PIL import Image

from fontid.arrays import Pixels
from fontid.typefaces.drawing import BLANK, Bitmap, compose, draw_glyph
from fontid.typefaces.faces import drawable

_CHARACTERS = string.ascii_letters + string.digits + ".,:;!?&'-()/%$"
# Stored alphabets keep their pens to this part of a pixel.
_STEPS = 16
_PLAIN = str.maketrans('‘’“”"–—', "'''''--")
_GREY_LEVELS = 4
_METRICS = np.dtype("<i2")


class Letter(NamedTuple):
    bitmap: Bitmap
    advance: float


class Alphabet(dict[str, Letter]):
    @classmethod
    def of(cls, font: hb.Font, size: float) -> "Alphabet":
        scale = size / font.face.upem
        glyphs = {letter: font.get_nominal_glyph(ord(letter)) for letter in drawable(font, _CHARACTERS)}
        space = font.get_glyph_h_advance(font.get_nominal_glyph(ord(" ")) or 0) * scale
        return cls(
            {" ": Letter(BLANK, space or size / 4)}
            | {
                letter: Letter(draw_glyph(font, glyph, scale), font.get_glyph_h_advance(glyph) * scale)
                for letter, glyph in glyphs.items()
            }
        )

    def draw(self, text: str) -> Pixels | None:
        """Return the ink coverage of `text` without its accents, or None if too many letters are lacking."""
        plain = unicodedata.normalize("NFKD", text.translate(_PLAIN))
        wanted = [letter for letter in plain if not unicodedata.combining(letter)]
        placed, pen, lacking = [], 0.0, 0
        for character in wanted:
            letter = self.get(character) or self.get(character.swapcase())
            lacking += letter is None
            (coverage, left, top), advance = letter or self[" "]
            placed.append(Bitmap(coverage, round(pen) + left, top))
            pen += advance
        inked = [bitmap for bitmap in placed if bitmap.coverage.size]
        return compose(inked) if inked and lacking <= len(wanted) / 4 else None

    def to_bytes(self) -> bytes:
        """A count, each letter's metrics, and the letters side by side, transposed to pack better."""
        bitmaps = [letter.bitmap for letter in self.values()]
        metrics = [
            (ord(character), *bitmap.coverage.shape, bitmap.left, bitmap.top, round(advance * _STEPS))
            for character, (bitmap, advance) in self.items()
        ]
        rows = max(len(bitmap.coverage) for bitmap in bitmaps)
        sheet = np.hstack(
            [np.pad(coverage, ((rows - len(coverage), 0), (0, 0))) for coverage, _, _ in bitmaps]
        )
        return bytes([len(metrics)]) + np.array(metrics, _METRICS).T.tobytes() + encode_ink(sheet.T)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Alphabet":
        metrics = np.frombuffer(data, _METRICS, data[0] * 6, 1).reshape(6, -1).T
        sheet = decode_ink(data[1 + metrics.nbytes :]).T
        letters, start = cls(), 0
        for code, height, width, left, top, advance in metrics.tolist():
            coverage = sheet[len(sheet) - height :, start : start + width]
            letters[chr(code)] = Letter(Bitmap(coverage, left, top), advance / _STEPS)
            start += width
        return letters


def encode_ink(coverage: Pixels) -> bytes:
    """A WebP of black ink on white. Few grey levels make it a third of the size."""
    step = 255 // (_GREY_LEVELS - 1)
    picture = io.BytesIO()
    greys = (255 - np.round(coverage / step) * step).astype(np.uint8)
    Image.fromarray(greys).save(picture, "WEBP", lossless=True)
    return picture.getvalue()


def decode_ink(webp: bytes) -> Pixels:
    return np.asarray(255 - np.asarray(Image.open(io.BytesIO(webp)).convert("L")))
