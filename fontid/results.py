"""What identification returns. The fields are those of the JSON Lines output."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Status = Literal["ok", "look-alikes", "other-script"]

_WEIGHT_NAMES = ("Thin", "ExtraLight", "Light", "Regular", "Medium", "SemiBold", "Bold", "ExtraBold", "Black")


def style_name(weight: int | None, italic: bool | None) -> str:
    name = _WEIGHT_NAMES[weight // 100 - 1] if weight else ""
    return f"{name} Italic".removeprefix("Regular").strip() if italic else name


@dataclass(frozen=True)
class Match:
    family: str
    weight: int | None
    italic: bool | None
    # The probability that the text is in this family or one of its twins.
    confidence: float
    style: str = ""
    category: str | None = None
    licence: str | None = None
    url: str | None = None
    # Families with the same Latin letters.
    twins: tuple[str, ...] = ()
    # As in "a clone of Helvetica".
    stands_in_for: str | None = None
    # Whether the family came from `fontid fonts add`.
    added: bool = False


@dataclass(frozen=True)
class Region:
    """A line of text, or part of one: its corners as (x, y), clockwise from the top of its first letter."""

    box: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Font:
    """One family in one weight and slant, wherever it is on a page."""

    regions: tuple[Region, ...]
    matches: tuple[Match, ...]
    # "look-alikes": the font is probably outside the catalogue. "other-script": the text is not Latin.
    status: Status = "ok"


@dataclass(frozen=True)
class Page:
    # None for an image that was passed in memory.
    file: str | None
    page: int
    error: str | None = None
    width: int | None = None
    height: int | None = None
    fonts: tuple[Font, ...] = ()

    @property
    def label(self) -> str:
        """The file's name, and the page's number after the first page."""
        return f"{self.file or 'image'}" + (f" p. {self.page}" if self.page > 1 else "")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
