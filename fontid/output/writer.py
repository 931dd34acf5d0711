"""What every kind of output has in common."""

from abc import ABC, abstractmethod
from typing import Self

from fontid.reading.pages import Raster
from fontid.results import Font, Match, Page
from fontid.terminal import counted

STATUS_NOTES = {
    "look-alikes": "Probably not in the catalogue: these are only the closest look-alikes.",
    "other-script": "Not Latin script, which is all that the model knows: do not rely on these.",
}
_TWINS_NAMED = 3


class Writer(ABC):
    """Takes pages one at a time, so that an interrupted run keeps what it finished."""

    @abstractmethod
    def write(self, page: Page, raster: Raster | None) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Write whatever comes after the last page."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.finish()


def percent(confidence: float) -> str:
    return "<1%" if confidence < 0.005 else f"{min(confidence, 0.99):.0%}"


def bounds(font: Font) -> tuple[int, int, int, int]:
    """The upright rectangle around a font's regions, as `--box` takes it."""
    xs, ys = zip(*(corner for region in font.regions for corner in region.box))
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def whereabouts(font: Font, page: Page) -> str:
    """As in "2 lines, top left"."""
    x, y, width, height = bounds(font)
    row = ("top", "middle", "bottom")[min(int(3 * (y + height / 2) / (page.height or 1)), 2)]
    column = ("left", "centre", "right")[min(int(3 * (x + width / 2) / (page.width or 1)), 2)]
    return f"{counted(len(font.regions), 'line')}, {row} {column}".replace("middle centre", "centre")


def remarks(match: Match) -> list[str]:
    notes = [match.stands_in_for] if match.stands_in_for else []
    if match.twins:
        more = len(match.twins) - _TWINS_NAMED
        notes.append(
            f"same letters as {', '.join(match.twins[:_TWINS_NAMED])}" + (f" and {more} more" * (more > 0))
        )
    return notes + ["one of your fonts"] * match.added


def family_names(page: Page) -> list[str]:
    """The distinct answers on a page, for summaries."""
    names = (
        "(other script)" if font.status == "other-script" else font.matches[0].family for font in page.fonts
    )
    return list(dict.fromkeys(names))
