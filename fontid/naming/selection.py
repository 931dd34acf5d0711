"""Which of the located lines count as text, and in which of their renderings."""

from dataclasses import replace

import numpy as np

from fontid.arrays import log_sum_exp
from fontid.model.traits import Content
from fontid.naming import thresholds
from fontid.naming.catalogue import Catalogue
from fontid.textline import TextLine


def plainest_texts(lines: list[TextLine], catalogue: Catalogue) -> list[TextLine]:
    """`catalogue` is the small network's."""

    def is_text(line: TextLine) -> bool:
        renderings = (line, *line.alternatives) if line.place.certainty else [line]
        return not line.illegible or any(_is_surely_text(own, catalogue) for own in renderings)

    return _without_columns([_plainest(line, catalogue) for line in filter(is_text, lines)], catalogue)


def _without_columns(lines: list[TextLine], catalogue: Catalogue) -> list[TextLine]:
    """A table's tight column can pass for a sideways line, in a font that is like no other."""
    if len(lines) < thresholds.TABLE_LINES:
        return lines
    directions = np.array([line.place.direction for line in lines])
    heights = np.array([line.place.height for line in lines])
    # A cell is wider than the page's lines are high.
    across = (abs(directions @ np.median(directions, 0)) < 0.3) & (heights > 1.3 * np.median(heights))
    least = thresholds.SIDEWAYS_FONT * catalogue.scale
    return [line for line, odd in zip(lines, across) if not odd or line.readings.scores.mean(0).max() > least]


def _plainest(line: TextLine, catalogue: Catalogue) -> TextLine:
    """With the priors, or a rendering that failed would win as some rare, distressed font."""

    def likelihood(own: TextLine) -> float:
        return float(log_sum_exp(own.readings.scores.mean(0) + catalogue.log_priors))

    if not line.alternatives:
        return line
    best, *others = sorted((line, *line.alternatives), key=likelihood, reverse=True)
    return replace(best, alternatives=tuple(others))


def _is_surely_text(line: TextLine, catalogue: Catalogue) -> bool:
    """Though the recogniser, which lacks most scripts, saw no characters."""
    place, scores = line.place, line.readings.scores.mean(0)
    is_recognised = catalogue.scripts[scores.argmax()] in thresholds.RECOGNISED_SCRIPTS
    if place.aspect < thresholds.WORD_ASPECT:
        certainty, text, cosine = thresholds.SHORT_WORD
        plain = line.shows(Content.TEXT) > text and bool(scores.max() > cosine * catalogue.scale)
        return plain and place.certainty > certainty and not is_recognised
    is_long = place.aspect > 2 * thresholds.WORD_ASPECT
    if not is_long and place.certainty < thresholds.WORD_CERTAINTY:
        return False
    if line.shows(Content.OTHER_SCRIPT) > thresholds.SURELY_TEXT:
        return True
    if is_recognised:
        cosine = thresholds.SURELY_AN_ORNATE_FONT
    else:
        cosine = thresholds.SURELY_A_FONT - thresholds.LONG_LINE_BENEFIT * (is_long and place.certainty > 0)
    return line.shows(Content.TEXT) > thresholds.SURELY_TEXT and bool(scores.max() > cosine * catalogue.scale)
