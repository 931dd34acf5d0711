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
                embeddings, owners = _exact(stored["embeddings"]), stored["owners"]
                if "centres" in stored:
                    return cls(embeddings, owners, _exact(stored["centres"]))
        except Exception as error:  # zipfile's and NumPy's errors share no base
            raise damaged(folder, REFERENCES_FILE, cause(error)) from error
        # Format 1 has no centres.
        return cls(embeddings, owners, mean_by_owner(embeddings, owners, owners.max() + 1))


def mean_by_owner(embeddings: Floats, owners: Integers, count: int) -> Floats:
    """A unit vector for each of `count` owners, or zeros for one that has no rows."""
    order = np.argsort(owners, kind="stable")
    present, firsts = np.unique(owners[order], return_index=True)
    sums = np.zeros((count, embeddings.shape[1]), np.float32)
    sums[present] = np.add.reduceat(embeddings[order], firsts)
    return unit_length(sums)


def _exact(coarse: Integers) -> Floats:
    """In place, since fresh memory is most of the cost, and every command pays it."""
    vectors = coarse.astype(np.float32)
    vectors *= (np.einsum("ij,ij->i", vectors, vectors)[:, None] + 1) ** -0.5
    return vectors


def _coarse(vectors: Floats) -> Integers:
    """Unit vectors of this length lose nothing that matters in 8 bits."""
    return np.asarray(np.round(vectors / abs(vectors).max(1, keepdims=True) * 127), np.int8)
