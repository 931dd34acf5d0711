"""What a model says about itself: its input, its network, its classes and how it was made."""

import json
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal

from fontid.errors import ModelError, cause

FORMAT = 1
MANIFEST_FILE = "model.json"
NETWORK_FILE = "network.onnx"
SPECIMENS_FILE = "specimens.zip"
REFERENCES_FILE = "references.npz"
CALIBRATION_FILE = "calibration.json"

WEIGHTS = (100, 200, 300, 400, 500, 600, 700, 800, 900)
# How a line's contrast is shown to a network.
GROUND_GREY, INK_GREY = 220, 40
# The scores of a model trained on fonts are cosines times this.
COSINE_SCALE = 30.0


class Content(IntEnum):
    """What a window shows."""

    LATIN = 0
    UPSIDE_DOWN = 1
    OTHER_SCRIPT = 2
    NO_TEXT = 3


# The columns of the `traits` output: logits first, then the framing.
WEIGHT_COLUMNS = slice(0, len(WEIGHTS))
ITALIC_COLUMN = len(WEIGHTS)
CONTENT_COLUMNS = slice(ITALIC_COLUMN + 1, ITALIC_COLUMN + 1 + len(Content))
FRAMING_COLUMNS = slice(CONTENT_COLUMNS.stop, CONTENT_COLUMNS.stop + 4)
# How far a window's text is from ideal framing, in these units: the log of its size over the right size, its
# middle's distance below the window's in window heights, its downward slope, and its lean to the right.
FRAMING_UNITS = (0.2, 0.1, 0.04, 0.1)


@dataclass(frozen=True)
class InputSpec:
    """The network takes uint8 pixels, batch × height × width × channels, and normalises them itself."""

    unit: Literal["line", "glyph"]
    height: int
    width: int
    channels: int
    # The share of the height that a line's ink, or a tall glyph's, takes up.
    fill: float


@dataclass(frozen=True)
class Architecture:
    name: str
    # The side of the square of pixels that the stem folds into channels; 0 gives the stock 7 × 7 stem.
    patch: int
    bottleneck: bool
    widths: tuple[int, ...]
    depths: tuple[int, ...]
    # The size of a cosine head's embedding; 0 gives the paper's linear head.
    embedding: int = 0
    traits: bool = False
    # Whether the network takes a line's colours, not its contrast. Only stored models may.
    colour: bool = False
    # Each image is also read mirrored.
    mirrored: bool = False


@dataclass(frozen=True)
class FontClass:
    name: str
    family: str
    # The (weight, italic) pairs that the class covers; empty where they are unknown.
    styles: tuple[tuple[int, bool], ...] = ()
    twins: tuple[str, ...] = ()
    category: str | None = None
    licence: str | None = None
    url: str | None = None
    log_prior: float = 0.0


@dataclass(frozen=True)
class Manifest:
    input: InputSpec
    architecture: Architecture
    classes: tuple[FontClass, ...]
    training: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            record = json.loads((folder / MANIFEST_FILE).read_bytes())
            if record["format"] > FORMAT:
                raise ModelError(f"the model {folder} was made by a newer fontid: upgrade to use it")
            return cls(
                InputSpec(**record["input"]),
                Architecture(**_with_tuples(record["architecture"])),
                tuple(FontClass(**_with_tuples(entry)) for entry in record["classes"]),
                record["training"],
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"the model {folder} is damaged: {MANIFEST_FILE}: {cause(error)}") from error


def _with_tuples(record: dict[str, Any]) -> dict[str, Any]:
    """JSON has only lists. `styles` is the one field that nests them."""
    fields = {key: tuple(value) if type(value) is list else value for key, value in record.items()}
    if "styles" in fields:
        fields["styles"] = tuple(map(tuple, fields["styles"]))
    return fields
