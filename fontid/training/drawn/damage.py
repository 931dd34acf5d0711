"""From clean ink coverage to what a screen, a scanner or a camera delivers.

Images here are contrast, about 0 for the ground and 1 for the ink, since that is all that identification
keeps of a line's colours.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from fontid.training.data import optics
from fontid.training.data.sample_rng import SampleRng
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
    def draw(cls, rng: SampleRng, mostly_photos: Tensor) -> "Medium":
        roll = rng.uniform() ** torch.where(mostly_photos, 0.25, 1.0)
        return cls(roll < 0.32, (roll >= 0.32) & (roll < 0.64), roll >= 0.64)

    def pick(self, screen: Tensor | float, paper: Tensor | float, photo: Tensor | float) -> Tensor:
        return self.screen * screen + self.paper * paper + self.photo * photo


def damage(ink: Tensor, medium: Medium, grounds: Tensor, no_text: Tensor, rng: SampleRng) -> Tensor:
    size = (ink.shape[2] // SUPERSAMPLING, ink.shape[3] // SUPERSAMPLING)
    resolution = medium.pick(
        rng.log_uniform(0.26, 2.0), rng.log_uniform(0.23, 1.2), rng.log_uniform(0.4, 2.5)
    )
    softness = medium.pick(rng.chance(0.2) * rng.uniform(0, 0.6), rng.uniform(0.2, 1.0), rng.uniform(0, 1.0))
    # Blur that is fine beside large letters is lost when they are reduced, and tiny letters bear little.
    softness = softness / resolution.clamp(min=1) * (resolution * 2.5).clamp(max=1)
    resolution = resolution.clamp(max=1)
    shake = rng.normal(0.2).exp()
    # Some rasterisers address each colour's third of a pixel, which smears letters sideways.
    smear = 0.45 * (medium.screen & (resolution < 0.9) & rng.chance(0.3))

    ink = rng.sometimes(medium.pick(0.12, 0.4, 0.08), _spread, ink)
    coverage = optics.reduce(ink, size, resolution, (softness * shake, torch.hypot(softness / shake, smear)))
    gamma = rng.normal(medium.pick(0.28, 0.2, 0.12)).exp()
    texture = _texture(grounds, coverage, resolution * (1 + no_text * rng.uniform(0, 30)), rng)
    images = _paint((coverage.clamp(1e-5, 1).log() * gamma).exp(), medium, resolution, texture, rng)
    decorated = medium.pick(0.14, 0.03, 0.22) * (resolution > _EFFECT_RESOLUTION)
    images = rng.sometimes(decorated, add_effects, images, coverage, texture)
    images = rng.sometimes(no_text * 0.5, _shapes, images, texture)
    images = rng.sometimes(medium.pick(0.02, 0.35, 0.25), _shade, images)
    images = images + torch.randn_like(images) * medium.pick(0.0, 0.11, 0.1) * rng.uniform() ** 2
    images = rng.sometimes(medium.pick(0.15, 0.4, 0.2), _sharpen, images)
    images = rng.sometimes(medium.pick(0.03, 0.0, 0.3) * (resolution > 0.6), _bleed_colour, images)
    images = rng.sometimes(medium.pick(0.04, 0.22, 0.0), _threshold, images, coverage, resolution)
    images = rng.sometimes(medium.pick(0.2, 0.65, 0.8), _compress, images)
    return optics.enlarge(images, resolution)


def damage_gently(ink: Tensor, rng: SampleRng) -> Tensor:
    """Only a loss of resolution, and some noise."""
    size = (ink.shape[2] // SUPERSAMPLING, ink.shape[3] // SUPERSAMPLING)
    resolution = rng.log_uniform(0.33, 1.8).clamp(max=1)
    softness = rng.uniform(0, 0.4)
    coverage = optics.enlarge(optics.reduce(ink, size, resolution, (softness, softness)), resolution)
    return coverage + torch.randn_like(coverage) * 0.1 * rng.uniform() ** 2


def _spread(rng: SampleRng, ink: Tensor) -> Tensor:
    """Ink that runs or starves, stem darkening, and the faked bold of programs that lack the real one."""
    level = torch.where(rng.chance(0.8), rng.uniform(0.12, 0.5), rng.uniform(0.5, 0.62))
    spread = ((optics.blur(ink, 5) - level) * 4 + 0.5).clamp(0, 1)
    # Swelling must not wash out hairlines, and starving only weakens them.
    return torch.maximum(spread, ink * torch.where(level < 0.5, 1.0, 0.5))


def _texture(grounds: Tensor, like: Tensor, resolution: Tensor, rng: SampleRng) -> Tensor:
    count, _, height, width = like.shape
    y = torch.arange(height, device=like.device).view(-1, 1)
    x = torch.arange(width, device=like.device)
    zoom = rng.log_uniform(0.2, 1.5) / resolution.sqrt() * 2 / grounds.shape[-1]
    angle = rng.uniform(0, 6.3) * rng.chance(0.7)
    across, down = zoom * angle.cos(), zoom * angle.sin()
    u = (rng.uniform(-0.9, 0.9) + x * across) - y * down
    v = (rng.uniform(-0.9, 0.9) + x * down) + y * across
    grid = torch.stack([u, v]).view(2, 1, count * height, width).permute(1, 2, 3, 0)
    return optics.sample(grounds[None, None], grid).view(like.shape)


def _paint(coverage: Tensor, medium: Medium, resolution: Tensor, texture: Tensor, rng: SampleRng) -> Tensor:
    strength = medium.pick(rng.chance(0.06) * 0.1, 0.07, 0.5) * rng.uniform() ** 1.5
    # What is left of a picture once its colours are told from the ink's is plain, with some patches.
    floor = torch.where(rng.chance(0.35), rng.uniform(0, 1), -9)
    ground = (torch.maximum(texture, floor) - floor.clamp(min=0)) * strength

    # Highlighted code changes colour along the line; worn or lit ink changes everywhere.
    along = torch.arange(coverage.shape[3], device=coverage.device) / resolution
    recoloured = (along > rng.uniform(20, 110)) & rng.chance(medium.pick(0.12, 0.0, 0.02))
    wear = rng.chance(medium.pick(0.02, 0.4, 0.25)) * rng.uniform(0, 0.15)
    return torch.lerp(ground, (1 + recoloured * rng.uniform(-0.6, 0.3)) + texture.flip(3) * wear, coverage)


def _shapes(rng: SampleRng, _: Tensor, texture: Tensor) -> Tensor:
    """Solid shapes on a plain ground, which a detector takes for letters."""
    return ((texture - texture.mean((2, 3), keepdim=True) - rng.uniform(0, 0.5)) * 8).clamp(0, 1)


def _shade(rng: SampleRng, images: Tensor) -> Tensor:
    """Uneven light, or the edge of a shadow."""
    y = torch.arange(images.shape[2], device=images.device).view(-1, 1)
    x = torch.arange(images.shape[3], device=images.device)
    edge = torch.sigmoid((x - rng.uniform(0, 100) + y * rng.normal(1.5)) / rng.log_uniform(1.5, 60))
    shadow = torch.where(rng.chance(0.7), rng.uniform(1, 1.8), rng.uniform(-1, 0))
    return torch.lerp(images, shadow, edge * rng.uniform(0, 0.5))


def _sharpen(rng: SampleRng, images: Tensor) -> Tensor:
    return images + rng.uniform(-0.3, 1.3) * (images - optics.blur(images, 3))


def _bleed_colour(rng: SampleRng, images: Tensor) -> Tensor:
    """JPEG and video keep colour at half the resolution of brightness."""
    coarse = _compress(rng, functional.avg_pool2d(images, 2))
    return torch.lerp(images, functional.interpolate(coarse, scale_factor=2, mode="bilinear"), rng.uniform())


def _compress(rng: SampleRng, images: Tensor) -> Tensor:
    return optics.compress(images, rng.log_uniform(0.18, 2.2))


def _threshold(rng: SampleRng, _: Tensor, coverage: Tensor, resolution: Tensor) -> Tensor:
    """A bitonal scan, with ragged edges and specks."""
    noisy = coverage + torch.randn_like(coverage) * rng.uniform() ** 2 * 0.13
    # Scanners adapt to faint print, which would otherwise vanish.
    peak = coverage.amax((2, 3), keepdim=True).clamp(min=0.3)
    level = (0.58 - rng.uniform() * 0.45 * (resolution + 0.25).clamp(max=1)) * peak
    specks = torch.rand_like(coverage) < rng.chance(0.2) * 0.003
    return ((noisy > level) | specks).float()
