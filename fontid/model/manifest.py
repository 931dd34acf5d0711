"""What a model says about itself: its networks, its input, its classes' names and how it was made."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from fontid.errors import ModelError, cause
from fontid.model import format1

FORMAT = 3
MANIFEST_FILE = "model.json"

# A weight, and whether it is italic.
Style: TypeAlias = tuple[int, bool]


@dataclass(frozen=True)
class InputSpec:
    """A network takes uint8 pixels, batch × height × width × 1, and normalises them itself."""

    unit: Literal["line", "glyph"]
    height: int
    width: int
    # The share of the height that a line's ink, or a tall glyph's, takes up.
    fill: float
    # The greys in which a line's contrast is shown, with room for noise on both sides.
    ground: int = 220
    ink: int = 40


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
    # Each image is also read mirrored.
    mirrored: bool = False
    # The scores of a cosine head are cosines times this.
    scale: float = 1.0
    # For characters: the side of their images, the middle part (height, width) that is read, if not all
    # of it, and the sideways shifts of that part whose features are averaged outside training.
    glyph_side: int = 64
    glyph_view: tuple[int, ...] = ()
    glyph_shifts: tuple[int, ...] = (0,)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Architecture":
        fields: dict[str, Any] = {key: tuple(v) if type(v) is list else v for key, v in record.items()}
        return cls(**fields)


@dataclass(frozen=True)
class NetworkSpec:
    architecture: Architecture
    # The ONNX file that holds PyTorch's weights, and the one that is run, which may be an int8 copy.
    weights: str
    runs: str
    outputs: tuple[str, ...]
    # The columns of the `traits` output, in order, with their units.
    traits: dict[str, float]
    training: dict[str, Any]


@dataclass(frozen=True)
class Calibration:
    """The defaults are cautious ones, for a model that was not calibrated."""

    # The factor on one window's scores, and how much of their errors the windows of one text share.
    trust: float = 0.8
    correlation: float = 0.4
    # The factor on the log priors.
    popularity: float = 1.0
    # A logistic model of whether a font is in the catalogue: a factor for each named clue.
    known: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    input: InputSpec
    # By role. "naming" names fonts; "judging", if there is one, judges and groups lines.
    networks: dict[str, NetworkSpec]
    # The names of the networks' classes, by column. What they are is for the model's packs to say.
    classes: tuple[str, ...]
    calibration: Calibration = field(default_factory=Calibration)
    # Whether its embedding has learned enough fonts to rank those that a user adds.
    ranks_unseen: bool = False
    # A digest of the naming network's weights. A pack says which network its vectors are for.
    id: str = ""

    @property
    def naming(self) -> NetworkSpec:
        return self.networks["naming"]

    def write(self, folder: Path) -> None:
        record = {"format": FORMAT} | asdict(self)
        text = json.dumps(record, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        (folder / MANIFEST_FILE).write_text(text, encoding="utf-8", errors="backslashreplace")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            record = read_record(folder)
            return cls(
                InputSpec(**record["input"]),
                {role: _network(record["networks"][role]) for role in ("naming", *record["networks"])},
                tuple(record["classes"] if record["format"] > 2 else record["classes"]["name"]),
                Calibration(**record["calibration"]),
                record["ranks_unseen"],
                record.get("id") or weights_id(folder / record["networks"]["naming"]["weights"]),
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise damaged(folder, MANIFEST_FILE, cause(error)) from error


def read_record(folder: Path) -> dict[str, Any]:
    record: dict[str, Any] = json.loads((folder / MANIFEST_FILE).read_bytes())
    if record["format"] > FORMAT:
        raise ModelError(f"the model {folder} was made by a newer fontid: upgrade to use it")
    return format1.migrated(record, folder) if record["format"] == 1 else record


def weights_id(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def damaged(folder: Path, file: str, reason: str) -> ModelError:
    return ModelError(f"the model {folder} is damaged: {file}: {reason}")


def _network(record: dict[str, Any]) -> NetworkSpec:
    architecture = Architecture.from_record(record["architecture"])
    fields: dict[str, Any] = record | {"architecture": architecture, "outputs": tuple(record["outputs"])}
    return NetworkSpec(**fields)
