"""From a straightened strip to the pieces that the network reads."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from fontid.arrays import Floats, Pixels
from fontid.model.manifest import GROUND_GREY, INK_GREY, Manifest
from fontid.vision.glyphs import STRIP_FILL, STRIP_ROWS, cut_glyphs
from fontid.vision.ink import ink_contrast
from fontid.vision.lines import Line
from fontid.vision.straighten import cut


class Windows(NamedTuple):
    pixels: Pixels
    # Each window's middle, from -1 to 1 along the line.
    places: Floats


def line_windows(pixels: Pixels, line: Line, manifest: Manifest) -> Windows:
    spec = manifest.input
    if spec.unit == "glyph":
        return Windows(*cut_glyphs(cut(pixels, line, STRIP_ROWS, STRIP_FILL), spec))
    strip = cut(pixels, line, spec.height, spec.fill)
    if spec.channels == 1 or not manifest.architecture.colour:
        grey = GROUND_GREY + ink_contrast(strip) * (INK_GREY - GROUND_GREY)
        strip = grey.clip(0, 255).astype(np.uint8)[..., None]
    return _cover(strip, spec.width)


def _cover(strip: Pixels, width: int) -> Windows:
    """Cover the strip with evenly spaced windows. A short strip is filled up with its mean colour."""
    rows, length, channels = strip.shape
    if length <= width:
        window = np.full((rows, width, channels), np.round(cv2.mean(strip)[:channels]), np.uint8)
        window[:, :length] = strip
        return Windows(window[None], np.zeros(1))
    starts = np.linspace(0, length - width, math.ceil(length / width - 0.1)).round().astype(int)
    return Windows(
        np.stack([strip[:, start : start + width] for start in starts]), (2 * starts + width) / length - 1
    )
