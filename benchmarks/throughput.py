"""Training throughput of fontid's loop against a plain fp32 PyTorch loop, with the same ResNet18.

python benchmarks/throughput.py IMAGE_FOLDER [--seconds 10] [--device auto]
"""

import argparse
import contextlib
import multiprocessing
import os
import tempfile
import time
from pathlib import Path
from unittest import mock

import torch
import torchvision

from fontid.training.data.opening import open_source
from fontid.training.learning.checkpoint import RunState
from fontid.training.learning.hardware import claim
from fontid.training.learning.loop import Trainer
from fontid.training.learning.recipes import choose_recipe
from fontid.training.network.henet import HENet
from fontid.training.settings import Settings

WARM_UP_STEPS = 3


class Stopwatch:
    """Stands in for the progress display, and ends the run when it has timed enough steps."""

    def __init__(self, seconds):
        self.seconds, self.steps, self.start = seconds, -WARM_UP_STEPS, None

    def advance(self, _, loss):
        self.steps += 1
        if self.steps == 0:
            loss.item()
            self.start = time.perf_counter()
        elif self.start and time.perf_counter() - self.start > self.seconds:
            loss.item()
            self.rate = self.steps / (time.perf_counter() - self.start)
            raise TimeoutError


def plain_rate(spec, classes, batch_size, device, seconds):
    """torchvision's ResNet18 with fontid's stem. Its one batch is already on the device, to its gain."""
    network = torchvision.models.resnet18(num_classes=classes)
    network.conv1, network.maxpool = torch.nn.Conv2d(1, 64, 7, 2, 3, bias=False), torch.nn.Identity()
    images = torch.rand(batch_size, 1, spec.height, spec.width, device=device)
    labels = torch.randint(classes, (batch_size,), device=device)
    optimiser = torch.optim.SGD(network.to(device).parameters(), 0.001, momentum=0.9)
    stopwatch = Stopwatch(seconds)
    with contextlib.suppress(TimeoutError):
        while True:
            loss = torch.nn.functional.cross_entropy(network(images), labels)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            stopwatch.advance(0, loss)
    return stopwatch.rate * batch_size


def measure(data, seconds, device):
    """Return images per second: plain, then fontid's."""
    source = open_source(data, 0)
    with claim(device) as hardware, tempfile.TemporaryDirectory() as folder:
        recipe = choose_recipe(Settings(backbone="resnet18", minutes=60), source, hardware)
        # The plain loop gets a process of its own, with PyTorch's stock settings.
        stock = mock.patch.dict(os.environ, THP_MEM_ALLOC_ENABLE="0")
        with stock, multiprocessing.get_context("spawn").Pool(1) as pool:
            job = (source.spec, len(source.classes), recipe.batch_size, hardware.device, seconds)
            plain = pool.apply(plain_rate, job)

        network = HENet(recipe.architecture, source.spec, len(source.classes))
        trainer = Trainer(network, source, RunState(recipe, ""), hardware, Path(folder))
        stopwatch = Stopwatch(seconds)
        with contextlib.suppress(TimeoutError):
            trainer.run(stopwatch, time.monotonic())
        return (plain, stopwatch.rate * recipe.batch_size), f"{hardware.name}, {hardware.precision}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()
    (plain, ours), machine = measure(args.data, args.seconds, args.device)
    print(f"{machine}: plain {plain:,.0f} images/s, fontid {ours:,.0f} images/s, {ours / plain:.1f}×")
