"""Training throughput of fontid's loop against a plain fp32 PyTorch loop, with the same ResNet18.

python benchmarks/throughput.py IMAGE_FOLDER [--seconds 10] [--device auto]
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch

from fontid.training.checkpoint import RunState
from fontid.training.data import open_source
from fontid.training.hardware import claim
from fontid.training.henet import HENet
from fontid.training.loop import Trainer
from fontid.training.recipes import choose_recipe
from fontid.training.settings import Settings

WARM_UP_STEPS = 5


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


def plain_loop(network, source, batch_size, device, stopwatch):
    """Its one batch is on the device already, which flatters it."""
    images = torch.randint(256, (batch_size, source.spec.height, source.spec.width, 1), device=device)
    labels = torch.randint(len(source.classes), (batch_size,), device=device)
    optimiser = torch.optim.SGD(network.to(device).parameters(), 0.001, momentum=0.9)
    while True:
        loss = torch.nn.functional.cross_entropy(
            network(images.permute(0, 3, 1, 2).contiguous().permute(0, 2, 3, 1)).scores, labels
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        stopwatch.advance(0, loss)


def measure(data, seconds, device):
    """Return images per second: plain, then fontid's."""
    source = open_source(data, 0)
    with claim(device) as hardware, tempfile.TemporaryDirectory() as folder:
        recipe = choose_recipe(Settings(backbone="resnet18", minutes=60), source, hardware)

        def network():
            return HENet(recipe.architecture(source), source.spec, len(source.classes))

        trainer = Trainer(network(), source, RunState(recipe, ""), hardware, Path(folder))
        loops = (
            lambda watch: plain_loop(network(), source, recipe.batch_size, hardware.device, watch),
            lambda watch: trainer.run(watch, time.monotonic()),
        )
        rates = []
        for loop in loops:
            try:
                loop(stopwatch := Stopwatch(seconds))
            except TimeoutError:
                rates.append(stopwatch.rate * recipe.batch_size)
        return rates, f"{hardware.name}, {hardware.precision}"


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
