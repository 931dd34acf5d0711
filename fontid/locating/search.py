"""Where lines may lie. The detector looks only where, and only as closely as, it must."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from fontid.arrays import Pixels
from fontid.geometry import Line, upright_line
from fontid.locating import thresholds
from fontid.locating.arcs import arcs_among
from fontid.locating.coverage import Coverage
from fontid.locating.detector import Detector
from fontid.locating.marks import find_marks
from fontid.locating.patches import Patch, patches_around
from fontid.locating.rows import find_rows
from fontid.locating.tracing import trace_lines
from fontid.scaling import resized

# The inked area is found on a copy of about this side, where a step of this many greys is ink.
_SKETCH_SIDE, _FAINTEST_INK = 600, 14


class Search:
    def __init__(self, detector: Detector, pixels: Pixels) -> None:
        self._detector, self._pixels, self._marks = detector, pixels, find_marks(pixels)
        left, top, width, height = self._ink = _inked_area(pixels)
        margin = max(min(width, height) // 6, 4) if min(width, height) < _SKETCH_SIDE else 16
        self._whole = Patch(
            max(left - margin, 0), max(top - margin, 0), left + width + margin, top + height + margin, 1.0
        )
        short, long = sorted(self._whole.of(pixels).shape[:2])
        # A long screenshot has text of the usual size, so only two screens of it count against the budget.
        self._scale = min(
            math.sqrt(thresholds.OVERVIEW_PIXELS / (short * min(long, 2 * short))), thresholds.CLOSEST
        )
        self.is_blank, self._had_overview = min(width, height) < thresholds.SMALLEST_MARK, False
        self._rows, self._is_print = find_rows(self._marks, pixels.shape[1])

    def first_looks(self) -> Iterator[list[Line]]:
        """From the cheapest, for as long as the caller finds no text in them."""
        yield self._rows if self._is_print else []
        yield self._single_line()
        yield self._overview()

    def other_rows(self, known: list[Line]) -> list[Line]:
        """The detector loses plain words in the blobs that it makes of emblems."""
        coverage = Coverage(self._pixels.shape, [] if self._is_print else known)
        return [] if self._is_print else [row for row in self._rows if not coverage.share_of(row)]

    def closer_looks(self, known: list[Line]) -> list[Line]:
        """Look at each patch of unexplained marks, at the scale that suits them."""
        coverage = Coverage(self._pixels.shape, known)
        boxes = self._marks.boxes[self._marks.quiet_rows | self._marks.quiet_columns & self._marks.crisp]
        patches = patches_around(
            boxes[~coverage.explains(boxes)], self._pixels.shape, self._scale, self._had_overview
        )
        return self._with_arcs(
            [
                line
                for patch in patches
                for line in self._look(patch)
                if coverage.share_of(line) < thresholds.ALL_KNOWN
            ]
        )

    def another_overview(self) -> list[Line]:
        """The detector hesitates at one scale over what it sees at another."""
        return self._look(self._whole._replace(scale=thresholds.CLOSER * self._scale))

    def all_ink(self) -> list[Line]:
        return self._with_arcs([upright_line(*self._ink)])

    def _single_line(self) -> list[Line]:
        """A picture that is one cropped line needs only a very small look."""
        rows, columns = self._whole.of(self._pixels).shape[:2]
        if not thresholds.ONE_LINE_ASPECTS[0] < columns / rows < thresholds.ONE_LINE_ASPECTS[1]:
            return []
        boxes = self._marks.boxes
        if (boxes[:, 3] - boxes[:, 1]).max(initial=0) < thresholds.ONE_LINE_MARK * self._ink[3]:
            return []
        lines = self._look(self._whole._replace(scale=thresholds.LARGE_AIM / rows))
        long, tall = np.multiply(thresholds.ONE_LINE_FILL, self._ink[2:])
        if len(lines) != 1 or lines[0].length < long or lines[0].height < tall:
            return []
        return self._with_arcs(lines)

    def _overview(self) -> list[Line]:
        self._had_overview = True
        return self._with_arcs(self._look(self._whole._replace(scale=self._scale)))

    def _with_arcs(self, lines: list[Line]) -> list[Line]:
        return arcs_among(self._pixels, self._marks, lines) + lines

    def _look(self, patch: Patch) -> list[Line]:
        text_map = self._detector.text_map(patch.of(self._pixels), patch.scale)
        return [line.mapped(1 / patch.scale, np.array(patch[:2])) for line in trace_lines(text_map)]


def _inked_area(pixels: Pixels) -> tuple[int, int, int, int]:
    """Return the rectangle outside which the image is plain, as left, top, width and height."""
    step = min(2 ** max(round(math.log2(math.sqrt(pixels.shape[0] * pixels.shape[1]) / _SKETCH_SIDE)), 0), 4)
    sketch = resized(pixels, 1 / step)
    planes = cv2.split(cv2.morphologyEx(sketch, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    left, top, width, height = cv2.boundingRect((np.maximum.reduce(planes) > _FAINTEST_INK).astype(np.uint8))
    return left * step, top * step, width * step, height * step
