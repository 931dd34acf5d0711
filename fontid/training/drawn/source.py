"""A folder of fonts as an endless supply of labelled windows."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from fontid.arrays import Floats
from fontid.cores import core_count
from fontid.model.manifest import Manifest
from fontid.model.network import Network
from fontid.model.references import References
from fontid.training.drawn.calibrate import calibrate
from fontid.training.drawn.corpus import read_corpus
from fontid.training.drawn.maker import WINDOW, WindowMaker
from fontid.training.drawn.popularity import with_copies_lowered
from fontid.training.drawn.portraits import add_pictures, embed_references
from fontid.training.source import NO_LABEL, Batch, Feed, Source

_WINDOWS_PER_CLASS_AND_EPOCH = 1000
_VALIDATION_SEED, _TEST_SEED, _EXPORT_SEED = 2**40, 2**41, 2**42
# A processor sees few windows, and at first learns faster from clean ones, which are also quicker to draw.
_GENTLE_SHARES = ((550_000, 750_000), (0.7, 0.3))
_HELD_OUT_BATCH = 128


class DrawnSource(Source):
    spec = WINDOW
    has_traits = True

    def __init__(self, folder: Path) -> None:
        self._corpus = corpus = read_corpus(folder)
        self._maker = WindowMaker(
            corpus.subjects + corpus.icons + corpus.other_scripts, corpus.labels, corpus.shares
        )
        self._validation: list[Batch] = []
        self.classes = corpus.classes
        self.epoch_size = _WINDOWS_PER_CLASS_AND_EPOCH * len(self.classes)

    @property
    def log_shares(self) -> Floats:
        return np.log(np.bincount(self._corpus.labels, self._corpus.shares)).astype(np.float32)

    def batches(self, feed: Feed) -> Iterator[Batch]:
        maker = self._maker.to(feed.device)
        draw = torch.compile(maker) if feed.compile else maker
        eased = feed.from_scratch and feed.device.type == "cpu"
        for step in itertools.count(feed.first_step):
            gentle = (
                round(feed.batch_size * np.interp(step * feed.batch_size, *_GENTLE_SHARES)) if eased else 0
            )
            batch = draw(feed.batch_size - gentle)
            yield Batch(*map(torch.cat, zip(batch, draw(gentle, gently=True)))) if gentle else batch

    def validation(self, device: torch.device) -> Iterator[Batch]:
        self._validation = self._validation or list(self._held_out(_VALIDATION_SEED, device, 2))
        return iter(self._validation)

    def tests(self) -> dict[str, Iterator[Batch]]:
        return {"drawn": self._held_out(_TEST_SEED, torch.device("cpu"), 4)}

    def describe(self) -> dict[str, Any]:
        corpus = self._corpus
        return {
            "kind": "fonts",
            "faces": len(corpus.subjects),
            "icons": len(corpus.icons),
            "other_scripts": len(corpus.other_scripts),
        }

    def finish(
        self, folder: Path, manifest: Manifest, centres: Floats, inherited: References | None
    ) -> Manifest:
        add_pictures(folder, self._corpus)
        if not manifest.naming.architecture.embedding:
            return manifest
        torch.manual_seed(_EXPORT_SEED)
        network, maker = Network(folder, manifest, threads=core_count()), self._maker.cpu()
        rows = inherited[:2] if inherited else embed_references(network, self._corpus, maker)
        references = References(*rows, centres)
        references.write(folder)
        calibration = calibrate(network, references, self._corpus, maker)
        classes = with_copies_lowered(self.classes, centres) if manifest.ranks_unseen else self.classes
        return replace(manifest, classes=classes, calibration=calibration)

    def _held_out(self, seed: int, device: torch.device, per_class: int) -> Iterator[Batch]:
        maker = self._maker.to(device)
        size = _HELD_OUT_BATCH * (16 if device.type == "cuda" else 1)
        for number in range(2 + per_class * len(self.classes) // size):
            torch.manual_seed(seed + number)
            images, labels, _ = maker(size)
            yield Batch(images[labels != NO_LABEL], labels[labels != NO_LABEL])
