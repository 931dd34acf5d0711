"""Which parts of a page the lines found so far account for."""

from dataclasses import replace

import cv2
import numpy as np

from fontid.arrays import Floats, Integers
from fontid.geometry import Line
from fontid.locating import thresholds

# Pixels to a cell of the map.
_CELL = 3
# Dots, accents and quotation marks lie outside a fitted line, within this many of its heights.
_REACH = 0.35


class Coverage:
    def __init__(self, shape: tuple[int, ...]) -> None:
        # The height of the line that covers each cell, with room around it; and the lines' bodies alone.
        self._heights = np.zeros((shape[0] // _CELL + 1, shape[1] // _CELL + 1), np.uint16)
        self._bodies = np.zeros(self._heights.shape, np.uint8)

    def distinct(self, lines: list[Line], keep_all: bool = False) -> list[Line]:
        """Add lines in order, and return those that are not the same text as an earlier one."""
        kept = []
        for line in lines:
            # The detector's boxes are loose, and overlap their neighbours.
            body = line if line.fitted else replace(line, height=0.7 * line.height)
            outlines = [(corners / _CELL).astype(np.int32) for corners in body.outlines()]
            if keep_all or not self._is_known(outlines, line.height):
                kept.append(line)
                roomy = replace(
                    body, length=body.length + 2 * body.height, height=body.height * (1 + 2 * _REACH)
                )
                for outline, room in zip(outlines, roomy.outlines()):
                    cv2.fillConvexPoly(self._bodies, outline, 1)
                    cv2.fillConvexPoly(
                        self._heights, (room / _CELL).astype(np.int32), min(line.height, 60_000)
                    )
        return kept

    def explains(self, boxes: Integers) -> Integers:
        """For each box, whether its middle lies in a line that is at least about as tall."""
        return np.asarray(
            self.heights_at((boxes[:, :2] + boxes[:, 2:]) / 2) >= (boxes[:, 3] - boxes[:, 1]) / 2
        )

    def heights_at(self, points: Floats) -> Integers:
        """The height of the line that covers each point, or 0."""
        x, y = (points // _CELL).astype(int).clip(0, np.array(self._heights.shape[::-1]) - 1).T
        return np.asarray(self._heights[y, x])

    def _is_known(self, outlines: list[Integers], tall: float) -> bool:
        left, top, width, height = cv2.boundingRect(np.concatenate(outlines).clip(0))
        known = self._bodies[top : top + height, left : left + width]
        if not known.any():
            return False
        own = np.zeros(known.shape, np.uint8)
        for outline in outlines:
            cv2.fillConvexPoly(own, outline - np.array([left, top], np.int32), 1)
        heights = self._heights[top : top + height, left : left + width][(own & known) > 0]
        smaller = len(heights) > 0 and heights.mean() < tall / 2
        return len(heights) > (thresholds.BLOCK if smaller else thresholds.SAME_TEXT) * cv2.countNonZero(own)
