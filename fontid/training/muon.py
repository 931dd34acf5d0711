"""Muon (Jordan et al. 2024): momentum whose update is made nearly orthogonal. This one takes convolutions."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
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
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for parameter in group["params"]:
                by_shape[parameter.shape].append(parameter)
            for parameters in by_shape.values():
                self._step_alike(parameters, group)

    def _step_alike(self, parameters: list[Tensor], group: dict[str, Any]) -> None:
        gradients = torch.stack([parameter.grad for parameter in parameters if parameter.grad is not None])
        state = self.state[parameters[0]]
        if "velocity" not in state:
            state["velocity"] = torch.zeros_like(gradients)
        velocity = state["velocity"].lerp_(gradients, 1 - group["momentum"])
        matrices = gradients.lerp_(velocity, group["momentum"]).flatten(2).to(self._precision)
        size = group["lr"] * max(1, matrices.shape[1] / matrices.shape[2]) ** 0.5
        for parameter, update in zip(parameters, _orthogonalise(matrices)):
            parameter.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                update.reshape(parameter.shape), alpha=size
            )


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps, with the published coefficients."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices
