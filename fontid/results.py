"""What identification returns. The fields are those of the JSON Lines output."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple, TypeVar

from fontid.errors import ErrorCode, UsageError, cause

Status = Literal["ok", "look-alikes", "other-script"]
MatchSource = Literal["pixels", "pdf"]
ExpectVerdict = Literal["expected", "other", "unjudged"]
_Part = TypeVar("_Part", "Page", "Font", "Region", "Match")

_WEIGHT_NAMES = ("Thin", "ExtraLight", "Light", "Regular", "Medium", "SemiBold", "Bold", "ExtraBold", "Black")


def style_name(weight: int | None, italic: bool | None) -> str:
    name = _WEIGHT_NAMES[weight // 100 - 1] if weight else ""
    return f"{name} Italic".removeprefix("Regular").strip() if italic else name


class NamedBytes(NamedTuple):
    """A file's content, with the name that its results are to carry."""

    name: str
    data: bytes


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
    source: MatchSource = "pixels"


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
    # Whether it is in a family that was expected, if any was.
    verdict: ExpectVerdict | None = None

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
    # Where the words of `sample` stand, with their own measures. It is part of one of the regions.
    sample_region: Region | None = None
    # That of its regions, or "unjudged" if all of them are.
    verdict: ExpectVerdict | None = None

    @property
    def main_region(self) -> Region:
        """The region that stands for the font's size and colour: its sample's, or its largest."""
        return self.sample_region or max(self.regions, key=lambda own: (own.size is not None, own.area))


@dataclass(frozen=True)
class Page:
    # None for an image that was passed in memory without a name.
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

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Page":
        """Read a JSON Lines record of any release: fields that this one lacks are left out."""
        try:
            return _built(Page, record, fonts=tuple(map(_font, record.get("fonts", ()))))
        except (AttributeError, KeyError, TypeError) as error:
            raise UsageError(f"not the record of a page: {cause(error)}") from error

    def unmeasured(self) -> "Page":
        fonts = (
            replace(
                font,
                regions=tuple(Region(own.box, verdict=own.verdict) for own in font.regions),
                spacing=None,
                css=None,
                sample_region=None,
            )
            for font in self.fonts
        )
        return replace(self, fonts=tuple(fonts))


def _font(record: Mapping[str, Any]) -> Font:
    sample = record.get("sample_region")
    return _built(
        Font,
        record,
        regions=tuple(_built(Region, region) for region in record["regions"]),
        matches=tuple(_built(Match, match) for match in record["matches"]),
        sample_region=sample and _built(Region, sample),
    )


def _built(kind: type[_Part], record: Mapping[str, Any], **nested: Any) -> _Part:
    return kind(
        **{own.name: _frozen(record[own.name]) for own in fields(kind) if own.name in record} | nested
    )


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


class Tally(NamedTuple):
    """What a summary counts of one page."""

    failed: int
    without_text: int
    other_fonts: int
    unjudged_lines: int

    @classmethod
    def of(cls, page: Page) -> "Tally":
        return cls(
            int(bool(page.error)),
            int(not (page.error or page.fonts)),
            sum(font.verdict == "other" for font in page.fonts),
            sum(region.verdict == "unjudged" for font in page.fonts for region in font.regions),
        )


@dataclass
class Summary:
    """A run's totals so far."""

    # With those that were kept from an earlier run, which the counts that follow include too.
    pages: int = 0
    kept: int = 0
    failed: int = 0
    without_text: int = 0
    # Where families were expected.
    other_fonts: int = 0
    unjudged_lines: int = 0
    # Files that were not read, by kind, such as "SVG".
    passed_over: Counter[str] = field(default_factory=Counter)

    def add(self, page: Tally, kept: bool = False) -> None:
        self.pages += 1
        self.kept += kept
        self.failed += page.failed
        self.without_text += page.without_text
        self.other_fonts += page.other_fonts
        self.unjudged_lines += page.unjudged_lines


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
