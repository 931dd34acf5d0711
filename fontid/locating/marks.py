"""The outlines of letters and words, whatever their size.

Finding them costs little, and misses no small print.
"""

from typing import NamedTuple

import cv2
import numpy as np

from fontid.arrays import Integers, Pixels
from fontid.locating import thresholds
from fontid.locating.components import components

# A tall image is worked on in bands, so that its labels need little memory.
_BAND_PIXELS, _BAND_OVERLAP = 6_000_000, 256


class Marks(NamedTuple):
    # Left, top, right and bottom of each.
    boxes: Integers
    # Whether each stands clear of texture, above or below it and to its sides.
    quiet_rows: Integers
    quiet_columns: Integers
    # Whether each one's edges are sharp. A blurred letter comes apart into several marks.
    crisp: Integers

    def quarter_turned(self, width: int) -> "Marks":
        """The marks when their image, which is `width` wide, is turned anticlockwise."""
        # Outlines reach one pixel further right and down than the ink does, and must again once turned.
        left, top, right, bottom = (self.boxes - np.array([1, 0, 1, 0])).T
        return Marks(
            np.stack([top, width - right, bottom, width - left], 1),
            self.quiet_columns,
            self.quiet_rows,
            self.crisp,
        )


def find_marks(pixels: Pixels) -> Marks:
    rows = max(_BAND_PIXELS // pixels.shape[1], 4 * _BAND_OVERLAP)
    parts = []
    for start in range(0, len(pixels), rows):
        first = max(start - _BAND_OVERLAP, 0)
        boxes, *flags = _marks_in(pixels[first : start + rows + _BAND_OVERLAP])
        boxes = boxes + [0, first, 0, first]  # noqa: RUF005
        middles = (boxes[:, 1] + boxes[:, 3]) // 2
        own = (middles >= start) & (middles < start + rows)
        parts.append([column[own] for column in (boxes, *flags)])
    return Marks(*map(np.concatenate, zip(*parts)))


def _marks_in(pixels: Pixels) -> Marks:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    edges = cv2.threshold(steps, thresholds.EDGE, 1, cv2.THRESH_BINARY)[1]
    labels, stats = components(edges)
    if _erase_rules(grey, edges, labels, stats):
        _, stats = components(edges)
    boxes = _boxes(stats[stats[:, 2:4].max(1) >= thresholds.SMALLEST_MARK])
    sums = cv2.integral(edges)
    faint = cv2.integral(cv2.threshold(steps, thresholds.EDGE // 2, 1, cv2.THRESH_BINARY)[1])
    crisp = _count(faint, *boxes.T) < thresholds.BLURRED * _count(sums, *boxes.T)
    return Marks(boxes, _quiet(sums, boxes), _quiet(sums.T, boxes[:, [1, 0, 3, 2]]), crisp)


def _count(sums: Integers, left: Integers, top: Integers, right: Integers, bottom: Integers) -> Integers:
    return np.asarray(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left])


def _are_bars(grey: Pixels, boxes: Integers) -> Integers:
    """A long mark that is one grey all along its middle is a rule or a box, and no word."""
    left, top, right, bottom = boxes.T[..., None]
    middles = grey[(top + bottom) // 2, (left + (right - left) * np.linspace(0.15, 0.85, 24)).astype(int)]
    return np.asarray(
        (np.ptp(middles, axis=1) < thresholds.EDGE)
        & (right - left > thresholds.BAR * (bottom - top))[:, 0]
        & (right - left > thresholds.RULE_LENGTH)[:, 0]
    )


def _boxes(stats: Integers) -> Integers:
    return np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])


def _erase_rules(grey: Pixels, edges: Pixels, labels: Integers, stats: Integers) -> bool:
    """Take bars, grids and cells out of `edges`, since letters crowd and touch them.

    Return if there were any.
    """
    left, top, right, bottom = (boxes := _boxes(stats)).T
    widths, heights, areas = stats[:, 2:].T
    sums, inset = cv2.integral(edges), np.minimum(np.minimum(widths, heights), 2)
    cells = np.minimum(widths, heights) > thresholds.SMALLEST_CELL
    for side in ((left, top, right, top + inset), (left, bottom - inset, right, bottom)):
        cells &= _count(sums, *side) >= widths
    for side in ((left, top, left + inset, bottom), (right - inset, top, right, bottom)):
        cells &= _count(sums, *side) >= heights
    cells &= np.maximum(widths, heights) > 2 * thresholds.SMALLEST_CELL
    frames = (cells | (np.maximum(widths, heights) > thresholds.FRAME_LENGTH)) & (
        areas < thresholds.FRAME_FILL * widths * heights
    )
    bars = _are_bars(grey, boxes) | _are_bars(grey.T, boxes[:, [1, 0, 3, 2]])
    erased = False
    for index in np.flatnonzero(frames | bars).tolist():
        area = np.s_[top[index] : bottom[index], left[index] : right[index]]
        own = rules = (labels[area] == index + 1).view(np.uint8)
        if not bars[index]:
            down, across = (min(side * 3 // 4, thresholds.RULE_LENGTH) | 1 for side in own.shape)
            level, upright = (
                cv2.morphologyEx(own, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
                for shape in ((1, across), (down, 1))
            )
            rules = cv2.bitwise_or(level, upright)
        if cv2.countNonZero(rules) > thresholds.RULED * areas[index]:
            edges[area] -= rules
            erased = True
    return erased


def _quiet(sums: Integers, boxes: Integers) -> Integers:
    left, top, right, bottom = boxes.T
    reach = (bottom - top) // 4 + 1

    def density(first: Integers, last: Integers) -> Integers:
        first, last = first.clip(0, len(sums) - 1), last.clip(0, len(sums) - 1)
        return np.asarray(_count(sums, left, first, right, last) / (reach * (right - left)))

    return np.asarray(
        np.minimum(density(top - reach, top), density(bottom, bottom + reach)) < thresholds.QUIET
    )
