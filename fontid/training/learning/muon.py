"""Muon (Jordan et al. 2024): momentum whose update is made nearly orthogonal. This one takes convolutions."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Launches set a GPU's pace, so each operation takes all parameters, or all of one shape, at once."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float,
        momentum: float,
        weight_decay: float,
        precision: torch.dtype,
    ) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})
        self._precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        parameters, momentum = group["params"], group["momentum"]
        for parameter in parameters:
            if not self.state[parameter]:
                self.state[parameter]["velocity"] = torch.zeros_like(parameter)
        updates = [parameter.grad for parameter in parameters]
        velocities = [self.state[parameter]["velocity"] for parameter in parameters]
        torch._foreach_lerp_(velocities, updates, 1 - momentum)
        torch._foreach_lerp_(updates, velocities, momentum)

        by_shape = defaultdict(list)
        for update in updates:
            by_shape[update.shape].append(update)
        for shape, alike in by_shape.items():
            matrices = torch.stack(alike).flatten(2).to(self._precision)
            size = max(1, matrices.shape[1] / matrices.shape[2]) ** 0.5
            torch._foreach_copy_(alike, (_orthogonalise(matrices) * size).reshape(-1, *shape).unbind())
        torch._foreach_mul_(parameters, 1 - group["lr"] * group["weight_decay"])
        torch._foreach_sub_(parameters, updates, alpha=group["lr"])


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps, with the published coefficients."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    # The steps diverge above 1, and rounding to bfloat16 can take a lone singular value there.
    matrices = matrices / (1.02 * matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices
