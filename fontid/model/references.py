"""Reference embeddings: where clean text in a face lands. They let fonts compete without training."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fontid.arrays import Floats, Integers, unit_length
from fontid.errors import ModelError, cause
from fontid.model.manifest import REFERENCES_FILE


class References(NamedTuple):
    embeddings: Floats
    # The candidate that each row belongs to.
    owners: Integers

    def write(self, folder: Path) -> None:
        # Unit vectors of this length lose nothing that matters in 8 bits.
        coarse = np.round(self.embeddings / abs(self.embeddings).max(1, keepdims=True) * 127).astype(np.int8)
        np.savez(folder / REFERENCES_FILE, embeddings=coarse, owners=self.owners.astype(np.int32))

    @classmethod
    def read(cls, folder: Path) -> "References":
        try:
            with np.load(folder / REFERENCES_FILE) as stored:
                return cls(unit_length(stored["embeddings"].astype(np.float32)), stored["owners"])
        except Exception as error:  # zipfile's and NumPy's errors share no base
            raise ModelError(f"the model {folder} is damaged: {REFERENCES_FILE}: {cause(error)}") from error
