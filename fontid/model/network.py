"""A model's exported network, ready to read windows."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fontid.arrays import Floats, Pixels
from fontid.errors import ModelError, cause
from fontid.model.manifest import NETWORK_FILE, Manifest
from fontid.runtime import open_session

# Small batches stay in the processor's cache and keep memory low.
_BATCH = 8


class Readings(NamedTuple):
    """One row per window. `traits` has no columns if the model does not predict them."""

    embeddings: Floats
    scores: Floats
    traits: Floats


class Network:
    def __init__(self, folder: Path, threads: int) -> None:
        self.folder = folder
        self.manifest = Manifest.read(folder)
        try:
            self._session = open_session(folder / NETWORK_FILE, threads)
        except Exception as error:  # ONNX Runtime's errors share no base
            reason = cause(error).rpartition("failed:")[2].strip()
            raise ModelError(f"the model {folder} is damaged: {NETWORK_FILE}: {reason}") from error
        spec = self.manifest.input
        shapes = [node.shape[1:] for node in self._session.get_inputs() + self._session.get_outputs()[1:2]]
        if shapes != [[spec.height, spec.width, spec.channels], [len(self.manifest.classes)]]:
            raise ModelError(f"the model {folder} is damaged: its network does not fit its description")

    @cached_property
    def digest(self) -> str:
        with (self.folder / NETWORK_FILE).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def read(self, windows: Pixels) -> Readings:
        """A model that takes colour may be given grey windows too."""
        windows = np.broadcast_to(windows, (*windows.shape[:3], self.manifest.input.channels))
        results = [
            self._session.run(None, {"pixels": np.ascontiguousarray(windows[start : start + _BATCH])})
            for start in range(0, len(windows), _BATCH)
        ]
        embeddings, scores, *traits = (np.concatenate(output) for output in zip(*results))
        return Readings(embeddings, scores, traits[0] if traits else scores[:, :0])
