"""A second opinion on doubtful lines: whether the recogniser sees characters in them, whichever they are."""

from dataclasses import replace

import numpy as np

from fontid.arrays import Pixels
from fontid.geometry import Line
from fontid.locating import thresholds
from fontid.locating.ink import ink_contrast
from fontid.locating.recogniser import Recognised, Recogniser
from fontid.locating.straighten import cut
from fontid.model.traits import Content
from fontid.textline import TextLine

# A lone character is looked at in this many rows, with plenty of ground around it.
_ROWS, _FILL = 48, 0.5
# One letter or icon is no longer than this many of its heights.
_LETTER_ASPECT = 1.5


def verified(recogniser: Recogniser, pixels: Pixels, lines: list[TextLine]) -> list[TextLine]:
    """Mark the shapes that only resemble text. Small ones among plain lines are not worth checking."""
    tallest = max((line.place.height for line in lines if _is_plain(line)), default=0)

    def is_trusted(line: TextLine) -> bool:
        if line.place.certainty > thresholds.PLAIN_CERTAINTY:
            limit = (
                thresholds.DOUBTFUL
                if line.place.aspect > _LETTER_ASPECT and line.place.height > thresholds.SMALLEST_MARK
                else thresholds.DOUBTFUL_IF_UNCERTAIN
            )
        else:
            limit = thresholds.DOUBTFUL_IF_UNCERTAIN if line.place.aspect > thresholds.PLAIN_ASPECTS[0] else 0
        return (
            line.place.height <= thresholds.TRUSTED_HEIGHT * tallest and line.shows(Content.NO_TEXT) < limit
        )

    def is_bullet(line: TextLine) -> bool:
        """Or an icon beside body text, of which a page may have hundreds."""
        return line.place.height <= tallest and line.place.aspect < _LETTER_ASPECT

    doubtful = sorted(
        (line for line in lines if not is_trusted(line) and not is_bullet(line)),
        key=lambda line: -line.place.area,
    )
    verdicts = {
        line: any(
            _sees_characters(recogniser, pixels, own, own is line) for own in (line, *line.alternatives[:1])
        )
        for line in doubtful[: thresholds.MOST_VERIFIED]
    }
    majority = 2 * sum(verdicts.values()) > len(verdicts)

    def is_legible(line: TextLine) -> bool:
        return is_trusted(line) or verdicts.get(line, majority and not is_bullet(line))

    return [line if is_legible(line) else replace(line, illegible=True) for line in lines]


def recognise(recogniser: Recogniser, strip: Pixels) -> Recognised:
    return recogniser.read(strip[:, : round(thresholds.RECOGNISED_ASPECT * len(strip))])


def _is_plain(line: TextLine) -> bool:
    shortest, longest = thresholds.PLAIN_ASPECTS
    return (
        line.place.certainty > thresholds.PLAIN_CERTAINTY
        and shortest < line.place.aspect < longest
        and line.shows(Content.TEXT) + line.shows(Content.OTHER_SCRIPT) > thresholds.PLAIN
    )


def _sees_characters(recogniser: Recogniser, pixels: Pixels, line: TextLine, may_be_one: bool) -> bool:
    seen = recognise(recogniser, line.strip)
    letters = [letter for letter in seen.text if letter.isalnum()]
    if len(letters) > thresholds.LETTERS_PER_HEIGHT * line.place.aspect + 1:
        # A blob around some real, smaller text.
        return False
    if len(letters) == 1:
        # Nearly any shape resembles some Chinese character.
        believed = letters[0].isascii() or line.shows(Content.NO_TEXT) < thresholds.DOUBTFUL_IF_UNCERTAIN
        believed &= may_be_one and line.shows(Content.NO_TEXT) < thresholds.LONE_NO_TEXT
        if (
            believed
            and line.place.certainty
            and seen.clear_letters(thresholds.VERY_CLEAR)
            and line.shows(Content.TEXT) > thresholds.PLAIN
        ):
            return True
        return believed and bool(seen.clear_letters(thresholds.FAINT)) and _stands_alone(pixels, line.place)
    # A guess of ours needs more to show for it than a find of the detector's.
    return seen.clear_letters(thresholds.CLEAR) >= max(2 if line.place.certainty else 3, len(letters) / 2)


def _stands_alone(pixels: Pixels, line: Line) -> bool:
    """Shapes in a picture often pass for one character, but are seldom one colour on a plain ground."""
    surroundings = cut(pixels, replace(line, length=line.length + line.height / 2), _ROWS, _FILL)
    contrast = ink_contrast(surroundings)
    rim = np.concatenate([contrast[0], contrast[-1], contrast[:, 0], contrast[:, -1]])
    margin = round(_ROWS * (1 - _FILL) / 2)
    letter = contrast[margin:-margin]
    two_tone = np.minimum(abs(letter), abs(letter - 1)) < 0.2
    return bool(
        np.ptp(surroundings, axis=(0, 1)).max() > 2 * thresholds.EDGE
        and two_tone.mean() > thresholds.TWO_TONE
        and (abs(rim) < 0.2).mean() > thresholds.PLAIN_RIM
    )
