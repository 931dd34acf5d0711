"""Turning pooled scores into honest probabilities."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fontid.arrays import Floats, softmax
from fontid.errors import ModelError, cause
from fontid.matching.evidence import Evidence
from fontid.model.manifest import CALIBRATION_FILE, COSINE_SCALE


@dataclass(frozen=True)
class Calibration:
    """The defaults are cautious ones for a model that has no calibration file."""

    # The factor on one window's scores, and how much of their errors the windows of one text share.
    trust: float = 0.8
    correlation: float = 0.4
    # The factor on the log priors, which training flattens so that it sees enough of the rare families.
    popularity: float = 1.0
    # A logistic model over `catalogue_clues`; empty if the model cannot tell unknown fonts.
    known: tuple[float, ...] = ()

    @classmethod
    def read(cls, folder: Path) -> "Calibration":
        path = folder / CALIBRATION_FILE
        try:
            return cls(**json.loads(path.read_bytes())) if path.exists() else cls()
        except (ValueError, TypeError) as error:
            raise ModelError(f"the model {folder} is damaged: {CALIBRATION_FILE}: {cause(error)}") from error

    def probabilities(self, evidence: Evidence, scores: Floats, log_priors: Floats) -> Floats:
        """Each candidate's probability, if the font is one of them. `scores` are means over the windows."""
        return softmax(
            self.popularity * log_priors
            + self.trust * evidence.windows * evidence.worth(self.correlation) * scores
        )

    def in_catalogue(self, clues: Floats) -> float:
        if not self.known:
            return 1.0
        return float(softmax(np.array([clues @ self.known, 0]))[0])


def catalogue_clues(evidence: Evidence, scores: Floats, probabilities: Floats, nearness: Floats) -> Floats:
    """An unknown font is far from its best match, hardly closer than to the next, though plainly seen."""
    best = int(probabilities.argmax())
    agreement = float(np.linalg.norm(evidence.embedding)) / evidence.windows
    closeness = scores[best] / COSINE_SCALE / agreement
    lead = (scores[best] - np.delete(scores, best).max()) / COSINE_SCALE / agreement
    # Damage puts known fonts far from their references too, but then it puts them far from every font's.
    likeness = nearness[best] / agreement
    margin = likeness - np.delete(nearness, best).max() / agreement
    crowd = np.sort(nearness)[-20:].mean() / agreement
    return np.array(
        [1, closeness, lead, agreement, 1 / evidence.windows, likeness, margin, crowd, probabilities[best]]
    )
