"""What identification returns. The fields are those of the JSON Lines output."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

from fontid.errors import ErrorCode

Status = Literal["ok", "look-alikes", "other-script"]
Source = Literal["pixels", "pdf"]

_WEIGHT_NAMES = ("Thin", "ExtraLight", "Light", "Regular", "Medium", "SemiBold", "Bold", "ExtraBold", "Black")


def style_name(weight: int | None, italic: bool | None) -> str:
    name = _WEIGHT_NAMES[weight // 100 - 1] if weight else ""
    return f"{name} Italic".removeprefix("Regular").strip() if italic else name


@dataclass(frozen=True)
class Match:
    """A design: a family with its twins and clones."""

    family: str
    weight: int | None
    italic: bool | None
    # The probability that the text is in this design.
    confidence: float
    style: str = ""
    category: str | None = None
    licence: str | None = None
    url: str | None = None
    # The design's other names.
    twins: tuple[str, ...] = ()
    # As in "a clone of Helvetica".
    stands_in_for: str | None = None
    # Whether the family came from `fontid fonts add`.
    added: bool = False
    # Whether the family is not known to be under an open licence.
    commercial: bool = False
    maker: str | None = None
    # For a commercial family, open ones that can take its place, closest first.
    free_alternatives: tuple[str, ...] = ()
    # "pdf" where the file names the font.
    source: Source = "pixels"


@dataclass(frozen=True)
class Region:
    """A line of text, or part of one: its corners as (x, y), clockwise from the top of its first letter."""

    box: tuple[tuple[int, int], ...]
    # The rest are measured on request. The em size, in pixels and in points, if it is in the first match.
    size: float | None = None
    points: float | None = None
    # The ink's, as "#rrggbb".
    colour: str | None = None
    # Its two ends.
    baseline: tuple[tuple[float, float], ...] | None = None

    @property
    def area(self) -> float:
        first, second, third, _ = self.box
        return math.dist(first, second) * math.dist(second, third)


@dataclass(frozen=True)
class Font:
    """One family in one weight and slant, wherever it is on a page."""

    regions: tuple[Region, ...]
    matches: tuple[Match, ...]
    # "ok": the first match is probably right. "look-alikes": it probably is not.
    status: Status = "ok"
    # None, with the status "other-script", for a script outside the catalogue.
    script: str | None = "Latin"
    # Its part of the area of the page's text.
    share: float = 1.0
    # The first few words of its largest region, where they could be read.
    sample: str | None = None
    # Measured on request: its sample line's letter spacing, in ems beyond the first match's own, and
    # declarations that set that line again.
    spacing: float | None = None
    css: str | None = None

    @property
    def main_region(self) -> Region:
        """The region that stands for the font's size and colour: the largest that was measured."""
        return max(self.regions, key=lambda region: (region.size is not None, region.area))


@dataclass(frozen=True)
class Page:
    # None for an image that was passed in memory.
    file: str | None
    page: int
    error: str | None = None
    width: int | None = None
    height: int | None = None
    fonts: tuple[Font, ...] = ()
    # Whatever the answer leaves out or could not check.
    warnings: tuple[str, ...] = ()
    # The resolution that the boxes are in, if the file says.
    dpi: float | None = None
    # The kind of `error`, for programs: the message may change between releases.
    error_code: ErrorCode | None = None

    @property
    def label(self) -> str:
        """The file's name, and the page's number after the first page."""
        return f"{self.file or 'image'}" + (f" p. {self.page}" if self.page > 1 else "")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Alternative:
    """An open family that is close to another."""

    family: str
    # As in "a clone of Helvetica", where that is documented.
    relation: str | None
    # The cosine between the two designs, as the model sees them.
    similarity: float | None
    category: str | None
    licence: str | None
    url: str | None
