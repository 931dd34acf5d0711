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
        return (_centres(source, images) - centres).square_().div_(-2 * variance).clamp_(min=-30).softmax(-1)

    down, across = (matrix(images.shape[2 + axis], size[axis], blur[axis]) for axis in (0, 1))
    return down @ images @ across.mT


def enlarge(images: Tensor, resolution: Tensor) -> Tensor:
    """Bring reduced images back to full size, with the bicubic kernel that cropping uses."""

    def matrix(size: int) -> Tensor:
        centres = _centres(size, images).view(-1, 1) * resolution - 0.5
        taps = centres.floor() + torch.arange(-1, 3, device=images.device)
        distance = (taps - centres).abs()
        near = (1.25 * distance - 2.25) * distance**2 + 1
        far = -0.75 * (((distance - 5) * distance + 8) * distance - 4)
        weights = torch.where(distance < 1, near, far)
        empty = images.new_zeros(len(images), 1, size, size)
        return empty.scatter_add_(3, taps.clamp(0, size - 1).long(), weights)

    return matrix(images.shape[2]) @ images @ matrix(images.shape[3]).mT


def sample(images: Tensor, grid: Tensor) -> Tensor:
    """`grid_sample` with the edges repeated. MPS lacks that padding, so the grid is clamped instead."""
    x, y = (
        grid[..., axis].clamp(1 / side - 1, 1 - 1 / side) for axis, side in enumerate(images.shape[:1:-1])
    )
    return functional.grid_sample(images, torch.stack([x, y], -1), align_corners=False)


def blur(images: Tensor, size: int) -> Tensor:
    """Average over squares. As two matrix products, this is many times quicker than pooling."""

    def matrix(length: int) -> Tensor:
        centres = _centres(length, images)
        near = ((centres.view(-1, 1) - centres).abs() < size / 2).float()
        return near / near.sum(1, keepdim=True)

    return matrix(images.shape[2]) @ (images @ matrix(images.shape[3]).mT)


def compress(planes: Tensor, coarseness: Tensor) -> Tensor:
    """Do what JPEG does: round 8 × 8 cosine coefficients."""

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
