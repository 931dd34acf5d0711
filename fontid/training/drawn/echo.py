"""Using each drawn window several times: on a processor, drawing one costs more than learning from it."""

import itertools
from collections.abc import Callable, Iterator

import torch

from fontid.training.source import Batch, Feed

# A batch is made of the windows drawn this many steps ago.
_AGES = (0, 40, 170, 500)


def echoed(draw: Callable[[int], Batch], feed: Feed) -> Iterator[Batch]:
    """What is drawn depends only on the seed and the step, so a resumed run draws its memory again."""
    memory: dict[int, Batch] = {}

    def recall(step: int) -> Batch:
        if step not in memory:
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(hash((feed.seed, step, feed.rank, 1)))
                memory[step] = draw(-(-feed.batch_size // len(_AGES)))
        return memory[step]

    for step in itertools.count(feed.first_step):
        parts = [recall((step - age) % (step + 1)) for age in _AGES]
        memory.pop(step - _AGES[-1], None)
        images, labels, traits = (torch.cat(column)[: feed.batch_size] for column in zip(*parts))
        # Shifted against the stem's grid and in other colours, a window is nearly a new one.
        columns = (torch.arange(images.shape[2]) - torch.randint(-3, 4, ())).clamp(0, images.shape[2] - 1)
        yield Batch(images.index_select(2, columns)[..., torch.randperm(3)], labels, traits)
