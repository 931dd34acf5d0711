"""What a user can ask of a run. This module does not need torch."""

from dataclasses import dataclass
from typing import Literal

from fontid.model.manifest import Architecture

_RESNET_WIDTHS = (64, 128, 256, 512)
BACKBONES = {
    architecture.name: architecture
    for architecture in (
        Architecture("tiny", 4, False, (16, 32, 64), (0, 1, 1), embedding=96),
        Architecture(
            "compact",
            4,
            False,
            (32, 64, 128),
            (0, 1, 1),
            embedding=128,
            glyph_view=(56, 48),
            glyph_shifts=(-3, 0, 3),
        ),
        Architecture("narrow", 2, False, (8, 32, 64, 128), (0, 1, 1, 1), embedding=128),
        Architecture("small", 4, False, (32, 96, 192), (1, 1, 1), embedding=192),
        Architecture("base", 4, False, (96, 192, 384), (2, 2, 2), embedding=256),
        # Shallow, so that each feature sees only part of a letter and cannot memorise the whole.
        Architecture(
            "wide",
            4,
            False,
            (64, 128, 384),
            (0, 1, 1),
            embedding=512,
            mirrored=True,
            glyph_side=128,
            glyph_view=(112, 96),
            glyph_shifts=(-5, 0, 5),
        ),
        Architecture("resnet18", 0, False, _RESNET_WIDTHS, (2, 2, 2, 2), embedding=256),
        Architecture("resnet34", 0, False, _RESNET_WIDTHS, (3, 4, 6, 3), embedding=256),
        Architecture("resnet50", 0, True, _RESNET_WIDTHS, (3, 4, 6, 3), embedding=256),
        Architecture("resnet101", 0, True, _RESNET_WIDTHS, (3, 4, 23, 3), embedding=256),
    )
}


@dataclass(frozen=True)
class Settings:
    """None leaves the choice to the trainer or, on resuming, to the stopped run."""

    recipe: Literal["fast", "paper"] | None = None
    backbone: str | None = None
    beta: float | None = None
    epochs: int | None = None
    minutes: float | None = None
    start_from: str | None = None
    seed: int | None = None
    batch_size: int | None = None
    # The paper's control: dropout on the class maps, where the HE Block would be.
    dropout: float | None = None
    teacher: str | None = None
