"""Shaping and rasterising text with HarfBuzz."""

from typing import NamedTuple

import numpy as np
import uharfbuzz as hb

from fontid.arrays import Floats, Integers, Pixels


class Bitmap(NamedTuple):
    """Ink coverage, and where its top left corner lies from the pen. y grows downwards."""

    coverage: Pixels
    left: int
    top: int


def shape(font: hb.Font, text: str, features: dict[str, bool] | None = None) -> tuple[Integers, Floats]:
    """Return the glyphs of `text` and their pen positions in font units, plus the pen's last position."""
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(font, buffer, features)
    positions = buffer.glyph_positions or []
    pens = np.cumsum([0.0] + [position.x_advance for position in positions])
    pens[:-1] += [position.x_offset for position in positions]
    return np.array([info.codepoint for info in buffer.glyph_infos], np.int64), pens


def draw_glyph(font: hb.Font, glyph: int, scale: float) -> Bitmap:
    return _draw(font, [(glyph, 0.0)], scale)


def draw_text(font: hb.Font, text: str, size: float) -> Pixels:
    """Return the ink coverage of one line at `size` pixels to the em, cut close."""
    glyphs, pens = shape(font, text)
    placed = [(glyph, pen) for glyph, pen in zip(glyphs.tolist(), pens.tolist()) if glyph]
    return _draw(font, placed, size / font.face.upem).coverage


def _draw(font: hb.Font, placed: list[tuple[int, float]], scale: float) -> Bitmap:
    raster = hb.RasterDraw()
    for glyph, pen in placed:
        raster.transform = (scale, 0, 0, -scale, pen * scale, 0)
        raster.draw_glyph(font, glyph)
    image = raster.render()
    if image is None or not image.extents.width or not image.extents.height:
        return Bitmap(np.zeros((0, 0), np.uint8), 0, 0)
    extents = image.extents
    rows = np.frombuffer(image.buffer, np.uint8).reshape(extents.height, extents.stride)
    return Bitmap(rows[:, : extents.width], extents.x_origin, extents.y_origin)
