"""Output for programs and spreadsheets."""

import csv
import json
import re
from abc import abstractmethod
from typing import TextIO

from fontid.arrays import Pixels
from fontid.output.phrases import bounds, full_name
from fontid.output.writer import Writer
from fontid.results import Page
from fontid.terminal import printable

_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[-=+@])")


class JsonLinesWriter(Writer):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, page: Page, picture: Pixels | None) -> None:
        print(json.dumps(page, default=vars), file=self._stream, flush=True)


class _CsvWriter(Writer):
    columns: str

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        if not stream.isatty():
            # Without a byte order mark, Excel does not read the file as UTF-8.
            stream.write("\ufeff")
        self._writer = csv.DictWriter(stream, self.columns.split())
        self._writer.writeheader()

    def write(self, page: Page, picture: Pixels | None) -> None:
        common = {
            "file": page.file,
            "page": page.page,
            "error": page.error,
            "error_code": page.error_code,
            "dpi": page.dpi,
            "warnings": " ".join(page.warnings),
        }
        for row in self.rows(page) if page.fonts else [{"status": "error" if page.error else "no text"}]:
            cells = row | common
            self._writer.writerow({name: _inert(cells.get(name)) for name in self._writer.fieldnames})
        self._stream.flush()

    @abstractmethod
    def rows(self, page: Page) -> list[dict[str, object]]: ...


class MatchRows(_CsvWriter):
    columns = (
        "file page status font rank family style weight italic confidence category licence url stands_in_for "
        "twins lines x y width height error script share sample commercial maker free_alternatives source "
        "warnings error_code dpi size points colour spacing css"
    )

    def rows(self, page: Page) -> list[dict[str, object]]:
        rows = []
        for number, font in enumerate(page.fonts, 1):
            place = dict(
                zip(
                    ("font", "lines", "x", "y", "width", "height"), (number, len(font.regions), *bounds(font))
                )
            )
            place |= {
                name: getattr(font, name)
                for name in ("status", "script", "share", "sample", "spacing", "css")
            }
            place |= vars(font.main_region)
            rows += [vars(match) | place | {"rank": rank} for rank, match in enumerate(font.matches, 1)]
        return rows


class PageRows(_CsvWriter):
    columns = (
        "file page status family style confidence share category script free_alternatives other_fonts "
        "warnings error error_code dpi size points colour"
    )

    def rows(self, page: Page) -> list[dict[str, object]]:
        main, *others = page.fonts
        names = tuple(dict.fromkeys(full_name(font.matches[0]) for font in others if font.status == "ok"))
        own = {"status": main.status, "share": main.share, "script": main.script, "other_fonts": names}
        return [vars(main.matches[0]) | vars(main.main_region) | own]


def _inert(value: object) -> object:
    """Keep a spreadsheet from taking text for a formula, even one that splits cells at semicolons."""
    value = ", ".join(value) if isinstance(value, tuple) else value
    return _FORMULA_START.sub(r"\1'", printable(value)) if isinstance(value, str) else value
