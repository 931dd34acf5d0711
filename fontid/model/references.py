"""Where clean text in each face lands in the embedding. This lets fonts compete without training."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fontid.arrays import Floats, Integers, unit_length
from fontid.errors import cause
from fontid.model.manifest import REFERENCES_FILE, damaged


class References(NamedTuple):
    embeddings: Floats
    # The candidate that each row belongs to.
    owners: Integers
    # Each class's own direction, whatever its style.
    centres: Floats

    def write(self, folder: Path) -> None:
        arrays = {"embeddings": _coarse(self.embeddings), "centres": _coarse(self.centres)}
        np.savez(folder / REFERENCES_FILE, allow_pickle=False, owners=self.owners.astype(np.int32), **arrays)

    @classmethod
    def read(cls, folder: Path) -> "References | None":
        if not (folder / REFERENCES_FILE).exists():
            return None
        try:
            with np.load(folder / REFERENCES_FILE) as stored:
                embeddings, owners = unit_length(stored["embeddings"].astype(np.float32)), stored["owners"]
                if "centres" in stored:
                    return cls(embeddings, owners, unit_length(stored["centres"].astype(np.float32)))
        except Exception as error:  # zipfile's and NumPy's errors share no base
            raise damaged(folder, REFERENCES_FILE, cause(error)) from error
        # Format 1 has no centres.
        centres = np.zeros((owners.max() + 1, embeddings.shape[1]), np.float32)
        np.add.at(centres, owners, embeddings)
        return cls(embeddings, owners, unit_length(centres))


def _coarse(vectors: Floats) -> Integers:
    """Unit vectors of this length lose nothing that matters in 8 bits."""
    return np.asarray(np.round(vectors / abs(vectors).max(1, keepdims=True) * 127), np.int8)
