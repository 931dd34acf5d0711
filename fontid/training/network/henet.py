"""HENet: a ResNet with a convolutional class-map head, and the HE Block while it trains."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.resnet import BasicBlock, Bottleneck

from fontid.model.manifest import Architecture, InputSpec
from fontid.model.traits import TRAITS


class Outputs(NamedTuple):
    embedding: Tensor
    scores: Tensor
    traits: Tensor | None


class HEBlock(nn.Module):
    """For each image and class, at random, multiplies the map's maximum by `beta`."""

    def __init__(self, beta: float, probability: float = 0.5) -> None:
        super().__init__()
        self.beta = beta
        self.probability = probability

    def forward(self, maps: Tensor) -> Tensor:
        if not self.training or self.beta == 1:
            return maps
        # Positions before classes, which is how the maps lie in memory.
        flat = maps.flatten(2).mT
        peaks, places = flat.max(1, keepdim=True)
        chosen = torch.rand(peaks.shape, device=maps.device) < self.probability
        return flat.scatter(1, places, torch.where(chosen, peaks * self.beta, peaks)).mT.view_as(maps)


class Normalise(nn.Module):
    """From uint8 pixels to the backbone's input."""

    def __init__(self, spec: InputSpec) -> None:
        super().__init__()
        self.is_line = spec.unit == "line"
        self.middle = slice(spec.height // 3, spec.height * 2 // 3)

    def forward(self, pixels: Tensor) -> Tensor:
        images = pixels.permute(0, 3, 1, 2).float() / 255
        if not self.is_line:
            return 1 - 2 * images
        images = images - images.mean((2, 3), keepdim=True)
        # A line's middle rows hold the most ink, so they show whether it is lighter or darker.
        images = images * (images[:, :, self.middle].mean((2, 3), keepdim=True) + 1e-9).sign()
        return images / ((images * images).mean((2, 3), keepdim=True) + 1e-4).sqrt()


class Unshuffle(nn.Module):
    """`nn.PixelUnshuffle` for one channel. It moves whole rows of a patch, which is many times quicker."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = side

    def forward(self, images: Tensor) -> Tensor:
        side = self.side
        rows, columns = images.shape[2] // side, images.shape[3] // side
        patches = images.reshape(-1, side, columns, side).transpose(1, 2)
        return patches.reshape(-1, rows, columns, side * side).permute(0, 3, 1, 2)


class HENet(nn.Module):
    def __init__(self, architecture: Architecture, spec: InputSpec, classes: int) -> None:
        super().__init__()
        self.architecture = architecture
        self.normalise = Normalise(spec)
        self.backbone, width = _backbone(architecture)
        self.mirrored = architecture.mirrored
        self.cosine = architecture.embedding > 0
        self.scale = architecture.scale
        self.view = architecture.glyph_view if spec.unit == "glyph" else ()
        self.shifts = architecture.glyph_shifts
        self.embed = nn.Linear(width, architecture.embedding, bias=False) if self.cosine else nn.Identity()
        self.head = nn.Conv2d(architecture.embedding or width, classes, 1, bias=False)
        self.traits = nn.Linear(width, len(TRAITS)) if architecture.traits else None

    def forward(self, pixels: Tensor, hide: nn.Module | None = None) -> Outputs:
        """`hide` is the HE Block, or what stands in its place. It is no part of the network that is kept."""
        read = self._both_ways if self.mirrored else self._features
        first, *others = map(read, self._views(pixels))
        features = torch.cat([first, *others], 2) if others else first
        pooled = features.mean((1, 2))
        embedding = self.embed(pooled).float()
        length = ((embedding * embedding).sum(1, keepdim=True) + 1e-12).sqrt()
        kernels = self.head.weight
        if self.cosine:
            kernels = kernels * (self.scale / (kernels * kernels).sum(1, keepdim=True).sqrt())

        # A 1 × 1 convolution commutes with the average, so the maps are needed only to hide their peaks.
        with torch.autocast(pixels.device.type, enabled=False):
            scores = embedding @ kernels.flatten(1).T
        if hide is not None:
            maps = functional.linear(self.embed(features), kernels.flatten(1)).permute(0, 3, 1, 2)
            scores = scores + (hide(maps) - maps).sum((2, 3), dtype=torch.float32) / maps[0, 0].numel()
        traits = None if self.traits is None else self.traits(pooled).float()
        return Outputs(embedding / length, scores / length if self.cosine else scores, traits)

    def _views(self, pixels: Tensor) -> list[Tensor]:
        """A character's margins are nearly always blank, and leaving them out saves a third of the work."""
        if not self.view:
            return [pixels]
        height, width = self.view
        top, left = (pixels.shape[1] - height) // 2, (pixels.shape[2] - width) // 2
        shifts = (0,) if self.training else self.shifts
        return [pixels[:, top : top + height, left + shift : left + shift + width] for shift in shifts]

    def _features(self, pixels: Tensor) -> Tensor:
        """Channels last, as they lie in memory, or their gradient would come back in a slow layout."""
        features: Tensor = self.backbone(self.normalise(pixels))
        return features.permute(0, 2, 3, 1)

    def _both_ways(self, pixels: Tensor) -> Tensor:
        """Mirror images double the letters to learn from. Training mirrors half a batch; use reads both."""
        plain, other = pixels.tensor_split(2) if self.training else (pixels, pixels)
        features = self._features(torch.cat([plain, other.flip(2)]))
        plain, other = features[: plain.shape[0]], features[plain.shape[0] :]
        # A mirrored slant or serif means something else, so it reaches the head through other channels.
        return torch.cat([plain, other.roll(features.shape[3] // 2, 3)], 0 if self.training else 2)


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)]


def _backbone(architecture: Architecture) -> tuple[nn.Sequential, int]:
    width, patch = architecture.widths[0], architecture.patch
    if patch:
        layers = [
            Unshuffle(patch),
            *_convolution(patch**2, width, 3),
            nn.ReLU(inplace=True),
        ]
    else:
        # The stock stem without its pooling, which would leave 2 × 2 maps of a character.
        layers = [*_convolution(1, width, 7, 2), nn.ReLU(inplace=True)]

    block = Bottleneck if architecture.bottleneck else BasicBlock
    for stage, (planes, depth) in enumerate(zip(architecture.widths, architecture.depths)):
        for index in range(depth):
            stride, outputs = 2 if stage and not index else 1, planes * block.expansion
            same_shape = stride == 1 and outputs == width
            shortcut = None if same_shape else nn.Sequential(*_convolution(width, outputs, 1, stride))
            layers.append(block(width, planes, stride, shortcut))
            width = outputs

    if architecture.embedding:
        # Many features before the average, so that each can stand for one detail of one letter.
        layers += [*_convolution(width, 4 * architecture.embedding, 1), nn.ReLU(inplace=True)]
        width = 4 * architecture.embedding
    return nn.Sequential(*layers), width
