"""Varying stored images a little. Fonts of one family differ by a fraction of a pixel, so most stay sharp."""

import torch
from torch import Tensor

from fontid.training.data import optics
from fontid.training.data.sample_rng import SampleRng

# The furthest shift, as a share of the height.
_SIDEWAYS = 1 / 16


def augment(pixels: Tensor, strength: float) -> Tensor:
    count, height, width, _ = pixels.shape
    rng = SampleRng(count, pixels.device)
    # Only sideways: how high a stroke lies tells of the font, and how far left only of the character.
    reach = round(_SIDEWAYS * height)
    shift = rng.uniform(-reach, reach + 1).floor().long()
    columns = (torch.arange(width, device=pixels.device) + shift).clamp(0, width - 1)
    images = pixels.view(count, 1, height, width).gather(3, columns.expand(-1, 1, height, -1))
    images = rng.sometimes(0.15 * strength, _photograph, images)
    images = rng.sometimes(0.3 * strength**2, _hide_part, images)
    return images.view(pixels.shape)


def _coordinates(images: Tensor) -> tuple[Tensor, Tensor]:
    """Pixels' x and y from the middle."""
    y, x = (torch.arange(side, device=images.device) + 0.5 - side / 2 for side in images.shape[2:])
    return x, y.view(-1, 1)


def _photograph(rng: SampleRng, images: Tensor) -> Tensor:
    """Glyphs cut from a picture are never quite the size, or as sharp, as those of the data set."""
    height, width = images.shape[2:]
    x, y = _coordinates(images)
    zoom = rng.normal(0.06).exp()
    x, y = (
        x * zoom * rng.normal(0.03).exp() + y * rng.normal(0.03),
        y * zoom + x * rng.normal(0.015) + rng.normal(height / 107),
    )
    grid = torch.stack([x * 2 / width, y * 2 / height], -1)[:, 0]
    moved = optics.sample(images / 255, grid)
    noisy = moved + torch.randn_like(moved) * rng.uniform(0, 0.15)
    soft = torch.lerp(moved, optics.blur(noisy, 3), rng.uniform())
    crisp = (soft - 0.5 + rng.normal(0.06)) * rng.uniform(1.2, 1.9) + 0.5
    return (crisp.clamp(0, 1) * 255).to(torch.uint8)


def _hide_part(rng: SampleRng, images: Tensor) -> Tensor:
    """A font has only a few dozen images, so make the network use every detail of them."""
    height = images.shape[2]
    across, down = (
        (axis - rng.normal(height / 5)).abs() < rng.uniform(0.08, 0.22) * height
        for axis in _coordinates(images)
    )
    return torch.where(across & down, images[:, :, :1, :1], images)
