"""Batches of labelled images, loaded beside the training process."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from fontid.arrays import Integers
from fontid.cores import core_count
from fontid.training.images.augment import augment
from fontid.training.images.dataset import ImageSet, Part
from fontid.training.images.folder import Decoded
from fontid.training.source import Batch, Feed, Source

_HELD_OUT_BATCH = 256


class _Batches(Dataset[Batch]):
    def __init__(self, part: Part) -> None:
        self._part = part

    def __getitem__(self, rows: Integers) -> Batch:
        images = np.stack([self._part.store[index] for index in self._part.indices[rows].tolist()])
        return Batch(torch.from_numpy(images[..., None]), torch.from_numpy(self._part.labels[rows]))


class ImageSource(Source):
    def __init__(self, images: ImageSet) -> None:
        self._images = images
        self.spec, self.classes = images.spec, images.classes
        self.epoch_size = len(images.train.indices)

    def batches(self, feed: Feed) -> Iterator[Batch]:
        accelerated = feed.device.type != "cpu"
        # Decoded images only need copying; packed ones need every core that the GPU leaves idle.
        useful = 2 if isinstance(self._images.train.store, Decoded) else 16
        loader: Iterable[Batch] = DataLoader(
            _Batches(self._images.train),
            batch_size=None,
            sampler=self._shuffled(feed),
            num_workers=min(useful, max(core_count() // feed.world_size - 1, 1)) if accelerated else 0,
            pin_memory=feed.device.type == "cuda",
            # Its own generator, or starting the loader would shift the first step's random numbers.
            generator=torch.Generator(),
        )
        for batch in loader:
            images, labels, _ = batch.to(feed.device)
            yield Batch(augment(images, feed.augmentation) if feed.augmentation else images, labels)

    def validation(self, device: torch.device) -> Iterator[Batch]:
        return (batch.to(device) for batch in _in_order(self._images.validation))

    def tests(self) -> dict[str, Iterator[Batch]]:
        return {name: _in_order(part) for name, part in self._images.tests.items()}

    def describe(self) -> dict[str, Any]:
        return self._images.description

    def _shuffled(self, feed: Feed) -> Iterator[Integers]:
        """Yield this process's rows of each step. Epochs run on into each other, so all batches are full."""
        stride = feed.batch_size * feed.world_size
        first_epoch, skipped = divmod(feed.first_step * stride, self.epoch_size)
        pending = np.zeros(0, np.int64)
        for epoch in itertools.count(first_epoch):
            order = np.random.default_rng([feed.seed, epoch]).permutation(self.epoch_size)
            pending, skipped = np.concatenate([pending, order[skipped:]]), 0
            while len(pending) >= stride:
                yield pending[feed.rank : stride : feed.world_size]
                pending = pending[stride:]


def _in_order(part: Part) -> Iterator[Batch]:
    batches, rows = _Batches(part), np.arange(len(part.indices))
    return (batches[rows[start : start + _HELD_OUT_BATCH]] for start in range(0, len(rows), _HELD_OUT_BATCH))
