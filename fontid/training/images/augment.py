"""Varying stored images a little. Fonts of one family differ by a fraction of a pixel, so most stay sharp."""

import torch
from torch import Tensor
from torch.nn import functional

from fontid.training.dice import Dice


def augment(pixels: Tensor, strength: float) -> Tensor:
    count, height, width, _ = pixels.shape
    dice = Dice(count, pixels.device)
    # Glyphs cut from a photograph are never quite the size, or as sharp, as those of the data set.
    rescaled = dice.chance(0.25 * strength)
    zoom = (dice.normal(0.07) * rescaled).exp()
    shift = dice.uniform(-2, 2, 2) * dice.chance(strength)
    shift = torch.where(rescaled, shift, shift.round())
    x = (torch.arange(width, device=pixels.device) + 0.5 - width / 2) * zoom + shift[:, :1]
    y = (torch.arange(height, device=pixels.device).view(-1, 1) + 0.5 - height / 2) * zoom + shift[:, 1:]
    grid = torch.stack(torch.broadcast_tensors(x * 2 / width, y * 2 / height), -1)[:, 0]
    images = functional.grid_sample(
        pixels.permute(0, 3, 1, 2).float(), grid, padding_mode="border", align_corners=False
    )
    # A font has only a few dozen images, so hide parts of them to make the network use every detail.
    hidden = ((x - dice.normal(height / 5)).abs() < dice.uniform(0.08, 0.22) * height) & (
        (y - dice.normal(height / 5)).abs() < dice.uniform(0.08, 0.22) * height
    )
    images = torch.where(hidden & dice.chance(0.4 * strength**2), images[:, :, :1, :1], images)
    return images.round().to(torch.uint8).permute(0, 2, 3, 1)
