"""The loss that training lowers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fontid.model.manifest import (
    CONTENT_COLUMNS,
    FRAMING_COLUMNS,
    ITALIC_COLUMN,
    WEIGHT_COLUMNS,
    WEIGHTS,
    FontClass,
)
from fontid.training.henet import HENet
from fontid.training.source import NO_LABEL, Batch

_TRAITS_SHARE = 0.5


class Objective(nn.Module):
    log_priors: Tensor
    weights: Tensor
    absent_weights: Tensor

    def __init__(
        self, network: HENet, hider: nn.Module | None, classes: tuple[FontClass, ...], smoothing: float
    ) -> None:
        super().__init__()
        self.network = network
        self.hider = hider
        self.smoothing = smoothing
        self.register_buffer("log_priors", torch.tensor([entry.log_prior for entry in classes]))
        self.register_buffer("weights", torch.tensor(WEIGHTS))
        absent = [[weight not in dict(entry.styles) for weight in WEIGHTS] for entry in classes]
        self.register_buffer("absent_weights", torch.tensor(absent) * -1e4)

    def forward(self, batch: Batch, hiding: bool) -> Tensor:
        _, scores, traits = self.network(batch.images, self.hider if hiding else None)
        # With the prior added here, the scores hold evidence alone, and many windows can be pooled.
        losses = functional.cross_entropy(
            scores.float() + self.log_priors,
            batch.labels,
            ignore_index=NO_LABEL,
            reduction="none",
            label_smoothing=self.smoothing,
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
