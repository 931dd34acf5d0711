"""What a report of several pages says of them all: a row for each design, and what went wrong."""

import itertools
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from fontid.output import phrases
from fontid.results import Font, Page


class Appearance(NamedTuple):
    """A page, in a row's list."""

    number: int
    label: str
    share: float = 0
    # The row's largest font on the page.
    confidence: float = 0
    sure: bool = True


@dataclass
class Row:
    pages: list[Appearance] = field(default_factory=list)
    # A design has several names. Each one's share of the pages, summed, and a font that goes by it.
    shares: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    fonts: dict[str, Font] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return sorted(self.shares, key=lambda name: -self.shares[name])

    @property
    def total(self) -> float:
        return sum(self.shares.values())

    @property
    def unsure(self) -> int:
        return sum(not page.sure for page in self.pages)


class Overview:
    def __init__(self) -> None:
        self._designs: dict[str, Row] = defaultdict(Row)
        self._folders: list[str] | None = None
        self.counts: Counter[str] = Counter()
        self.blank: list[Appearance] = []
        self.failures: list[tuple[Appearance, str]] = []
        self.warnings: list[tuple[Appearance, str]] = []

    def add(self, page: Page, number: int) -> None:
        itself = Appearance(number, page.label)
        folders = page.label.split(os.sep)[:-1]  # noqa: PTH206 (the label must stay as it was typed)
        pairs = zip(folders, folders if self._folders is None else self._folders)
        self._folders = [own for own, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)]
        self.counts.update(pages=1, with_text=bool(page.fonts), warned=bool(page.warnings))
        self.warnings += [(itself, warning) for warning in page.warnings]
        if page.error:
            self.failures.append((itself, page.error))
        elif not page.fonts:
            self.blank.append(itself)

        designs = defaultdict(list)
        for font in page.fonts:
            best = font.matches[0]
            designs["" if font.status == "other-script" else min((best.family, *best.twins))].append(font)
        for design, fonts in designs.items():
            row, lead = self._designs[design], max(fonts, key=lambda font: font.share)
            share = sum(font.share for font in fonts)
            row.pages.append(
                Appearance(number, page.label, share, lead.matches[0].confidence, lead.status == "ok")
            )
            for font in fonts:
                name = font.matches[0].family if design else phrases.OTHER_SCRIPT
                row.shares[name] += font.share
                if name not in row.fonts or font.share > row.fonts[name].share:
                    row.fonts[name] = font

    @property
    def rows(self) -> list[Row]:
        return sorted(self._designs.values(), key=lambda row: -row.total)

    def short(self, label: str) -> str:
        """Without the folder that all pages share."""
        return label.removeprefix("".join(folder + os.sep for folder in self._folders or ()))
