"""Lines of level print, linked from marks. On a scan or a screen they spare the detector, and fit closely."""

import math
from typing import NamedTuple

import numpy as np

from fontid.arrays import Floats, Integers
from fontid.geometry import Line
from fontid.locating import thresholds
from fontid.locating.marks import Marks

# A mark looks for its left neighbour at these parts of its height, since a letter's counter may hide it at
# one.
_PROBES = (0.5, 0.25, 0.75)
# This many marks tell a page's skew, and a few of them its direction.
_SAMPLE, _VOTERS = 2000, 120
# Room at a row's ends, in its heights.
_ROOM = 1 / 6


def _runs_sideways(marks: Marks) -> bool:
    """Letters are closer to their neighbours along a line than across it, and words are long that way."""
    sizes = marks.boxes[:, 2:] - marks.boxes[:, :2]
    boxes = marks.boxes[
        (sizes.min(1) <= thresholds.TALLEST_ROW_MARK) & (sizes.min(1) >= thresholds.SMALLEST_MARK)
    ]
    if len(boxes) < 2 * thresholds.FEWEST_LONG_ROWS:
        return False
    boxes = boxes[np.argsort(boxes[:, 1] // 512 * 2**20 + boxes[:, 0], kind="stable")[:_SAMPLE]].astype(
        np.int32
    )
    voters = boxes[:: len(boxes) // _VOTERS + 1]
    across, down = (
        np.maximum(voters[:, None, axis] - boxes[:, axis + 2], boxes[:, axis] - voters[:, None, axis + 2])
        for axis in (0, 1)
    )
    widths, heights = (voters[:, 2:] - voters[:, :2]).T
    size = np.minimum(widths, heights)
    # The gap to the nearest neighbour beside each, and above or below it, as far as a letter's size.
    beside, stacked = (
        np.minimum(
            np.where((other < -size[:, None] / 2) & (gaps > -size[:, None] / 2), gaps, 2**20).min(1), size
        )
        for gaps, other in ((across, down), (down, across))
    )
    aspects = np.log(widths / heights)
    # A tall mark close beside another is a condensed letter.
    votes = np.where(
        (aspects > 1) | ((aspects < -1) & (beside > size / 2)), np.sign(aspects), np.sign(stacked - beside)
    )
    return bool(votes @ (widths * heights) ** 0.5 < 0)


def find_rows(marks: Marks, width: int) -> tuple[list[Line], bool]:
    """Return the rows, and whether they make the page print. `width` is the page's."""
    if _runs_sideways(marks):
        rows, is_print = _level_rows(marks.quarter_turned(width))
        if is_print:
            return [row.quarter_turned(width) for row in rows], True
        return _level_rows(marks)[0], False
    return _level_rows(marks)


def _level_rows(marks: Marks) -> tuple[list[Line], bool]:
    if (rows := _Rows.link(marks)) is None:
        return [], False
    long, words = (
        rows.sound & (rows.aspects >= least) for least in (thresholds.WORDS_ASPECT, thresholds.WORD_ASPECT)
    )
    in_words = np.isin(rows.of_marks, np.flatnonzero(words))
    sizes = marks.boxes[:, 2:] - marks.boxes[:, :2]
    # Poster type counts against print, and pictures and frames do not.
    letters = in_words | marks.quiet_rows & (sizes.min(1) >= thresholds.SMALLEST_MARK) & (
        sizes.max(1) < thresholds.FRAME_LENGTH
    )
    is_print = (
        np.count_nonzero(long & (rows.fills > thresholds.ROW_FILL)) >= thresholds.FEWEST_LONG_ROWS
        and sizes[in_words & marks.crisp].prod(1).sum()
        > thresholds.PRINTED_SHARE * sizes[letters].prod(1).sum()
    )
    # In print, a short row such as a figure in a table counts if it is the size of some line.
    spans = rows.extents[:, 3] - rows.extents[:, 1]
    sized = (abs(np.log(spans[:, None] / np.unique(spans[long].round())) + 0.15) < 0.35).any(1)
    chosen = long | rows.sound & sized if is_print else words
    kept = _without_parts(rows.extents, np.flatnonzero(chosen), ~rows.sound & (rows.aspects > 1))
    return [rows.line(number) for number in kept], bool(is_print)


class _Rows(NamedTuple):
    # Left, top, right and bottom, with the skew taken out.
    extents: Floats
    skew: float
    aspects: Floats
    # The share of each one's length that its marks fill.
    fills: Floats
    # Whether each is one level line, crisp and clear of texture.
    sound: Integers
    # Each mark's row, or -1.
    of_marks: Integers

    @classmethod
    def link(cls, marks: Marks) -> "_Rows | None":
        heights = marks.boxes[:, 3] - marks.boxes[:, 1]
        chosen = (heights >= thresholds.SMALLEST_MARK) & (heights <= thresholds.TALLEST_ROW_MARK)
        boxes, quiet = marks.boxes[chosen], (marks.quiet_rows & marks.crisp)[chosen]
        if len(boxes) < thresholds.FEWEST_LONG_ROWS:
            return None
        skew = _skew(boxes[quiet])
        level = boxes.astype(float)
        level[:, 1::2] -= skew * (boxes[:, :1] + boxes[:, 2:3]) / 2

        numbers, of_marks = _linked(level), np.full(len(chosen), -1)
        of_marks[chosen] = numbers
        extents = _extents(level, numbers)
        widths, heights = (level[:, 2:] - level[:, :2]).T
        inked, tallest = np.bincount(numbers, widths), np.zeros(len(extents))
        np.maximum.at(tallest, numbers, heights)
        lengths, spans = (extents[:, 2:] - extents[:, :2]).T
        sound = (
            (spans <= thresholds.ROW_SPREAD * np.bincount(numbers, widths * heights) / inked)
            & (spans <= thresholds.ROW_SLOPE * tallest)
            & (np.bincount(numbers, widths * quiet) > inked / 2)
        )
        return cls(extents, skew, lengths / spans, inked / lengths, sound, of_marks)

    def line(self, number: int) -> Line:
        left, top, right, bottom = self.extents[number].tolist()
        # Outlines reach one pixel further right and down than the ink does.
        height, x = bottom - top - 1, (left + right - 1) / 2
        centre = np.array([x, (top + bottom - 1) / 2 + self.skew * x])
        direction = np.array([1, self.skew]) / math.hypot(1, self.skew)
        return Line(centre, direction, right - left + 2 * _ROOM * height, height, certainty=1.0, fitted=True)


def _skew(boxes: Integers) -> float:
    """The slope along which the marks' feet line up best."""
    boxes = boxes[np.argsort(boxes[:, 3], kind="stable")[:_SAMPLE]]
    if len(boxes) < 2:
        return 0.0
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]

    def sharpness(slope: float) -> float:
        rows = y - slope * x
        counts = np.bincount((rows - rows.min() + 0.5).astype(int))
        return float(counts @ counts + counts[1:] @ counts[:-1])

    step, best = 6 / (np.ptp(x) + 100), 0.0
    for reach in (min(int(thresholds.STEEPEST_SKEW / step), 40), 3):
        best = max(
            (best + step * offset for offset in sorted(range(-reach, reach + 1), key=abs)), key=sharpness
        )
        step /= 5
    return float(best)


def _linked(boxes: Floats) -> Integers:
    """Sweep from left to right, joining each mark to the last one at its height. Return each mark's row."""
    order = np.argsort(boxes[:, 0], kind="stable")
    spans = (boxes[order] - boxes[:, 1].min() * np.array([0, 1, 0, 1])).round().astype(int).tolist()
    last: list[tuple[int, int, int] | None] = [None] * (max(span[3] for span in spans) + 1)
    numbers, tallest, ratio = [], list[int](), thresholds.HEIGHT_RATIO
    for left, top, right, bottom in spans:
        height = bottom - top
        number = -1
        for probe in _PROBES:
            if neighbour := last[top + int(probe * height)]:
                row, end, other = neighbour
                alike = other < ratio * height and height < ratio * tallest[row]
                # A broken letter's crumbs form rows too, so the tallest row in reach is the line.
                if (
                    alike
                    and left - end < thresholds.ROW_GAP * max(height, tallest[row])
                    and (number < 0 or tallest[row] > tallest[number])
                ):
                    number, right = row, max(right, end)
        if number < 0:
            number = len(tallest)
            tallest.append(height)
        elif height > tallest[number]:
            tallest[number] = height
        last[top:bottom] = [(number, right, height)] * height
        numbers.append(number)
    return np.array(numbers)[np.argsort(order)]


def _extents(boxes: Floats, numbers: Integers) -> Floats:
    order = np.argsort(numbers, kind="stable")
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    return np.hstack(
        [np.minimum.reduceat(boxes[order, :2], starts), np.maximum.reduceat(boxes[order, 2:], starts)]
    )


def _without_parts(extents: Floats, chosen: Integers, unsound: Integers) -> list[int]:
    """Dots, counters and the strokes of Chinese characters form rows of their own, inside larger ones."""
    corner = extents[:, :2].min(0)
    cells = ((extents - np.tile(corner, 2)) / (4, 2, 4, 2)).astype(int)
    taken = np.zeros((cells[:, 3].max() + 1, cells[:, 2].max() + 1), bool)
    wanted, kept = set(chosen.tolist()), []
    candidates = np.union1d(chosen, np.flatnonzero(unsound))
    for number in candidates[
        np.argsort(-np.prod(extents[candidates, 2:] - extents[candidates, :2], axis=1))
    ].tolist():
        left, top, right, bottom = cells[number].tolist()
        area = taken[top : bottom + 1, left : right + 1]
        if np.count_nonzero(area) < area.size / 2:
            area[:] = True
            kept += [number] * (number in wanted)
    return sorted(kept)
