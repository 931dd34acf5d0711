"""From a page's pixels to its lines of text."""

from collections.abc import Iterator
from dataclasses import replace

import cv2

from fontid.arrays import Pixels
from fontid.locating import thresholds
from fontid.locating.detector import Detector
from fontid.locating.judge import Judge
from fontid.locating.orientation import is_mirrored, with_columns_stacked
from fontid.locating.perspective import with_page_lean
from fontid.locating.recogniser import Recogniser
from fontid.locating.search import find_lines
from fontid.locating.verify import verified
from fontid.textline import TextLine


class Locator:
    def __init__(self, judge: Judge, threads: int) -> None:
        self._judge, self.detector, self.recogniser = judge, Detector(threads), Recogniser(threads)

    def attempts(self, pixels: Pixels, warnings: list[str], persist: bool) -> Iterator[list[TextLine]]:
        """Yield findings until the caller has seen text: with `persist`, ever more desperate ones."""
        for lines in self._judged(pixels, warnings, persist):
            if is_mirrored(self._judge, self.recogniser, lines):
                flipped = cv2.flip(pixels, 1)
                for own in self._judged(flipped, [], persist):
                    yield [
                        _flipped_back(line, pixels.shape[1])
                        for line in verified(self.recogniser, flipped, own)
                    ]
                return
            yield verified(self.recogniser, pixels, lines)

    def _judged(self, pixels: Pixels, warnings: list[str], persist: bool) -> Iterator[list[TextLine]]:
        for lines in filter(None, find_lines(self.detector, pixels, persist)):
            if len(lines) > thresholds.MOST_LINES:
                warnings.append(
                    f"Only the largest {thresholds.MOST_LINES:,} of {len(lines):,} lines were read."
                )
                lines = sorted(lines, key=lambda line: -line.area)[: thresholds.MOST_LINES]
            lines = with_columns_stacked(self._judge, self.recogniser, pixels, with_page_lean(lines))
            if seen := self._judge.examine(pixels, lines):
                yield seen


def _flipped_back(line: TextLine, width: int) -> TextLine:
    alternatives = tuple(_flipped_back(other, width) for other in line.alternatives)
    return replace(line, place=line.place.mirrored(width), alternatives=alternatives)
