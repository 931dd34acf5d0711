"""How quickly this machine trains, which decides how large a network a run against the clock can afford."""

import time

import torch

from fontid.model.manifest import InputSpec
from fontid.training.learning.hardware import Hardware
from fontid.training.network.henet import HENet
from fontid.training.settings import BACKBONES

_SIDE, _BATCH, _CLASSES = 64, 128, 256
# Long enough to even out a shared machine's stalls, and a small part of even a one-minute run.
_SECONDS = 0.5
# A GPU is not timed, since its first steps are spent on choosing kernels.
_ACCELERATOR_PACE = 6_200_000


def measured_pace(hardware: Hardware) -> float:
    """The 64 × 64 images on which all of a run's processes train `narrow` in a minute."""
    if hardware.device.type != "cpu":
        return hardware.world_size * _ACCELERATOR_PACE
    network = HENet(BACKBONES["narrow"], InputSpec("glyph", _SIDE, _SIDE, 1), _CLASSES)
    network.to(memory_format=torch.channels_last)
    images = torch.randint(256, (_BATCH, _SIDE, _SIDE, 1), dtype=torch.uint8)

    def step() -> None:
        with hardware.autocast():
            scores = network(images).scores
        scores.square().mean().backward()

    step()
    started, steps = time.monotonic(), 0
    while (seconds := time.monotonic() - started) < _SECONDS:
        step()
        steps += 1
    # All processes must choose alike, and the slowest sets the pace.
    [slowest] = hardware.agree(seconds / steps)
    return hardware.world_size * _BATCH * 60 / slowest
