"""The paper's recipe and the fast one: every choice that makes a run what it is."""

from dataclasses import dataclass, replace

import torch
from torch import nn

from fontid.model.manifest import Architecture
from fontid.training.hardware import Hardware
from fontid.training.henet import HEBlock, HENet
from fontid.training.muon import Muon
from fontid.training.settings import BACKBONES, Settings
from fontid.training.source import Source

_WARM_UP = 0.02
_DECAY_FROM = 0.25
# Class maps cost a processor as much as a slim backbone does, so there the block joins for the last part.
_LATE_HIDING = 0.9
# About what one core gets through with the narrow network.
_PIXELS_PER_MINUTE = 128e6
# The smallest networks serve short runs, which end before they overfit.
_SHORT_RUN_AUGMENTATION = {"tiny": 0.0, "narrow": 0.7}


@dataclass(frozen=True)
class Recipe:
    """Settings with nothing left open. Exactly one of `epochs` and `minutes` is set."""

    recipe: str
    backbone: str
    beta: float
    epochs: int | None
    minutes: float | None
    start_from: str | None
    seed: int
    batch_size: int
    dropout: float
    hide_from: float

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"

    @property
    def augmentation(self) -> float:
        """From 0 to 1."""
        return 0.0 if self.is_paper else _SHORT_RUN_AUGMENTATION.get(self.backbone, 1.0)

    def architecture(self, source: Source) -> Architecture:
        chosen = BACKBONES[self.backbone]
        return replace(chosen, embedding=0 if self.is_paper else chosen.embedding, traits=source.has_traits)

    def hider(self) -> nn.Module | None:
        if self.dropout:
            return nn.Dropout(self.dropout)
        return HEBlock(self.beta) if self.beta != 1 else None

    def optimisers(self, network: HENet, source: Source, hardware: Hardware) -> list[torch.optim.Optimizer]:
        if self.is_paper:
            return [torch.optim.SGD(network.parameters(), lr=0.001, momentum=0.9, weight_decay=5e-4)]
        hidden = [p for part in (network.backbone, network.embed) for p in part.parameters() if p.ndim > 1]
        rest = [p for p in network.parameters() if not any(p is other for other in hidden)]
        # Small batches go with short runs, which gain from reacting quickly.
        quick = self.batch_size <= (128 if source.has_traits else 256)
        rate, momentum = (0.03, 0.85) if quick else (0.02, 0.93)
        rate *= 0.6 if self.start_from else 1.0
        # Stored images repeat, so they need more decay, and their head must learn from few of each font.
        decay, head_rate = (0.01, rate / 3) if source.has_traits else (self._image_decay(source), rate * 0.7)
        return [
            Muon(hidden, rate, momentum, decay, hardware.precision),
            torch.optim.AdamW(rest, head_rate, (0.9, 0.99), weight_decay=0.01, fused=True),
        ]

    def _image_decay(self, source: Source) -> float:
        if self.backbone in _SHORT_RUN_AUGMENTATION:
            return 0.08 + 0.15 * self.augmentation
        # In a long run the weights should remember about three epochs, however many steps those take.
        return min(0.23, 11.5 * self.batch_size / source.epoch_size)

    def rate(self, progress: float, epoch: float) -> float:
        """The factor on the learning rate."""
        if self.is_paper:
            return float(0.8 ** (epoch // 5))
        return min(0.02 + progress / _WARM_UP, 1.0, (1 - progress) / (1 - _DECAY_FROM))


def choose_recipe(settings: Settings, source: Source, hardware: Hardware) -> Recipe:
    paper, accelerated = settings.recipe == "paper", hardware.device.type != "cpu"
    epochs, minutes = settings.epochs, settings.minutes
    if epochs is None and minutes is None:
        if paper:
            epochs = 50
        else:
            minutes = float(max(1, min(round(source.epoch_size / (15_000 if accelerated else 3_000)), 120)))

    if paper:
        backbone, batch_size = "resnet18", 32
    elif accelerated:
        backbone = "fine" if source.spec.unit == "glyph" else "base"
        batch_size = (2048 if source.has_traits else 512) if source.epoch_size > 40_000 else 128
    elif not source.has_traits:
        pixels = source.epoch_size * source.spec.height * source.spec.width
        passes = epochs or (minutes or 0) * torch.get_num_threads() * _PIXELS_PER_MINUTE / pixels
        backbone = "tiny" if passes < 6 else "narrow" if passes < 25 else "medium"
        batch_size = 256 if source.epoch_size > 40_000 else 128 if source.epoch_size > 5_000 else 32
    else:
        backbone = "small" if (minutes or 0) > 45 or (epochs or 0) > 20 else "slim"
        batch_size = 128 if source.epoch_size > 10_000 else 32
    return Recipe(
        recipe=settings.recipe or "fast",
        backbone=settings.backbone or backbone,
        beta=0.5 if settings.beta is None else settings.beta,
        epochs=epochs,
        minutes=minutes,
        start_from=settings.start_from,
        seed=settings.seed or 0,
        batch_size=settings.batch_size or batch_size,
        dropout=settings.dropout or 0.0,
        hide_from=0.0
        if paper or accelerated or settings.beta is not None or settings.dropout
        else _LATE_HIDING,
    )
