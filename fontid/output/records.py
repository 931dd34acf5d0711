"""Output for programs and spreadsheets."""

import csv
import json
import re
from typing import TextIO

from fontid.output.writer import Writer, bounds
from fontid.reading.pages import Raster
from fontid.results import Page
from fontid.terminal import printable

_MATCH_COLUMNS = (
    "family",
    "style",
    "weight",
    "italic",
    "confidence",
    "category",
    "licence",
    "url",
    "stands_in_for",
)
_COLUMNS = (
    "file",
    "page",
    "status",
    "font",
    "rank",
    *_MATCH_COLUMNS,
    "twins",
    "lines",
    "x",
    "y",
    "width",
    "height",
    "error",
)


_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[-=+@])")


class JsonLinesWriter(Writer):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, page: Page, raster: Raster | None) -> None:
        print(json.dumps(page.to_dict()), file=self._stream, flush=True)


class CsvWriter(Writer):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        if not stream.isatty():
            # Without a byte order mark, Excel does not read the file as UTF-8.
            stream.write("\ufeff")
        self._writer = csv.DictWriter(stream, _COLUMNS)
        self._writer.writeheader()

    def write(self, page: Page, raster: Raster | None) -> None:
        rows: list[dict[str, object]] = [
            {"status": font.status, "font": number, "rank": rank, "twins": ", ".join(match.twins)}
            | {name: getattr(match, name) for name in _MATCH_COLUMNS}
            | dict(zip(("lines", "x", "y", "width", "height"), (len(font.regions), *bounds(font))))
            for number, font in enumerate(page.fonts, 1)
            for rank, match in enumerate(font.matches, 1)
        ]
        for row in rows or [{"status": "error" if page.error else "no text", "error": page.error}]:
            cells = {"file": page.file, "page": page.page} | row
            self._writer.writerow({name: _inert(value) for name, value in cells.items()})
        self._stream.flush()


def _inert(value: object) -> object:
    """Keep a spreadsheet from taking text for a formula, even one that splits cells at semicolons."""
    if not isinstance(value, str):
        return value
    return _FORMULA_START.sub(r"\1'", printable(value))
