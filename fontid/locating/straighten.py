"""Cutting a line out of the full-resolution page, level and at the size of its letters."""

import itertools
import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.polynomial import polynomial

from fontid.arrays import Floats, Integers, Pixels
from fontid.geometry import Line
from fontid.locating import thresholds
from fontid.locating.drift import find_drift
from fontid.locating.ink import ink_contrast, rim_colour
from fontid.scaling import resized

# While measuring, a line's box is this many rows high, with room above and below.
_BOX_ROWS, _ROWS = 32, 56
_LONGEST_STRIP = 30_000
# Under this aspect a line is one letter, whose own gaps are not those between lines.
_LONE_LETTER = 1.1
# Print whose channels differ by less than this is read as grey, at a third of the cost.
_COLOURLESS = 12


def cut(pixels: Pixels, line: Line, rows: int, fill: float) -> Pixels:
    """Return the line as a strip of `rows` rows, of which its height takes up the share `fill`."""
    if line.stacked:
        return _set_level(cut(pixels, replace(line, stacked=False), rows, fill), fill)
    zoom = rows * fill / line.height
    columns = min(max(round(line.length * zoom), 1), _LONGEST_STRIP)
    if (level := _level_cut(pixels, line, rows / zoom, (columns, rows))) is not None:
        return level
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
    return cv2.remap(patch, x, y, cv2.INTER_CUBIC, None, cv2.BORDER_CONSTANT, rim_colour(patch))


def _level_cut(pixels: Pixels, line: Line, span: float, size: tuple[int, int]) -> Pixels | None:
    """A level line is only a scaled crop, which is many times quicker.

    `span` is the strip's height on the page.
    """
    (x, y), (across, down) = line.centre.tolist(), line.direction.tolist()
    if line.turn or line.taper or line.lean or any(line.bend) or down or across < 0:
        return None
    left, right, top, bottom = (
        round(x - line.length / 2),
        round(x + line.length / 2),
        y - span / 2,
        y + span / 2,
    )
    first, last = math.floor(top) - 1, math.ceil(bottom) + 1
    if min(left, first) < 0 or right > pixels.shape[1] or last > len(pixels) or right <= left:
        return None
    zoom = size[1] / span
    crop = pixels[first:last, left:right]
    if crop.ndim == 3 and _is_grey(crop):
        crop = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    scaled = cv2.resize(
        crop,
        (size[0], round(len(crop) * zoom)),
        interpolation=cv2.INTER_CUBIC if zoom > 0.8 else cv2.INTER_AREA,
    )
    return scaled[min(round((top - first) * zoom), len(scaled) - size[1]) :][: size[1]]


def _set_level(column: Pixels, fill: float) -> Pixels:
    """Turn each character of a column that was cut lying down. They stand at an even pitch."""
    rows, length = column.shape[:2]
    ink = abs(ink_contrast(column)).sum(0)
    inked = np.flatnonzero(ink > 0.1 * ink.max())
    first, last = (inked[0], inked[-1]) if len(inked) else (0, length)

    def cuts(pitch: float, shift: int) -> Integers:
        return np.arange(first - shift, last + pitch, pitch).astype(int).clip(0, length - 1)

    trials = itertools.product(
        np.linspace(*thresholds.COLUMN_PITCHES, 120) * rows * fill, range(1, rows // 3, 2)
    )
    edges = min(itertools.starmap(cuts, trials), key=lambda places: float(ink[places].mean())).tolist()
    margin, cells = round(rows * (1 - fill) / 4), []
    for start, end in itertools.pairwise(edges):
        if end - start > rows / 4:
            above = (rows - min(end - start, rows)) // 2
            cell = cv2.rotate(column[margin:-margin, start:end][:, -rows:], cv2.ROTATE_90_CLOCKWISE)
            cells.append(
                cv2.copyMakeBorder(
                    cell, above, rows - above - len(cell), 0, 0, cv2.BORDER_CONSTANT, value=rim_colour(column)
                )
            )
    return np.hstack(cells) if cells else column


def _is_grey(pixels: Pixels) -> bool:
    red, green, blue = cv2.split(pixels)
    return max(cv2.norm(green, other, cv2.NORM_INF) for other in (red, blue)) < _COLOURLESS


def tighten(pixels: Pixels, line: Line) -> Line:
    """Fit the detector's loose box to the letters: their slope and curl, their top and bottom, their ends."""
    if line.fitted:
        return line
    alone = line.aspect < _LONE_LETTER
    if (
        line.direction[0] > 0
        and abs(line.direction[1]) * line.length + sum(map(abs, line.bend[2:]))
        < thresholds.NEARLY_LEVEL * line.height
        and not line.turn
    ):
        line = replace(
            line, direction=np.array([1.0, 0.0]), centre=line.centre + line.normal * line.bend[0], bend=(0.0,)
        )
    reach = 1 if alone else 1 + line.height / 2 / line.length
    line = replace(line, length=line.length * reach, turn=line.turn * reach)
    strokes = _stroke_map(cut(pixels, line, _ROWS, _BOX_ROWS / _ROWS))
    pixel = line.height / _BOX_ROWS

    # What would make the line straight, and what would then lay it along the image's rows or columns.
    unbend = -np.array([0, 0, *line.bend[2:]]) / pixel
    skew = (np.arctan2(*line.direction[::-1]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    square = -(np.tan(skew) * line.length / 2 + sum(line.bend[1:2])) / pixel
    drift, taper = (np.zeros(1), 0.0) if alone else find_drift(strokes, unbend, square)

    level, along = strokes, np.linspace(-1, 1, strokes.shape[1], dtype=np.float32)
    if drift.any() or taper:
        rows = (np.arange(_ROWS, dtype=np.float32)[:, None] - _ROWS / 2) * (1 + taper * along) + _ROWS / 2
        rows = rows + polynomial.polyval(along, drift).astype(np.float32)
        columns = np.tile(np.arange(len(along), dtype=np.float32), (_ROWS, 1))
        level = cv2.remap(strokes, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    top, bottom = _band(level.mean(1), alone)
    bend = polynomial.polyadd(line.bend, drift * pixel)
    bend[0] += ((top + bottom) / 2 - _ROWS / 2) * pixel
    fitted = replace(line, height=(bottom - top) * pixel, bend=tuple(bend.tolist()), taper=taper, fitted=True)
    # The letters fill the detector's core, however faint some of them are.
    core = len(along) / 2 - 0.9 * _BOX_ROWS if line.certainty else 0
    return _trimmed(fitted.levelled(), level[top:bottom].mean(0), (bottom - top) / 6, core)


def _stroke_map(strip: Pixels) -> Floats:
    """Change from left to right, in any colour: strong at stems, and blind to rules, shading and polarity."""
    change = cv2.Sobel(strip, cv2.CV_32F, 1, 0)
    # Squares let letters stand out from a textured ground; the cap keeps one bright word from ruling.
    energy = (
        change * change if strip.ndim == 2 else cv2.transform(change * change, np.ones((1, 3), np.float32))
    )
    middle = energy[_ROWS // 2 - 6 : _ROWS // 2 + 6 : 2]
    return np.asarray(np.minimum(energy / (np.quantile(middle, 0.92) + 1), 1), np.float32)


def _band(profile: Floats, alone: bool) -> tuple[int, int]:
    """Return the rows from the tallest letters' tops to the descenders' ends."""
    middle, reach = _ROWS // 2, _BOX_ROWS // 5
    peak_row = middle - reach + int(profile[middle - reach : middle + reach].argmax())
    peak = profile[peak_row]

    def extent(outwards: Floats) -> int:
        if alone:
            return int(np.flatnonzero(outwards > 0.1 * peak).max(initial=0)) + 1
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


def _trimmed(line: Line, column_strokes: Floats, margin: float, core: float) -> Line:
    """Cut off bare ends, but not within `core` columns of the middle."""
    half = len(column_strokes) / 2
    inked = np.flatnonzero(column_strokes >= 0.15 * column_strokes.max()) - half
    start, end = min(inked[0], -core) - margin, max(inked[-1] + 1, core) + margin
    return line.stretch(float(start / half), float(end / half))
