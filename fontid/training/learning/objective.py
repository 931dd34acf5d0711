"""The loss that training lowers."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from fontid.model.traits import CONTENT_COLUMNS, FRAMING_COLUMNS, ITALIC_COLUMN, WEIGHT_COLUMNS, WEIGHTS
from fontid.training.data.source import NO_LABEL, Batch, Source
from fontid.training.network.henet import HENet

_TRAITS_SHARE = 0.5
# The part of the loss that comes from a teacher's probabilities instead of the label.
_TEACHER_SHARE = 0.6
_NEVER = -1e4


class Teacher(NamedTuple):
    network: HENet
    # For each class, whether the teacher has learned it.
    knows: list[bool]


class Objective(nn.Module):
    log_shares: Tensor
    weights: Tensor
    absent_weights: Tensor
    untaught: Tensor

    def __init__(
        self,
        network: HENet,
        hider: nn.Module | None,
        source: Source,
        smoothing: float,
        teacher: Teacher | None,
    ) -> None:
        super().__init__()
        self.network = network
        self.hider = hider
        self.smoothing = smoothing
        self.teacher = teacher.network.eval().requires_grad_(False) if teacher else None
        self.register_buffer("untaught", ~torch.tensor(teacher.knows if teacher else [False]))
        self.register_buffer("log_shares", torch.from_numpy(source.log_shares))
        self.register_buffer("weights", torch.tensor(WEIGHTS))
        absent = [[weight not in dict(entry.styles) for weight in WEIGHTS] for entry in source.classes]
        self.register_buffer("absent_weights", torch.tensor(absent) * _NEVER)

    def forward(self, batch: Batch, hiding: bool) -> Tensor:
        _, scores, traits = self.network(batch.images, self.hider if hiding else None)
        # With the shares added here, the scores hold evidence alone, and many windows can be pooled.
        logits = scores.float() + self.log_shares
        losses = functional.cross_entropy(
            logits, batch.labels, ignore_index=NO_LABEL, reduction="none", label_smoothing=self.smoothing
        )
        if self.teacher is not None:
            taught = self.teacher(batch.images).scores.float() + self.log_shares + self.untaught * _NEVER
            share = _TEACHER_SHARE * ((batch.labels != NO_LABEL) & ~self.untaught[batch.labels])
            losses = torch.lerp(
                losses, functional.cross_entropy(logits, taught.softmax(1), reduction="none"), share
            )
        if batch.traits is not None:
            losses = losses + _TRAITS_SHARE * self._trait_losses(traits, batch.traits, batch.labels)
        return losses.mean()

    def _trait_losses(self, traits: Tensor, truth: Tensor, labels: Tensor) -> Tensor:
        weights, italics, content = truth[:, :3].unbind(1)
        # Only a family's own weights compete, or black display faces would teach that black means 400.
        absent = self.absent_weights[labels.clamp(min=0)]
        # Families disagree about what 600 looks like, so neighbouring weights are nearly right.
        nearby = (absent - ((self.weights - weights[:, None]) / 70) ** 2).softmax(1)
        style = functional.cross_entropy(traits[:, WEIGHT_COLUMNS] + absent, nearby, reduction="none")
        style = style + functional.binary_cross_entropy_with_logits(
            traits[:, ITALIC_COLUMN], italics, reduction="none"
        )
        framing = functional.smooth_l1_loss(
            traits[:, FRAMING_COLUMNS], truth[:, 3:], reduction="none", beta=0.3
        )
        kind = functional.cross_entropy(traits[:, CONTENT_COLUMNS], content.long(), reduction="none")
        return (style + framing.sum(1) / 2) * (labels != NO_LABEL) + kind
