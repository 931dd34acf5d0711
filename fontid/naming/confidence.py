"""Turning pooled scores into honest probabilities."""

import numpy as np

from fontid.arrays import Floats, Integers, softmax
from fontid.model.manifest import Calibration
from fontid.naming.catalogue import Catalogue
from fontid.naming.evidence import Evidence

# How many of the nearest candidates show how crowded the text's neighbourhood is.
_CROWD = 20


def class_probabilities(
    calibration: Calibration, windows: int | Integers, scores: Floats, log_priors: Floats
) -> Floats:
    """Each candidate's probability, if the font is one of them. `scores` are means over the windows."""
    # Windows of one text share their errors, so n say less than n times one.
    worth = windows / (1 + calibration.correlation * (windows - 1))
    return softmax(calibration.popularity * log_priors + calibration.trust * worth * scores)


def in_catalogue(catalogue: Catalogue, calibration: Calibration, evidence: Evidence) -> float:
    if not calibration.known or catalogue.references is None:
        return 1.0
    clues = catalogue_clues(catalogue, calibration, evidence)
    log_odds = sum(factor * clues[name] for name, factor in calibration.known.items())
    return float(softmax(np.array([log_odds, 0]))[0])


def catalogue_clues(catalogue: Catalogue, calibration: Calibration, evidence: Evidence) -> dict[str, float]:
    """An unknown font is far from its best match, hardly closer than to the next, though plainly seen."""
    scores, nearness = catalogue.scores(evidence), catalogue.nearness(evidence.embedding / evidence.windows)
    probabilities = class_probabilities(calibration, evidence.windows, scores, catalogue.log_priors)
    design = catalogue.designs == catalogue.designs[probabilities.argmax()]
    agreement = float(np.linalg.norm(evidence.embedding)) / evidence.windows
    cosines, nearness = scores / catalogue.scale / agreement, nearness / agreement
    clues = {
        "bias": 1,
        "closeness": cosines[design].max(),
        "lead": cosines[design].max() - cosines.max(where=~design, initial=-1),
        # A class that has near neighbours leans away from them, and its own letters never come very close.
        "reach": catalogue.reach(int(evidence.scores.argmax())),
        "agreement": agreement,
        "brevity": 1 / evidence.windows,
        # Damage puts known fonts far from their references too, but then it puts them far from every font's.
        "likeness": nearness[design].max(),
        "margin": nearness[design].max() - nearness.max(where=~design, initial=-1),
        "crowd": np.sort(nearness)[-_CROWD:].mean(),
        "probability": probabilities[design].sum(),
    }
    return {name: float(value) for name, value in clues.items()}
