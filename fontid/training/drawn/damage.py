"""From clean ink coverage to what a screen, a scanner or a camera delivers."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from fontid.training.dice import Dice
from fontid.training.drawn import optics
from fontid.training.drawn.layout import SUPERSAMPLING


class Medium(NamedTuple):
    """Masks over the batch, exactly one of which holds for each sample."""

    screen: Tensor
    paper: Tensor
    photo: Tensor

    @classmethod
    def draw(cls, dice: Dice, mostly_photos: Tensor) -> "Medium":
        roll = dice.uniform() ** torch.where(mostly_photos, 0.25, 1.0)
        return cls(roll < 0.36, (roll >= 0.36) & (roll < 0.68), roll >= 0.68)

    def pick(self, screen: Tensor | float, paper: Tensor | float, photo: Tensor | float) -> Tensor:
        return self.screen * screen + self.paper * paper + self.photo * photo


def damage(ink: Tensor, medium: Medium, grounds: Tensor, dice: Dice) -> Tensor:
    """Return RGB windows between 0 and 1."""
    size = (ink.shape[2] // SUPERSAMPLING, ink.shape[3] // SUPERSAMPLING)
    resolution = medium.pick(
        dice.log_uniform(0.26, 2.0), dice.log_uniform(0.23, 1.2), dice.log_uniform(0.36, 2.5)
    )
    softness = medium.pick(
        dice.chance(0.2) * dice.uniform(0, 0.6), dice.uniform(0.2, 1.0), dice.uniform(0, 1.0)
    )
    # Blur that is fine beside large letters is lost when they are reduced, and tiny letters bear little.
    softness = softness / resolution.clamp(min=1) * (resolution * 2.5).clamp(max=1)
    resolution = resolution.clamp(max=1)
    shake = dice.normal(0.2).exp()

    coverage = optics.reduce(
        _spread(ink, medium, dice), size, resolution, (softness * shake, softness / shake)
    )
    images, contrast = _paint(
        _rasterise(coverage, medium, resolution, dice), medium, resolution, grounds, dice
    )
    images = _expose(images, contrast, medium, dice)
    images = torch.where(
        dice.chance(medium.pick(0.04, 0.22, 0.0)), _threshold(coverage, resolution, dice), images
    )
    compressed = optics.compress(
        images.clamp(0, 1), dice.log_uniform(0.12, 1.1) * (contrast * 3).clamp(max=1)
    )
    images = torch.where(dice.chance(medium.pick(0.2, 0.65, 0.8)), compressed, images)
    return optics.enlarge(images.clamp(0, 1), resolution).clamp(0, 1)


def damage_gently(ink: Tensor, dice: Dice) -> Tensor:
    """Return RGB windows in two plain colours, with only a loss of resolution and some noise."""
    size = (ink.shape[2] // SUPERSAMPLING, ink.shape[3] // SUPERSAMPLING)
    parts = []
    for part in functional.avg_pool2d(ink, SUPERSAMPLING).chunk(6):
        resolution = min(float(torch.empty(()).uniform_(-1.1, 0.6).exp()), 1)
        small = functional.interpolate(part, scale_factor=resolution, mode="bilinear", antialias=True)
        parts.append(functional.interpolate(small, size, mode="bilinear"))
    coverage = torch.cat(parts)
    coverage = coverage + torch.randn_like(coverage) * 0.1 * dice.uniform() ** 2
    ground = dice.uniform(0, 1, 3)
    return torch.lerp(ground, (ground + dice.uniform(0.3, 0.7, 3)) % 1, coverage).clamp(0, 1)


def _blur(images: Tensor, size: int) -> Tensor:
    return functional.avg_pool2d(images, size, 1, size // 2, count_include_pad=False)


def _spread(ink: Tensor, medium: Medium, dice: Dice) -> Tensor:
    """Ink that runs or starves, stem darkening, and the faked bold of programs that lack the real one."""
    soft = _blur(ink, 5)
    level = torch.where(dice.chance(0.8), dice.uniform(0.12, 0.5), dice.uniform(0.5, 0.62))
    spread = ((soft - level) * 4 + 0.5).clamp(0, 1)
    # Swelling must not wash out hairlines, and starving only weakens them.
    spread = torch.maximum(spread, ink * torch.where(level < 0.5, 1.0, 0.5))
    return torch.where(dice.chance(medium.pick(0.12, 0.4, 0.08)), spread, ink)


def _rasterise(coverage: Tensor, medium: Medium, resolution: Tensor, dice: Dice) -> Tensor:
    """Rasterisers differ in gamma, and some address each colour's third of a pixel."""
    gamma = dice.normal(medium.pick(0.28, 0.2, 0.12)).exp()
    coverage = coverage.clamp(1e-5, 1) ** gamma
    left, right = coverage.roll(1, 3) - coverage, coverage.roll(-1, 3) - coverage
    fringes = torch.cat([left * 0.38 + right * 0.02, (left + right) * 0.12, left * 0.02 + right * 0.38], 1)
    return coverage + fringes * (medium.screen & (resolution < 0.9) & dice.chance(0.3))


def _paint(
    coverage: Tensor, medium: Medium, resolution: Tensor, grounds: Tensor, dice: Dice
) -> tuple[Tensor, Tensor]:
    """Return coloured ink on a ground, and the contrast between them."""
    neutral = dice.chance(medium.pick(0.55, 0.9, 0.1))
    light = dice.uniform(0.65, 1.1) + dice.normal(0.04, 3) * dice.chance(0.6)
    dark = dice.uniform(-0.05, 0.35) + dice.normal(0.05, 3) * dice.chance(0.6)
    negative = dice.chance(medium.pick(0.42, 0.06, 0.5))
    ground = torch.where(
        neutral, torch.where(negative, dark, light), dice.uniform(0.1, 0.9) + dice.normal(0.17, 3)
    )
    colour = torch.where(neutral, torch.where(negative, light, dark), dice.uniform(-0.15, 1.15, 3))
    ground, colour = ground.clamp(0, 1), colour.clamp(0, 1)
    colour = torch.where(_length(colour - ground) < 0.13, (ground + 0.5) % 1, colour)
    contrast = _length(colour - ground)

    texture = _texture(grounds, coverage, resolution, dice)
    strength = (
        medium.pick(dice.chance(0.06) * 0.1, 0.07, 0.7) * dice.uniform() ** 1.5 * contrast.clamp(max=0.45)
    )
    tint = dice.normal(0.45, 3) * texture[:, 1:2] + dice.normal(0.3, 3) * texture[:, 2:]
    images = ground + strength * (texture[:, :1] * (1 + dice.normal(0.25, 3)) + tint * dice.uniform(0, 1.3))

    grey = coverage[:, 1:2]
    outline = functional.max_pool2d(grey, 3, 1, 1)
    halo = torch.where(dice.chance(0.4), outline, _blur(grey, 3).roll((2, 2), (2, 3)) * dice.uniform(0.4, 1))
    decorated = dice.chance(medium.pick(0.03, 0.0, 0.12)) & (resolution > 0.6)
    images = torch.lerp(images, dice.uniform(0, 1, 3) * dice.uniform(), halo * decorated)

    # Highlighted code changes colour along the line; worn or lit ink changes everywhere.
    along = torch.arange(coverage.shape[3], device=coverage.device) / resolution
    recoloured = (along > dice.uniform(20, 110)) & dice.chance(medium.pick(0.12, 0.0, 0.02))
    colour = colour + recoloured * (
        dice.normal(0.3, 3) * contrast - (colour - ground) * dice.uniform(0, 0.45)
    )
    colour = colour + texture[:, 2:] * contrast * dice.chance(medium.pick(0.02, 0.4, 0.25)) * dice.uniform(
        0, 0.15
    )
    return torch.lerp(images.clamp(0, 1), colour.clamp(0, 1), coverage), contrast


def _length(colour: Tensor) -> Tensor:
    return colour.square().mean(1, keepdim=True).sqrt()


def _texture(grounds: Tensor, like: Tensor, resolution: Tensor, dice: Dice) -> Tensor:
    count, _, height, width = like.shape
    y = torch.arange(height, device=like.device).view(-1, 1)
    x = torch.arange(width, device=like.device)
    zoom = dice.log_uniform(0.2, 1.5) / resolution.sqrt() * 2 / grounds.shape[-1]
    angle = dice.uniform(0, 6.3) * dice.chance(0.7)
    u = dice.uniform(-0.9, 0.9) + zoom * (x * angle.cos() - y * angle.sin())
    v = dice.uniform(-0.9, 0.9) + zoom * (x * angle.sin() + y * angle.cos())
    grid = torch.stack([u, v], -1).view(1, count * height, width, 2)
    sampled = functional.grid_sample(grounds[None], grid, padding_mode="border", align_corners=False)
    return sampled.view(3, count, height, width).transpose(0, 1)


def _expose(images: Tensor, contrast: Tensor, medium: Medium, dice: Dice) -> Tensor:
    """Uneven light, the edge of a shadow, sensor noise and a phone's sharpening."""
    y = torch.arange(images.shape[2], device=images.device).view(-1, 1)
    x = torch.arange(images.shape[3], device=images.device)
    edge = torch.sigmoid((x - dice.uniform(0, 100) + y * dice.normal(1.5)) / dice.log_uniform(1.5, 60))
    images = images * (1 - edge * dice.chance(medium.pick(0.02, 0.35, 0.25)) * dice.uniform(0, 0.55))

    noise = torch.randn_like(images[:, :1]) + torch.randn_like(images) * dice.uniform(0, 0.7)
    images = images + noise * medium.pick(0.0, 0.11, 0.1) * dice.uniform() ** 2 * contrast
    sharpening = dice.chance(medium.pick(0.15, 0.4, 0.2)) * dice.uniform(-0.3, 1.3)
    return images + sharpening * (images - _blur(images, 3))


def _threshold(coverage: Tensor, resolution: Tensor, dice: Dice) -> Tensor:
    """A bitonal scan, with ragged edges and specks."""
    noisy = coverage + torch.randn_like(coverage) * dice.uniform() ** 2 * 0.13
    # Scanners adapt to faint print, which would otherwise vanish.
    peak = coverage.amax((2, 3), keepdim=True).clamp(min=0.3)
    level = (0.58 - dice.uniform() * 0.45 * (resolution + 0.25).clamp(max=1)) * peak
    specks = torch.rand_like(coverage) < dice.chance(0.2) * 0.003
    return 1 - ((noisy > level) | specks).float()
