"""From clean ink coverage to what a screen, a scanner or a camera delivers.

Images here are contrast, about 0 for the ground and 1 for the ink, since that is all that identification
keeps of a line's colours.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from fontid.training.data import optics
from fontid.training.data.sample_rng import Dice
from fontid.training.drawn.effects import add_effects
from fontid.training.drawn.layout import SUPERSAMPLING

# Smaller letters have no room for an outline or a shadow.
_EFFECT_RESOLUTION = 0.6


class Medium(NamedTuple):
    """Masks over the batch, exactly one of which holds for each sample."""

    screen: Tensor
    paper: Tensor
    photo: Tensor

    @classmethod
    def draw(cls, dice: Dice, mostly_photos: Tensor) -> "Medium":
        roll = dice.uniform() ** torch.where(mostly_photos, 0.25, 1.0)
        return cls(roll < 0.32, (roll >= 0.32) & (roll < 0.64), roll >= 0.64)

    def pick(self, screen: Tensor | float, paper: Tensor | float, photo: Tensor | float) -> Tensor:
        return self.screen * screen + self.paper * paper + self.photo * photo


def damage(ink: Tensor, medium: Medium, grounds: Tensor, no_text: Tensor, dice: Dice) -> Tensor:
    size = (ink.shape[2] // SUPERSAMPLING, ink.shape[3] // SUPERSAMPLING)
    resolution = medium.pick(
        dice.log_uniform(0.26, 2.0), dice.log_uniform(0.23, 1.2), dice.log_uniform(0.4, 2.5)
    )
    softness = medium.pick(
        dice.chance(0.2) * dice.uniform(0, 0.6), dice.uniform(0.2, 1.0), dice.uniform(0, 1.0)
    )
    # Blur that is fine beside large letters is lost when they are reduced, and tiny letters bear little.
    softness = softness / resolution.clamp(min=1) * (resolution * 2.5).clamp(max=1)
    resolution = resolution.clamp(max=1)
    shake = dice.normal(0.2).exp()
    # Some rasterisers address each colour's third of a pixel, which smears letters sideways.
    smear = 0.45 * (medium.screen & (resolution < 0.9) & dice.chance(0.3))

    ink = dice.sometimes(medium.pick(0.12, 0.4, 0.08), _spread, ink)
    coverage = optics.reduce(ink, size, resolution, (softness * shake, torch.hypot(softness / shake, smear)))
    gamma = dice.normal(medium.pick(0.28, 0.2, 0.12)).exp()
    texture = _texture(grounds, coverage, resolution * (1 + no_text * dice.uniform(0, 30)), dice)
    images = _paint((coverage.clamp(1e-5, 1).log() * gamma).exp(), medium, resolution, texture, dice)
    decorated = medium.pick(0.14, 0.03, 0.22) * (resolution > _EFFECT_RESOLUTION)
    images = dice.sometimes(decorated, add_effects, images, coverage, texture)
    images = dice.sometimes(no_text * 0.5, _shapes, images, texture)
    images = dice.sometimes(medium.pick(0.02, 0.35, 0.25), _shade, images)
    images = images + torch.randn_like(images) * medium.pick(0.0, 0.11, 0.1) * dice.uniform() ** 2
    images = dice.sometimes(medium.pick(0.15, 0.4, 0.2), _sharpen, images)
    images = dice.sometimes(medium.pick(0.03, 0.0, 0.3) * (resolution > 0.6), _bleed_colour, images)
    images = dice.sometimes(medium.pick(0.04, 0.22, 0.0), _threshold, images, coverage, resolution)
    images = dice.sometimes(medium.pick(0.2, 0.65, 0.8), _compress, images)
    return optics.enlarge(images, resolution)


def damage_gently(ink: Tensor, dice: Dice) -> Tensor:
    """Only a loss of resolution, and some noise."""
    size = (ink.shape[2] // SUPERSAMPLING, ink.shape[3] // SUPERSAMPLING)
    resolution = dice.log_uniform(0.33, 1.8).clamp(max=1)
    softness = dice.uniform(0, 0.4)
    coverage = optics.enlarge(optics.reduce(ink, size, resolution, (softness, softness)), resolution)
    return coverage + torch.randn_like(coverage) * 0.1 * dice.uniform() ** 2


def _spread(dice: Dice, ink: Tensor) -> Tensor:
    """Ink that runs or starves, stem darkening, and the faked bold of programs that lack the real one."""
    level = torch.where(dice.chance(0.8), dice.uniform(0.12, 0.5), dice.uniform(0.5, 0.62))
    spread = ((optics.blur(ink, 5) - level) * 4 + 0.5).clamp(0, 1)
    # Swelling must not wash out hairlines, and starving only weakens them.
    return torch.maximum(spread, ink * torch.where(level < 0.5, 1.0, 0.5))


def _texture(grounds: Tensor, like: Tensor, resolution: Tensor, dice: Dice) -> Tensor:
    count, _, height, width = like.shape
    y = torch.arange(height, device=like.device).view(-1, 1)
    x = torch.arange(width, device=like.device)
    zoom = dice.log_uniform(0.2, 1.5) / resolution.sqrt() * 2 / grounds.shape[-1]
    angle = dice.uniform(0, 6.3) * dice.chance(0.7)
    across, down = zoom * angle.cos(), zoom * angle.sin()
    u = (dice.uniform(-0.9, 0.9) + x * across) - y * down
    v = (dice.uniform(-0.9, 0.9) + x * down) + y * across
    grid = torch.stack([u, v]).view(2, 1, count * height, width).permute(1, 2, 3, 0)
    return optics.sample(grounds[None, None], grid).view(like.shape)


def _paint(coverage: Tensor, medium: Medium, resolution: Tensor, texture: Tensor, dice: Dice) -> Tensor:
    strength = medium.pick(dice.chance(0.06) * 0.1, 0.07, 0.5) * dice.uniform() ** 1.5
    # What is left of a picture once its colours are told from the ink's is plain, with some patches.
    floor = torch.where(dice.chance(0.35), dice.uniform(0, 1), -9)
    ground = (torch.maximum(texture, floor) - floor.clamp(min=0)) * strength

    # Highlighted code changes colour along the line; worn or lit ink changes everywhere.
    along = torch.arange(coverage.shape[3], device=coverage.device) / resolution
    recoloured = (along > dice.uniform(20, 110)) & dice.chance(medium.pick(0.12, 0.0, 0.02))
    wear = dice.chance(medium.pick(0.02, 0.4, 0.25)) * dice.uniform(0, 0.15)
    return torch.lerp(ground, (1 + recoloured * dice.uniform(-0.6, 0.3)) + texture.flip(3) * wear, coverage)


def _shapes(dice: Dice, _: Tensor, texture: Tensor) -> Tensor:
    """Solid shapes on a plain ground, which a detector takes for letters."""
    return ((texture - texture.mean((2, 3), keepdim=True) - dice.uniform(0, 0.5)) * 8).clamp(0, 1)


def _shade(dice: Dice, images: Tensor) -> Tensor:
    """Uneven light, or the edge of a shadow."""
    y = torch.arange(images.shape[2], device=images.device).view(-1, 1)
    x = torch.arange(images.shape[3], device=images.device)
    edge = torch.sigmoid((x - dice.uniform(0, 100) + y * dice.normal(1.5)) / dice.log_uniform(1.5, 60))
    shadow = torch.where(dice.chance(0.7), dice.uniform(1, 1.8), dice.uniform(-1, 0))
    return torch.lerp(images, shadow, edge * dice.uniform(0, 0.5))


def _sharpen(dice: Dice, images: Tensor) -> Tensor:
    return images + dice.uniform(-0.3, 1.3) * (images - optics.blur(images, 3))


def _bleed_colour(dice: Dice, images: Tensor) -> Tensor:
    """JPEG and video keep colour at half the resolution of brightness."""
    coarse = _compress(dice, functional.avg_pool2d(images, 2))
    return torch.lerp(images, functional.interpolate(coarse, scale_factor=2, mode="bilinear"), dice.uniform())


def _compress(dice: Dice, images: Tensor) -> Tensor:
    return optics.compress(images, dice.log_uniform(0.18, 2.2))


def _threshold(dice: Dice, _: Tensor, coverage: Tensor, resolution: Tensor) -> Tensor:
    """A bitonal scan, with ragged edges and specks."""
    noisy = coverage + torch.randn_like(coverage) * dice.uniform() ** 2 * 0.13
    # Scanners adapt to faint print, which would otherwise vanish.
    peak = coverage.amax((2, 3), keepdim=True).clamp(min=0.3)
    level = (0.58 - dice.uniform() * 0.45 * (resolution + 0.25).clamp(max=1)) * peak
    specks = torch.rand_like(coverage) < dice.chance(0.2) * 0.003
    return ((noisy > level) | specks).float()
