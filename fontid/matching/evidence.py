"""Pooling what many windows say about one piece of text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fontid.arrays import Floats, log_sum_exp, softmax
from fontid.model.manifest import ITALIC_COLUMN, WEIGHT_COLUMNS, WEIGHTS
from fontid.model.network import Readings


@dataclass(frozen=True, eq=False)
class Evidence:
    """Sums over windows, so that pieces of evidence add up."""

    windows: int
    embedding: Floats
    scores: Floats
    traits: Floats

    @classmethod
    def of(cls, readings: Readings, rows: slice = slice(None)) -> "Evidence":
        return cls(len(readings.scores[rows]), *(output[rows].sum(0) for output in readings))

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.windows + other.windows,
            self.embedding + other.embedding,
            self.scores + other.scores,
            self.traits + other.traits,
        )

    def worth(self, correlation: float) -> float:
        """The factor on the sums. Windows of one text share their errors, so n say less than n times one."""
        return 1 / (1 + correlation * (self.windows - 1))

    def style_log_likelihoods(self, styles: tuple[tuple[int, bool], ...]) -> Floats:
        traits = self.traits / self.windows
        weights = traits[WEIGHT_COLUMNS] - log_sum_exp(traits[WEIGHT_COLUMNS])
        return np.array(
            [weights[WEIGHTS.index(weight)] + italic * traits[ITALIC_COLUMN] for weight, italic in styles]
        )

    @cached_property
    def weight(self) -> float:
        return float(softmax(self.traits[WEIGHT_COLUMNS] / self.windows) @ WEIGHTS)

    @cached_property
    def slant(self) -> float:
        """The probability of italics."""
        return float(softmax(np.array([self.traits[ITALIC_COLUMN] / self.windows, 0]))[0])
