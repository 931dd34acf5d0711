"""Text that is not set as usual: mirrored, or in upright characters from top to bottom."""

from dataclasses import replace

import numpy as np

from fontid.arrays import Pixels
from fontid.geometry import Line
from fontid.locating import thresholds
from fontid.locating.judge import Judge
from fontid.locating.recogniser import Recogniser
from fontid.locating.straighten import tighten
from fontid.locating.verify import recognise
from fontid.model.traits import Content
from fontid.textline import TextLine
from fontid.typefaces.scripts import script_of_letter

_WITNESSES = 3
# Length beyond this many heights makes a line no better a witness.
_LONG = 8


def is_mirrored(judge: Judge, recogniser: Recogniser, lines: list[TextLine]) -> bool:
    """The network half takes mirrored letters for upside-down ones, and the recogniser reads few of them."""
    witnesses = sorted(lines, key=lambda line: -min(line.place.aspect, _LONG) * line.place.height)[
        :_WITNESSES
    ]

    def doubt(seen: list[TextLine]) -> float:
        return float(
            np.mean([line.shows(Content.UPSIDE_DOWN) + line.shows(Content.OTHER_SCRIPT) for line in seen])
        )

    if doubt(witnesses) < thresholds.MIRROR_DOUBT or witnesses[0].place.aspect < 1.5:
        return False
    # Which way up such a line was taken to be is chance, so each is flipped both ways.
    flips = (
        judge.read_strips([line.strip[:, ::-1].copy(), line.strip[::-1].copy()], [line.place] * 2)
        for line in witnesses
    )
    flipped = [min(pair, key=lambda line: doubt([line])) for pair in flips]
    if doubt(flipped) > doubt(witnesses) / thresholds.MIRROR_GAIN:
        return False
    plain, mirrored = (
        recognise(recogniser, own[0].strip).clear_letters(thresholds.VERY_CLEAR)
        for own in (witnesses, flipped)
    )
    return mirrored > plain


def with_columns_stacked(
    judge: Judge, recogniser: Recogniser, pixels: Pixels, lines: list[Line]
) -> list[Line]:
    """Tell Chinese and Japanese columns from lines that lie on their side, by the longest of them."""

    def is_column(line: Line) -> bool:
        return abs(line.direction[1]) > 0.95 and line.aspect > 1.6 and not line.turn

    def stacked(line: Line) -> Line:
        fitted = line if line.fitted else tighten(pixels, line)
        return replace(fitted if fitted.direction[1] > 0 else fitted.turned(), stacked=True)

    if not (columns := list(filter(is_column, lines))):
        return lines
    witness = stacked(max(columns, key=lambda line: min(line.aspect, _LONG) * line.height))
    witness = witness.stretch(-1, min(2 * _LONG / witness.aspect - 1, 1))
    lying = judge.strip(pixels, replace(witness, stacked=False))
    # The recogniser reads characters whichever way they lie, so the network must say which way is upright.
    seen = judge.read_strips([judge.strip(pixels, witness), lying, lying[::-1, ::-1].copy()], [witness] * 3)
    if max(seen, key=lambda line: line.shows(Content.TEXT)) is not seen[0]:
        return lines
    text, clarity = recognise(recogniser, seen[0].strip)
    characters = [script_of_letter(letter) in ("Chinese", "Japanese") for letter in text]
    if np.count_nonzero(clarity[characters] > thresholds.CLEAR) < max(2, len(text) / 2):
        return lines
    return [stacked(line) if is_column(line) else line for line in lines]
