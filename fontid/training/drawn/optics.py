"""Resampling and compression with different settings for each sample of a batch.

An image at a lower resolution sits in the top left corner of a tensor of the usual size, with its edge
repeated, so that every sample keeps the same shape.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional


def reduce(images: Tensor, size: tuple[int, int], resolution: Tensor, blur: tuple[Tensor, Tensor]) -> Tensor:
    """Resample to `size` times `resolution`, with a Gaussian blur (down, across) in the new pixels."""

    def matrix(source: int, target: int, sigma: Tensor) -> Tensor:
        pixel = source / target / resolution
        centres = (_centres(target, images).view(-1, 1) * pixel).clamp(max=source - 0.5)
        # 1/12 is the variance of a pixel's own area.
        variance = (sigma**2 + 1 / 12) * pixel**2
        return (-((_centres(source, images) - centres) ** 2) / (2 * variance)).clamp(min=-30).softmax(-1)

    down, across = (matrix(images.shape[2 + axis], size[axis], blur[axis]) for axis in (0, 1))
    return down @ images @ across.mT


def enlarge(images: Tensor, resolution: Tensor) -> Tensor:
    """Bring reduced images back to full size, with the bicubic kernel that cropping uses."""

    def matrix(size: int) -> Tensor:
        centres = _centres(size, images)
        distance = (centres.view(-1, 1) * resolution - centres).abs()
        near = (1.25 * distance - 2.25) * distance**2 + 1
        far = -0.75 * (((distance - 5) * distance + 8) * distance - 4)
        weights = torch.where(distance < 1, near, torch.where(distance < 2, far, 0))
        return (weights / weights.sum(-1, keepdim=True))[:, 0]

    count, channels, height, width = images.shape
    wide = images.reshape(count, channels * height, width) @ matrix(width).mT
    return matrix(height)[:, None] @ wide.view(images.shape)


def compress(images: Tensor, coarseness: Tensor) -> Tensor:
    """Do to RGB images what JPEG does: halve the colour's resolution and round 8 × 8 cosine coefficients."""
    red, green, blue = images.split(1, 1)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    chroma = functional.avg_pool2d(torch.cat([blue - luma, red - luma], 1), 2)
    luma = _round_blocks(luma, coarseness)
    chroma = functional.interpolate(_round_blocks(chroma, coarseness * 2.5), scale_factor=2, mode="bilinear")
    blue, red = (luma + chroma).split(1, 1)
    return torch.cat([red, (luma - 0.299 * red - 0.114 * blue) / 0.587, blue], 1)


def _round_blocks(planes: Tensor, coarseness: Tensor) -> Tensor:
    def basis(size: int) -> tuple[Tensor, Tensor]:
        index = torch.arange(size, device=planes.device)
        frequency = (index % 8).view(-1, 1)
        waves = torch.cos((index % 8 + 0.5) * frequency * math.pi / 8) * torch.where(
            frequency == 0, 8**-0.5, 0.5
        )
        return waves * (index // 8 == index.view(-1, 1) // 8), frequency

    (down, rows), (across, columns) = basis(planes.shape[2]), basis(planes.shape[3])
    step = coarseness * (10 + 7.5 * (rows + columns.mT)) / 255
    return down.mT @ ((down @ planes @ across.mT / step).round() * step) @ across


def _centres(size: int, like: Tensor) -> Tensor:
    return torch.arange(size, device=like.device) + 0.5
