"""Sorting evidence into groups that one font explains better than several."""

import math
from collections.abc import Sequence

import numpy as np

from fontid.arrays import Floats, Integers
from fontid.model.manifest import Calibration
from fontid.naming import thresholds
from fontid.naming.confidence import class_probabilities
from fontid.naming.evidence import Evidence

GROUPING = Calibration(thresholds.GROUPING_TRUST, thresholds.GROUPING_CORRELATION)


def rival_classes(scores: Floats) -> Integers:
    """The classes that are among the best few of any row."""
    count = min(thresholds.GROUPING_RIVALS, scores.shape[1])
    return np.unique(np.argpartition(scores, -count, axis=1)[:, -count:])


def posteriors(
    calibration: Calibration, windows: Integers | int, score_sums: Floats, log_priors: Floats
) -> Floats:
    return class_probabilities(calibration, windows, score_sums / windows, log_priors).astype(np.float64)


def style_distance(first: Floats, second: Floats, weight_gap: float) -> Floats:
    """Between looks: over 1 for different styles."""
    return np.asarray((abs(first - second) / (weight_gap, thresholds.SLANT_GAP)).max(-1))


def group(
    texts: Sequence[Evidence],
    sizes: Sequence[float],
    log_priors: Floats,
    calibration: Calibration | None,
    weight_gap: float = math.inf,
    familiarity: float = thresholds.FAMILIARITY,
) -> list[list[int]]:
    """Return the numbers of the texts in each group. A text's size is its length in windows.

    Texts are told apart by family if there is a calibration, and by style if there is a weight gap.
    Each text, from the largest, joins the group that suits it best, so the time is linear in the texts.
    """
    if len(texts) < 2:
        return [[0]] * len(texts)
    scores = np.stack([text.scores for text in texts])
    rivals = rival_classes(scores)
    scores, log_priors = scores[:, rivals], log_priors[rivals]
    groups: list[list[int]] = []
    totals: list[Evidence] = []
    # For each group: its posterior over the prior, its look, and its size.
    lifts, looks, filled = (
        np.zeros((len(texts), len(rivals))),
        np.zeros((len(texts), 2)),
        np.zeros(len(texts)),
    )
    for number in sorted(range(len(texts)), key=lambda number: -sizes[number]):
        text = Evidence(texts[number].windows, texts[number].embedding, scores[number], texts[number].traits)
        count = len(groups)
        odds = np.minimum(np.log1p(filled[:count]), familiarity)
        if calibration:
            # The Bayes factor for one family against two.
            odds += np.log(lifts[:count] @ posteriors(calibration, text.windows, text.scores, log_priors))
        if weight_gap < math.inf:
            distances = style_distance(looks[:count], text.look, weight_gap)
            odds = np.where((distances < 1) & (odds > 0), odds + 3 * (1 - distances), -1)
        if count and odds[best := int(odds.argmax())] > 0:
            groups[best].append(number)
            totals[best] += text
        else:
            best = count
            groups.append([number])
            totals.append(text)
        total = totals[best]
        if calibration:
            lifts[best] = posteriors(calibration, total.windows, total.scores, log_priors) * np.exp(
                -log_priors
            )
        looks[best] = total.look if weight_gap < math.inf else 0
        filled[best] += sizes[number]
    return groups
