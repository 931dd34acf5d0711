"""The one place that decides what is text.

There are three witnesses: whatever found the line, the small network, and the recogniser. Two must agree.
The recogniser is slow and lacks most scripts, so it is asked only about what the others leave in doubt.
"""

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
        lines = sorted(found, key=lambda line: -line.place.area)
        lines = [line for line in lines if line.place.height >= thresholds.SMALLEST_MARK]
        staves = {line for line in lines if not found[line].fitted and _is_stave(line.strip)}
        self._staves += [line.place.height for line in staves]
        agreed = {line for line in lines if line not in staves and self._is_agreed(line)}
        # The networks take grain for tiny print, and it forms rows far lower than the print beside it.
        heights = [line.place.height for line in (*self.texts, *agreed)]
        if max(heights, default=0) > thresholds.TINY:
            lowest_row = max(thresholds.LOWEST_ROW * np.median(heights), thresholds.TINY)
            agreed = {
                line
                for line in agreed
                if line.place.height > (lowest_row if found[line].fitted else thresholds.TINY)
            }
        self.texts += [line for line in lines if line in agreed]

        words = [line for line in self.texts if line.place.aspect > thresholds.LETTER_ASPECT]
        tallest = max((line.place.height for line in words), default=0)
        looks = np.array([line.embedding for line in words[: thresholds.MOST_COMPARED]])
        doubtful = []
        for line in (line for line in lines if line not in agreed):
            is_small = line.place.height < thresholds.TRUSTED_HEIGHT * tallest
            # Short lines, such as a table's figures, count if they look like the page's other text.
            if (
                is_small
                and line.lettered > thresholds.PLAIN
                and (looks @ line.embedding).max() > thresholds.ALIKE
            ):
                self.texts.append(line)
            # The detector gets to see a doubtful row anyway, and a page may have hundreds of bullets.
            elif not found[line].fitted and not (is_small and line.place.aspect < thresholds.LETTER_ASPECT):
                doubtful.append(line)

        asked, others = doubtful[: thresholds.MOST_ASKED], doubtful[thresholds.MOST_ASKED :]
        legible = [line for line in asked if self._is_legible(line, found[line], bool(words))]
        self.texts += legible
        if 2 * len(legible) > len(asked):
            self.texts += [line for line in others if line.lettered > thresholds.LIKELY]

    def _is_agreed(self, line: TextLine) -> bool:
        """Whether its finder and the network both take it for text."""
        place = line.place
        if len(self._staves) > 1 and not (
            place.height < max(self._staves) / 3 and place.aspect > thresholds.WORDS_ASPECT
        ):
            return False
        # A row of marks says less than the detector does.
        enough = (
            [(0, thresholds.WORDS_ASPECT, thresholds.BEYOND_DOUBT)]
            if place.certainty == 1
            else thresholds.AGREEMENTS
        )
        return any(
            place.certainty > certainty and place.aspect > aspect and line.lettered > lettered
            for certainty, aspect, lettered in enough
        ) and not _repeats(line.strip)

    def _is_legible(self, line: TextLine, box: Line, beside_words: bool) -> bool:
        """Whether the recogniser reads it, in the page's own colours, and another witness agrees."""
        lettered = max(own.lettered for own in (line, *line.alternatives))
        if lettered < (thresholds.HOPELESS if box.certainty > thresholds.SURE else thresholds.LIKELY):
            return False
        box = box if box.direction @ line.place.direction > 0 else box.turned()
        seen = self._recogniser.read(cut(self._pixels, box.beginning(thresholds.RECOGNISED_ASPECT), 48, 1))
        letters = [(letter, clarity) for letter, clarity in zip(*seen) if letter.isalnum()]
        # Nearly any shape resembles some Chinese character, and many resemble one letter.
        clear = [
            letter
            for letter, clarity in letters
            if clarity > thresholds.CLEAR and (letter < _CHINESE or lettered > thresholds.PLAIN)
        ]
        if len(self._staves) > 1:
            # Notes pass for letters, and the figures among them belong to the music.
            return len({letter for letter in clear if letter.isalpha()}) > 3
        if len(letters) == 1:
            return bool(clear) and line.lettered > (
                thresholds.PLAIN if beside_words else thresholds.LONE_LETTER
            )
        is_pattern = (
            len(set(clear)) < 3 and line.place.aspect > thresholds.WORDS_ASPECT and _repeats(line.strip)
        )
        is_vouched_for = box.certainty > 0 or line.lettered > thresholds.PLAIN
        return (
            len(clear) >= max(2, thresholds.CLEAR_SHARE * len(letters)) and is_vouched_for and not is_pattern
        )


def _start(strip: Pixels) -> Pixels:
    """A strip's first few words, squeezed to a quarter."""
    start = strip[:, : thresholds.RECOGNISED_ASPECT * len(strip)]
    return cv2.resize(start, (start.shape[1] // 4 + 1, len(start)), interpolation=cv2.INTER_AREA)


def _is_stave(strip: Pixels) -> bool:
    """A rule is darker than the rows beside it, for longer than two letters are wide."""
    start = _start(strip)
    ruled = np.minimum(start[:-4], start[4:]).astype(int) - start[2:-2] > thresholds.RULE_DEPTH
    long = cv2.blur(ruled.astype(np.float32), (len(strip) // 2, 1), borderType=cv2.BORDER_CONSTANT) > 0.6
    return bool(np.diff(long, axis=0).sum(0).max() >= 2 * thresholds.STAVE_RULES)


def _repeats(strip: Pixels) -> bool:
    """A row of dots, rings or stripes matches itself a step further on."""
    edges = np.diff(_start(strip)[::3].astype(np.float32), prepend=strip[::3, :1])
    likeness = np.fft.irfft((abs(np.fft.rfft(edges, 2 * edges.shape[1])) ** 2).sum(0))[
        : edges.shape[1] // 2 + 1
    ]
    return bool(likeness[3:].max(initial=0) > thresholds.REPEATING * likeness[0])
