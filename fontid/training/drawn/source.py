"""A folder of fonts as an endless supply of labelled windows, drawn on the training device."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fontid.arrays import Floats, Pixels
from fontid.model.manifest import GROUND_GREY, INK_GREY, SPECIMENS_FILE, Content, InputSpec
from fontid.model.references import References
from fontid.terminal import notice, track
from fontid.training.dice import Dice
from fontid.training.drawn.atlas import Atlas, load_atlas
from fontid.training.drawn.corpus import Corpus, read_corpus
from fontid.training.drawn.damage import Medium, damage, damage_gently
from fontid.training.drawn.grounds import draw_grounds
from fontid.training.drawn.layout import Layout
from fontid.training.parallel import parallel_map
from fontid.training.source import NO_LABEL, Batch, Feed, Source
from fontid.typefaces.probes import probe_windows, reference_embeddings
from fontid.typefaces.specimens import draw_specimen, write_specimens

WINDOW = InputSpec("line", height=48, width=128, channels=1, fill=0.8)
_WINDOWS_PER_CLASS_AND_EPOCH = 1000
_VALIDATION_SEED, _TEST_SEED = 2**40, 2**41
# A processor sees few windows, and at first learns faster from clean ones, which are also quicker to draw.
_GENTLE_SHARES = ((550_000, 750_000), (0.7, 0.3))
_HELD_OUT_BATCH = 128
_FACES_PER_PROCESS = 400
_UPSIDE_DOWN, _NO_TEXT, _OTHER_SCRIPT = 0.03, 0.02, 0.04


class Press(nn.Module):
    """Draws batches of windows."""

    cumulative_shares: Tensor
    labels: Tensor
    styles: Tensor
    grounds: Tensor

    def __init__(self, corpus: Corpus, atlas: Atlas) -> None:
        super().__init__()
        self.layout = Layout(atlas, WINDOW)
        latin = torch.tensor(corpus.shares, dtype=torch.float64)
        # A font in the other scripts' folder may turn out to cover none of them.
        others = torch.from_numpy(atlas.glyphs[len(latin) :].any(1)).double()
        shares = torch.cat([latin / latin.sum(), others / others.sum().clamp(min=1) * _OTHER_SCRIPT])
        self.register_buffer("cumulative_shares", (shares.cumsum(0) / shares.sum()).float())
        self.register_buffer("labels", torch.tensor(corpus.labels + [NO_LABEL] * len(others)))
        faces = corpus.faces + corpus.other_scripts
        self.register_buffer("styles", torch.tensor([(face.weight, face.italic) for face in faces]))
        self.register_buffer("grounds", torch.from_numpy(draw_grounds()))

    def forward(self, count: int, gently: bool = False) -> Batch:
        dice = Dice(count, self.labels.device)
        faces = torch.bucketize(dice.uniform().flatten(), self.cumulative_shares).clamp(
            max=len(self.labels) - 1
        )
        labels = self.labels[faces]
        weights, italics = self.styles[faces].unbind(1)
        foreign = (labels == NO_LABEL).view(-1, 1, 1, 1)
        upside_down = dice.chance(torch.where(foreign, 0.15, _UPSIDE_DOWN))
        no_text = dice.chance(_NO_TEXT)
        faked_italic = dice.chance(0.015) & (italics == 0).view(-1, 1, 1, 1)

        medium = Medium.draw(dice, mostly_photos=no_text)
        warped = dice.chance(medium.pick(0.0, 0.55, 0.5))
        slant = faked_italic * dice.uniform(0.2, 0.3)
        ink, pictured, framing = self.layout(faces, slant, warped, foreign | upside_down)
        ink = dice.sometimes(upside_down.float(), lambda _, part: part.flip(2, 3), ink).mul_(~no_text)
        images = damage_gently(ink, dice) if gently else damage(ink, medium, self.grounds, no_text, dice)
        # Cropping fills what is not pictured with a plain colour.
        mean = (images * pictured).sum((2, 3), keepdim=True) / pictured.sum((2, 3), keepdim=True).clamp(min=1)
        images = torch.where(pictured, images, mean)

        content = torch.where(foreign, Content.OTHER_SCRIPT.value, upside_down * Content.UPSIDE_DOWN.value)
        content = torch.where(no_text, Content.NO_TEXT.value, content).flatten()
        return Batch(
            (GROUND_GREY + images * (INK_GREY - GROUND_GREY))
            .clamp(0, 255)
            .to(torch.uint8)
            .permute(0, 2, 3, 1),
            torch.where(content == Content.LATIN.value, labels, NO_LABEL),
            torch.cat([torch.stack([weights, italics + faked_italic.flatten(), content], 1), framing], 1),
        )


class DrawnSource(Source):
    spec = WINDOW
    has_traits = True

    def __init__(self, folder: Path) -> None:
        self._corpus = corpus = read_corpus(folder, notice)
        atlas = load_atlas(corpus.faces, corpus.other_scripts)
        self._press = Press(corpus, atlas)
        self._validation: list[Batch] = []
        self.classes = corpus.classes
        self.epoch_size = _WINDOWS_PER_CLASS_AND_EPOCH * len(self.classes)

    def batches(self, feed: Feed) -> Iterator[Batch]:
        press = self._press.to(feed.device)
        draw = torch.compile(press) if feed.compile else press
        for step in itertools.count(feed.first_step):
            seen = step * feed.batch_size if feed.from_scratch else math.inf
            share = np.interp(seen, *_GENTLE_SHARES) if feed.device.type == "cpu" else 0
            gentle = round(feed.batch_size * share)
            batch = draw(feed.batch_size - gentle)
            yield Batch(*map(torch.cat, zip(batch, draw(gentle, gently=True)))) if gentle else batch

    def validation(self, device: torch.device) -> Iterator[Batch]:
        self._validation = self._validation or list(self._held_out(_VALIDATION_SEED, device, 2))
        return iter(self._validation)

    def tests(self) -> dict[str, Iterator[Batch]]:
        return {"drawn": self._held_out(_TEST_SEED, torch.device("cpu"), 4)}

    def describe(self) -> dict[str, Any]:
        return {
            "kind": "fonts",
            "faces": len(self._corpus.faces),
            "other_scripts": len(self._corpus.other_scripts),
        }

    def write_extras(self, folder: Path, embed: Callable[[Pixels], Floats] | None) -> None:
        owners, faces = zip(*self._corpus.specimens)
        write_specimens(
            folder / SPECIMENS_FILE, owners, parallel_map(draw_specimen, faces, _FACES_PER_PROCESS), faces
        )
        if embed:
            probes = parallel_map(partial(probe_windows, spec=WINDOW), faces, _FACES_PER_PROCESS)
            rows = [
                reference_embeddings(embed(windows))
                for windows in track(probes, "Embedding fonts", len(faces))
            ]
            References(np.concatenate(rows), np.repeat(owners, len(rows[0]))).write(folder)

    def _held_out(self, seed: int, device: torch.device, per_class: int) -> Iterator[Batch]:
        press = self._press.to(device)
        size = _HELD_OUT_BATCH * (16 if device.type == "cuda" else 1)
        for number in range(2 + per_class * len(self.classes) // size):
            torch.manual_seed(seed + number)
            images, labels, _ = press(size)
            yield Batch(images[labels != NO_LABEL], labels[labels != NO_LABEL])
