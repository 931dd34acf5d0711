"""The paper's recipe and the fast one: every choice that makes a run what it is."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from fontid.model.manifest import Architecture
from fontid.training.data.source import Source
from fontid.training.learning.hardware import Hardware
from fontid.training.learning.muon import Muon
from fontid.training.learning.pace import measured_pace
from fontid.training.network.henet import HEBlock, HENet
from fontid.training.network.stored import StoredNetwork
from fontid.training.settings import BACKBONES, Settings

_WARM_UP = 0.02
_DECAY_FROM = 0.25
# Class maps cost a processor half as much as the backbone does, so there the block joins for the last part.
_LATE_HIDING = 0.9
_USUAL_EPOCHS = 50
# Stored images repeat, so the weights must forget: within their size's memory, or this share of a longer run.
_MEMORY_SHARE = 1 / 38
# Drawn windows never repeat and need the least; the most is reached by data sets of only a few batches.
_LEAST_DECAY, _MOST_DECAY = 0.01, 0.35
# By epochs, of which a network smaller than `narrow` needs more before it overfits.
_AUGMENTATION = ((5, 11, 25), (0.0, 0.7, 1.0))
# Drawn windows come in thousands of classes, which need sharp scores; a few dozen stored images learn
# faster from soft ones.
_DRAWN_SCALE, _STORED_SCALE = 30.0, 16.0
# Training goes on from good weights more gently than it starts from random ones.
_FURTHER_RATE = 0.6


class _Size(NamedTuple):
    backbone: str
    # The epochs that it needs to beat the size below it.
    epochs: float
    # How many times `measured_pace` it trains at, with the time for its samples and its optimiser.
    speed: float
    # In epochs.
    memory: float = 1.3


_TINY, _NARROW = _Size("tiny", epochs=0, speed=2.9), _Size("narrow", epochs=12, speed=0.9)
_BASE = _Size("base", epochs=25, speed=0.058)
_GLYPH_SIZES = (
    _TINY,
    _Size("compact", epochs=8, speed=1.55, memory=0.8),
    _NARROW,
    _Size("wide", epochs=25, speed=0.16),
)
_WORD_SIZES = (_TINY, _NARROW._replace(epochs=8), _BASE)
_FONT_SIZES = (_TINY._replace(speed=0.58), _Size("small", epochs=0.2, speed=0.29), _BASE._replace(epochs=12))


@dataclass(frozen=True)
class Recipe:
    """Settings with nothing left open. Exactly one of `epochs` and `minutes` is set."""

    recipe: str
    architecture: Architecture
    beta: float
    epochs: int | None
    minutes: float | None
    start_from: str | None
    teacher: str | None
    seed: int
    batch_size: int
    dropout: float
    hide_from: float
    learning_rate: float
    momentum: float
    weight_decay: float
    # From 0 to 1.
    augmentation: float

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"

    @property
    def backbone(self) -> str:
        return self.architecture.name

    def hider(self) -> nn.Module | None:
        if self.dropout:
            return nn.Dropout(self.dropout)
        return HEBlock(self.beta) if self.beta != 1 else None

    def optimisers(self, network: HENet, hardware: Hardware) -> list[torch.optim.Optimizer]:
        rate, momentum, decay = self.learning_rate, self.momentum, self.weight_decay
        if self.is_paper:
            return [torch.optim.SGD(network.parameters(), rate, momentum, weight_decay=decay)]
        hidden = [p for part in (network.backbone, network.embed) for p in part.parameters() if p.ndim > 1]
        rest = [p for p in network.parameters() if not any(p is other for other in hidden)]
        # With stored images, the head must learn from few of each font.
        head_rate = rate / 3 if self.architecture.traits else rate * 0.7
        return [
            Muon(hidden, rate, momentum, decay, hardware.precision),
            torch.optim.AdamW(rest, head_rate, (0.9, 0.99), weight_decay=0.01, fused=True),
        ]

    def rate(self, progress: float, epoch: float) -> float:
        """The factor on the learning rate."""
        if self.is_paper:
            return float(0.8 ** (epoch // 5))
        return min(0.02 + progress / _WARM_UP, 1.0, (1 - progress) / (1 - _DECAY_FROM))


def choose_recipe(
    settings: Settings, source: Source, hardware: Hardware, parent: StoredNetwork | None = None
) -> Recipe:
    """`parent` is the network of the model that the run starts from."""
    stored = parent.spec.architecture if parent else None
    paper = not stored.embedding if stored else settings.recipe == "paper"
    accelerated = hardware.device.type != "cpu"
    if settings.epochs is None and settings.minutes is None:
        if paper or (accelerated and source.spec.unit == "glyph"):
            settings = replace(settings, epochs=_USUAL_EPOCHS)
        else:
            minutes = round(source.epoch_size / (15_000 if accelerated else 3_000))
            settings = replace(settings, minutes=float(max(1, min(minutes, 120))))

    size, epochs = _size(replace(settings, backbone=stored.name) if stored else settings, source, hardware)
    chosen = stored or BACKBONES[settings.backbone or ("resnet18" if paper else size.backbone)]
    scale = _DRAWN_SCALE if source.has_traits else _STORED_SCALE
    architecture = replace(
        chosen,
        embedding=0 if paper else chosen.embedding,
        traits=source.has_traits,
        scale=1.0 if paper else chosen.scale if stored and stored.traits == source.has_traits else scale,
    )
    batch_size = settings.batch_size or (32 if paper else _batch_size(source, epochs, accelerated))
    # Small batches go with short runs, which gain from reacting quickly.
    rate, momentum = (0.03, 0.85) if batch_size <= (128 if source.has_traits else 256) else (0.02, 0.93)
    memory = max(size.memory, _MEMORY_SHARE * epochs) * source.epoch_size / batch_size
    decay = _LEAST_DECAY if source.has_traits else min(max(1 / (rate * memory), _LEAST_DECAY), _MOST_DECAY)
    hides_throughout = paper or accelerated or settings.beta is not None or settings.dropout
    return Recipe(
        recipe="paper" if paper else "fast",
        architecture=architecture,
        beta=0.5 if settings.beta is None else settings.beta,
        epochs=settings.epochs,
        minutes=settings.minutes,
        start_from=settings.start_from,
        teacher=settings.teacher,
        seed=settings.seed or 0,
        batch_size=batch_size,
        dropout=settings.dropout or 0.0,
        hide_from=0.0 if hides_throughout else _LATE_HIDING,
        learning_rate=0.001 if paper else rate * (_further_rate(parent, source, epochs) if parent else 1.0),
        momentum=0.9 if paper else momentum,
        weight_decay=5e-4 if paper else decay,
        augmentation=0.0 if paper else float(np.interp(epochs / max(size.speed, 1), *_AUGMENTATION)),
    )


def _further_rate(parent: StoredNetwork, source: Source, epochs: float) -> float:
    """A run far shorter than its parent's cannot repair what large steps break. New fonts need them."""
    new_share = 1 - sum(parent.knows(source)) / len(source.classes)
    length = epochs * source.epoch_size / max(parent.samples, 1)
    return _FURTHER_RATE * min(max(math.sqrt(length), new_share), 1.0)


def _size(settings: Settings, source: Source, hardware: Hardware) -> tuple[_Size, float]:
    """Return the largest backbone that the run is long enough for, and about how many epochs it gets."""
    sizes = _FONT_SIZES if source.has_traits else _GLYPH_SIZES if source.spec.unit == "glyph" else _WORD_SIZES
    images = settings.minutes * measured_pace(hardware) if settings.minutes else 0
    work = source.epoch_size * source.spec.height * source.spec.width / 64**2

    def epochs(size: _Size) -> float:
        return settings.epochs or images * size.speed / work

    # A GPU waits for its launches, so there a smaller network is no quicker.
    fitting = [size for size in sizes if epochs(size) >= size.epochs or hardware.device.type != "cpu"]
    size = next((size for size in sizes if size.backbone == settings.backbone), fitting[-1])
    return size, epochs(size)


def _batch_size(source: Source, epochs: float, accelerated: bool) -> int:
    large = source.epoch_size > 40_000
    if source.has_traits:
        return 2048 if accelerated and large else 128 if accelerated or source.epoch_size > 10_000 else 32
    if large:
        return 512 if accelerated or epochs >= _USUAL_EPOCHS else 256
    return 128 if accelerated or source.epoch_size > 5_000 else 32
