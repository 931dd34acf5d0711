"""Per-sample random numbers, shaped to broadcast over batch × channel × height × width."""

import math
from collections.abc import Callable

import torch
from torch import Tensor


class SampleRng:
    def __init__(self, count: int, device: torch.device, repeats: int = 1) -> None:
        """Each `repeats` samples in a row get the same numbers, as the windows of one text would."""
        self.repeats = repeats
        self.count = count
        self.device = device

    def uniform(self, low: float = 0.0, high: float = 1.0) -> Tensor:
        return low + (high - low) * self._draw(torch.rand)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def normal(self, deviation: float | Tensor) -> Tensor:
        return deviation * self._draw(torch.randn)

    def chance(self, probability: float | Tensor) -> Tensor:
        return self.uniform() < probability

    def _draw(self, distribution: Callable[..., Tensor]) -> Tensor:
        numbers = distribution(self.count // self.repeats, 1, 1, 1, device=self.device)
        return numbers.repeat_interleave(self.repeats, 0) if self.repeats > 1 else numbers

    def sometimes(
        self, probability: float | Tensor, effect: Callable[..., Tensor], images: Tensor, *others: Tensor
    ) -> Tensor:
        """Replace some of `images`, perhaps in place, with `effect(rng, images, *others)`."""
        chosen = self.chance(probability)
        if self.device.type != "cpu":
            # An accelerator would wait longer for the count of the chosen than it takes to do them all.
            return torch.where(chosen, effect(self, images, *others), images)
        rows = chosen.flatten().nonzero().flatten()
        if len(rows):
            parts = (tensor.index_select(0, rows) for tensor in (images, *others))
            images.index_copy_(0, rows, effect(SampleRng(len(rows), self.device, self.repeats), *parts))
        return images
