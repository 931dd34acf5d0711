"""Cutting a line out of the full-resolution page, level and at the size of its letters."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.polynomial import polynomial

from fontid.arrays import Floats, Pixels
from fontid.vision.drift import find_drift
from fontid.vision.ink import rim_colour
from fontid.vision.lines import Line
from fontid.vision.scaling import resized

# While measuring, a line's box is this many rows high, with room above and below.
_BOX_ROWS, _ROWS = 32, 56
_LONGEST_STRIP = 30_000


def cut(pixels: Pixels, line: Line, rows: int, fill: float) -> Pixels:
    """Return the line as an RGB strip of `rows` rows, of which its height takes up the share `fill`."""
    zoom = rows * fill / line.height
    columns = min(max(round(line.length * zoom), 1), _LONGEST_STRIP)
    along = (np.arange(columns, dtype=np.float32) + 0.5) * np.float32(2 / columns) - 1
    below = (np.arange(rows, dtype=np.float32)[:, None] + 0.5 - rows / 2) / np.float32(zoom)
    x, y = line.locate(along, below)

    height, width = pixels.shape[:2]
    left, top = min(max(int(x.min()) - 2, 0), width - 1), min(max(int(y.min()) - 2, 0), height - 1)
    patch = pixels[top : max(int(y.max()) + 3, top + 1), left : max(int(x.max()) + 3, left + 1)]
    shrink = min(zoom if zoom < 0.8 else 1.0, _LONGEST_STRIP / max(patch.shape))
    patch = resized(patch, shrink)
    x, y = ((value - origin) * np.float32(shrink) - 0.5 for value, origin in ((x, left), (y, top)))
    # Past the image's edge lies more ground; repeating the edge would smear the letters of a tight crop.
    strip = cv2.remap(patch, x, y, cv2.INTER_CUBIC, None, cv2.BORDER_CONSTANT, rim_colour(patch))
    return cv2.cvtColor(strip, cv2.COLOR_GRAY2RGB) if strip.ndim == 2 else strip


def tighten(pixels: Pixels, line: Line) -> Line:
    """Fit the detector's loose box to the letters: their slope and curl, their top and bottom, their ends."""
    line = replace(line, length=line.length + line.height / 2)
    strokes = _stroke_map(cut(pixels, line, _ROWS, _BOX_ROWS / _ROWS))
    pixel = line.height / _BOX_ROWS

    # What would make the line straight, and what would then lay it along the image's rows or columns.
    unbend = -np.array([0, 0, *line.bend[2:]]) / pixel
    skew = (np.arctan2(*line.direction[::-1]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    square = -(np.tan(skew) * line.length / 2 + sum(line.bend[1:2])) / pixel
    drift, taper = find_drift(strokes, unbend, square)

    along = np.linspace(-1, 1, strokes.shape[1], dtype=np.float32)
    rows = (np.arange(_ROWS, dtype=np.float32)[:, None] - _ROWS / 2) * (1 + taper * along) + _ROWS / 2
    rows = rows + polynomial.polyval(along, drift).astype(np.float32)
    columns = np.tile(np.arange(len(along), dtype=np.float32), (_ROWS, 1))
    level = cv2.remap(strokes, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    top, bottom = _band(level.mean(1))
    bend = polynomial.polyadd(line.bend, drift * pixel)
    bend[0] += ((top + bottom) / 2 - _ROWS / 2) * pixel
    fitted = replace(line, height=(bottom - top) * pixel, bend=tuple(bend.tolist()), taper=taper)
    return _trimmed(fitted.levelled(), level[top:bottom].mean(0), margin=(bottom - top) / 6)


def _stroke_map(strip: Pixels) -> Floats:
    """Change from left to right, in any colour: strong at stems, and blind to rules, shading and polarity."""
    change = cv2.Sobel(strip, cv2.CV_32F, 1, 0)
    # Squares let letters stand out from a textured ground; the cap keeps one bright word from ruling.
    energy = cv2.transform(change * change, np.ones((1, 3), np.float32))
    middle = energy[_ROWS // 2 - 6 : _ROWS // 2 + 6 : 2]
    return np.asarray(np.minimum(energy / (np.quantile(middle, 0.92) + 1), 1), np.float32)


def _band(profile: Floats) -> tuple[int, int]:
    """Return the rows from the tallest letters' tops to the descenders' ends."""
    middle, reach = _ROWS // 2, _BOX_ROWS // 5
    peak_row = middle - reach + int(profile[middle - reach : middle + reach].argmax())
    peak = profile[peak_row]

    def extent(outwards: Floats) -> int:
        # The lowest point is the gap to the next line, or else the bare ground.
        lowest = np.minimum.accumulate(outwards)
        rising = np.flatnonzero((outwards > lowest + 0.15 * peak) & (lowest < 0.35 * peak))
        outwards = outwards[: rising[0] if len(rising) else None]
        floor = outwards.min()
        return int(np.argmax(outwards <= floor * 1.25 + 0.025 * (peak - floor)))

    top, bottom = peak_row + 1 - extent(profile[peak_row::-1]), peak_row + extent(profile[peak_row:])
    if bottom - top < 0.35 * _BOX_ROWS:
        return middle - _BOX_ROWS * 2 // 5, middle + _BOX_ROWS * 2 // 5
    return max(top, middle - _BOX_ROWS * 2 // 3), min(bottom, middle + _BOX_ROWS * 2 // 3)


def _trimmed(line: Line, column_strokes: Floats, margin: float) -> Line:
    inked = np.flatnonzero(column_strokes > 0.15 * column_strokes.max())
    if not len(inked):
        return line
    start, end = (
        np.array([inked[0] - margin, inked[-1] + 1 + margin]) * 2 / len(column_strokes) - 1
    ).tolist()
    middle, half = (start + end) / 2, (end - start) / 2
    bend: Floats = np.polynomial.Polynomial(line.bend)(np.polynomial.Polynomial([middle, half])).coef
    centre = line.centre + line.direction * middle * line.length / 2
    return replace(
        line, centre=centre, length=line.length * half, bend=tuple(bend.tolist()), taper=line.taper * half
    )
