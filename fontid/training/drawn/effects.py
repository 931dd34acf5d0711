"""What designers do to letters: outlines, shadows and fills. Images are contrast, as in `damage`."""

import torch
from torch import Tensor

from fontid.training.data import optics
from fontid.training.data.sample_rng import SampleRng

_OUTLINED, _HOLLOW = 0.3, 0.2
_DEEPEST_EXTRUSION = 4


def add_effects(rng: SampleRng, images: Tensor, coverage: Tensor, texture: Tensor) -> Tensor:
    soft = optics.blur(coverage, 3)
    swollen = torch.where(rng.chance(0.6), soft * 4, optics.blur(coverage, 5) * 6).clamp(max=1)
    shrunk = ((soft - rng.uniform(0.6, 0.85)) * 7).clamp(0, 1)

    behind = torch.lerp(images, rng.uniform(-1, 0.8), _shadow(rng, coverage, soft) * (1 - coverage))
    filled = behind + _fill(rng, soft, texture) * coverage
    roll = rng.uniform()
    outlined = torch.lerp(filled, rng.uniform(-1.2, 0.6), (swollen - coverage).clamp(min=0))
    # The stroke of hollow letters lies across their edge, or outside it.
    stroke = (swollen - torch.where(rng.chance(0.5), shrunk, coverage)).clamp(min=0)
    hollow = torch.lerp(images * (1 - coverage), torch.ones_like(images), stroke)
    return torch.where(roll < _OUTLINED, outlined, torch.where(roll < _OUTLINED + _HOLLOW, hollow, filled))


def _shadow(rng: SampleRng, coverage: Tensor, soft: Tensor) -> Tensor:
    """An extrusion, a drop shadow, a glow or nothing."""
    leftwards, depth = rng.chance(0.25), rng.uniform(1.5, _DEEPEST_EXTRUSION + 1)

    def moved(image: Tensor, step: int) -> Tensor:
        down = image.roll(step, 2)
        return torch.where(leftwards, down.roll(-step, 3), down.roll(step, 3))

    layers = [moved(coverage, step) * (depth > step) for step in range(1, _DEEPEST_EXTRUSION + 1)]
    glow = (optics.blur(optics.blur(coverage, 5), 5) * 2.5).clamp(max=1)
    roll = rng.uniform()
    shadow = torch.where(
        roll < 0.25, torch.stack(layers).amax(0), torch.where(roll < 0.5, moved(soft, 2), glow)
    )
    return shadow * (roll < 0.65)


def _fill(rng: SampleRng, soft: Tensor, texture: Tensor) -> Tensor:
    """What a gradient, a picture, a bevel or nothing adds to the ink."""
    down = torch.linspace(-1, 1, soft.shape[2], device=soft.device).view(-1, 1)
    bevel = soft.roll((1, 1), (2, 3)) - soft.roll((-1, -1), (2, 3))
    roll = rng.uniform()
    fill = torch.where(roll < 0.25, down.expand_as(soft), torch.where(roll < 0.4, texture.flip(2) / 2, bevel))
    return fill * rng.uniform(-0.6, 0.6) * (roll < 0.55)
