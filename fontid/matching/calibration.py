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

    def in_catalogue(self, evidence: Evidence, scores: Floats, probabilities: Floats) -> float:
        if not self.known:
            return 1.0
        return float(softmax(np.array([catalogue_clues(evidence, scores, probabilities) @ self.known, 0]))[0])


def catalogue_clues(evidence: Evidence, scores: Floats, probabilities: Floats) -> Floats:
    """An unknown font is far from its best match, hardly closer than to the next, and its windows differ."""
    best = int(probabilities.argmax())
    agreement = float(np.linalg.norm(evidence.embedding)) / evidence.windows
    closeness = scores[best] / COSINE_SCALE / agreement
    lead = (scores[best] - np.delete(scores, best).max()) / COSINE_SCALE / agreement
    return np.array([1, closeness, lead, agreement, 1 / evidence.windows, probabilities[best]])
