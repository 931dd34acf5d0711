"""The one place that decides what is text.

There are three witnesses: whatever found the line, the small network, and the recogniser. Two must agree.
The recogniser is slow and lacks most scripts, so it is asked only about what the others leave in doubt.
For a short line, a likeness to the page's other text can stand in for one witness.
"""

import itertools
import math

import cv2
import numpy as np

from fontid.arrays import Pixels
from fontid.geometry import Line
from fontid.locating import thresholds
from fontid.locating.recogniser import Recogniser
from fontid.locating.straighten import cut
from fontid.textline import TextLine

# The ideographs start here, and the alphabets that the recogniser knows lie before it.
_CHINESE = "\u2e80"


class Verdict:
    """Gathers one page's text."""

    def __init__(self, recogniser: Recogniser, pixels: Pixels) -> None:
        self._recogniser, self._pixels = recogniser, pixels
        self.texts: list[TextLine] = []
        self._staves: list[float] = []

    def admit(self, found: dict[TextLine, Line]) -> None:
        """`found` has each line with the box that it was found as."""
        lines = [line for line in found if line.place.height >= thresholds.SMALLEST_MARK]
        lines.sort(key=lambda line: -line.place.area)
        agreed = self._agreed(lines)
        self.texts += agreed

        words = [line for line in self.texts if line.place.aspect > thresholds.LETTER_ASPECT]
        tallest = thresholds.TRUSTED_HEIGHT * max((line.place.height for line in words), default=0)
        looks = np.array([line.embedding for line in words[: thresholds.MOST_COMPARED]])
        usual = float(np.median([line.place.height for line in words] or [math.inf]))
        doubtful = []
        for line in itertools.filterfalse(set(agreed).__contains__, lines):
            is_minor = line.place.height < tallest
            is_alike = is_minor and (looks @ line.embedding).max() > thresholds.ALIKE
            is_sized = thresholds.FIGURE_SIZES[0] < line.place.height / usual < thresholds.FIGURE_SIZES[1]
            # Short lines, such as a table's figures, count if they look like the page's text or are its size.
            if line.lettered > (
                thresholds.PLAIN
                if is_alike
                else thresholds.BEYOND_DOUBT
                if is_sized and line.place.is_row
                else 1
            ):
                self.texts.append(line)
            # The detector gets to see a doubtful row anyway, and a page may have hundreds of bullets.
            elif not line.place.is_row and not (is_minor and line.place.aspect < thresholds.LETTER_ASPECT):
                doubtful.append(line)

        asked, others = doubtful[: thresholds.MOST_ASKED], doubtful[thresholds.MOST_ASKED :]
        legible = [line for line in asked if self._is_legible(line, found[line], bool(words))]
        self.texts += legible
        if 2 * len(legible) > len(asked):
            self.texts += [line for line in others if line.lettered > thresholds.LIKELY]

    def _agreed(self, lines: list[TextLine]) -> list[TextLine]:
        """Those that their finder and the network both take for text, less what fools them both."""
        staves = [line for line in lines if not line.place.is_row and _is_stave(line.strip)]
        self._staves += [line.place.height for line in staves]
        agreed = [
            line for line in lines if line not in staves and _is_likely(line) and not _repeats(line.strip)
        ]
        if len(self._staves) > 1:
            # Only lyrics and titles, and not parts of the staves.
            agreed = [
                line
                for line in agreed
                if 3 * line.place.height < max(self._staves) and line.place.aspect > thresholds.WORDS_ASPECT
            ]
        # Grain passes for tiny print, and forms rows far lower than the print beside it.
        heights = [line.place.height for line in self.texts + agreed]
        if max(heights, default=0) <= thresholds.TINY:
            return agreed
        lowest_row = thresholds.LOWEST_ROW * float(np.median(heights))
        return [
            line
            for line in agreed
            if line.place.height > max(thresholds.TINY, lowest_row * line.place.is_row)
        ]

    def _is_legible(self, line: TextLine, box: Line, beside_words: bool) -> bool:
        """Whether the recogniser reads it, in the page's own colours, and another witness agrees."""
        lettered = max(own.lettered for own in (line, *line.alternatives))
        if lettered < (thresholds.HOPELESS if box.certainty > thresholds.SURE else thresholds.LIKELY):
            return False
        box = box if box.direction @ line.place.direction > 0 else box.turned()
        strip = cut(self._pixels, box.beginning(thresholds.RECOGNISED_ASPECT), len(line.strip), 1)
        letters = [(letter, sure) for letter, sure in zip(*self._recogniser.read(strip)) if letter.isalnum()]
        clear = [letter for letter, sure in letters if sure > thresholds.CLEAR]
        # Nearly any shape resembles some Chinese character, and many resemble one letter.
        clear = [letter for letter in clear if letter < _CHINESE or lettered > thresholds.PLAIN]
        if len(self._staves) > 1:
            # Notes pass for letters, and the figures among them belong to the music.
            return len(set(filter(str.isalpha, clear))) > 3
        if len(letters) == 1:
            is_alone = not beside_words and line.place.height > thresholds.TINY
            return bool(clear) and line.lettered > (thresholds.LONE_LETTER if is_alone else thresholds.PLAIN)
        if len(set(clear)) < 3 and line.place.aspect > thresholds.WORDS_ASPECT and _repeats(line.strip):
            return False
        is_vouched_for = box.certainty > 0 or line.lettered > thresholds.PLAIN
        return is_vouched_for and len(clear) >= max(2, thresholds.CLEAR_SHARE * len(letters))


def _is_likely(line: TextLine) -> bool:
    place = line.place
    return any(
        place.certainty > certainty and place.aspect > aspect and line.lettered > lettered
        for certainty, aspect, lettered in (
            [thresholds.ROW_AGREEMENT] if place.is_row else thresholds.AGREEMENTS
        )
    )


def _start(strip: Pixels) -> Pixels:
    """A strip's first few words, squeezed to a quarter."""
    start = strip[:, : thresholds.RECOGNISED_ASPECT * len(strip)]
    return cv2.blur(start, (4, 1))[:, ::4]


def _is_stave(strip: Pixels) -> bool:
    """A rule is darker than the rows beside it, for longer than two letters are wide."""
    start = _start(strip)
    ruled = np.minimum(start[:-4], start[4:]).astype(int) - start[2:-2] > thresholds.RULE_DEPTH
    long = cv2.blur(ruled.astype(np.float32), (len(strip) // 2, 1), borderType=cv2.BORDER_CONSTANT) > 0.6
    return bool(np.diff(long, axis=0).sum(0).max() >= 2 * thresholds.STAVE_RULES)


def _repeats(strip: Pixels) -> bool:
    """A row of dots, rings or stripes matches itself a step further on."""
    edges = cv2.filter2D(_start(strip)[::3], cv2.CV_32F, np.array([[-1, 1]]))
    likeness = np.fft.irfft((abs(np.fft.rfft(edges, 2 * edges.shape[1])) ** 2).sum(0))
    return bool(likeness[3 : edges.shape[1] // 2 + 1].max(initial=0) > thresholds.REPEATING * likeness[0])
