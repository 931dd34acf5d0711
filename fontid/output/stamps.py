"""What each row of a results file says about how it was made, and reading a file's rows back."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from fontid.errors import UsageError
from fontid.output.records import STAMP, Layout
from fontid.results import Tally
from fontid.terminal import printable

# A file's place, however its path was spelled, and the digest of its name.
FileKey: TypeAlias = tuple[str, str]


def digest(value: object, length: int) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:length]


def name_digest(name: str) -> str:
    """A CSV spells some names alike, and this tells them apart."""
    return digest(Path(name).name, 4)


def file_key(name: str, own_digest: str) -> FileKey:
    return os.path.abspath(printable(name)), own_digest  # noqa: PTH100 (a file that is gone has a key too)


class Stamp(NamedTuple):
    """Every row carries its own, so a results file needs no other, and no kill can part the two."""

    # Digests.
    options: str
    model: str
    name: str
    version: str
    # Of the file.
    pages: int
    # Of the page.
    rows: int
    tally: Tally

    def __str__(self) -> str:
        return ".".join(map(str, (*self[:-1], *self.tally)))

    @classmethod
    def parsed(cls, text: str) -> "Stamp":
        options, model, name, version, *counts = text.split(".")
        pages, rows, *tally = map(int, counts)
        return cls(options, model, name, version, pages, rows, Tally(*tally))


class Record(NamedTuple):
    """A page in a results file."""

    file: FileKey
    number: int
    stamp: Stamp
    path: Path
    # The offset and length of each row.
    spans: tuple[tuple[int, int], ...]


def stored_records(path: Path, layout: Layout) -> Iterator[Record]:
    """Yield the pages that have all their rows. A kill may have cut the last one short."""
    header = layout.header(stamped=True).encode()
    unfinished: dict[tuple[FileKey, int, Stamp], tuple[tuple[int, int], ...]] = {}
    with path.open("rb") as file:
        start = file.read(len(header or layout.opening))
        if not (header or layout.opening.encode()).startswith(start):
            raise UsageError(
                f"{path} cannot be resumed: it has another format, other --rows or other columns"
            )
        end = file.seek(len(header))
        for number, line in enumerate(file, 1 + bool(header)):
            offset, end = end, end + len(line)
            if not line.endswith(b"\n") or line.isspace():
                continue
            try:
                row = layout.parsed(line.decode())
                stamp = Stamp.parsed(row[STAMP])
                key = file_key(row["file"] or "", stamp.name), int(row["page"]), stamp
            except (ValueError, TypeError, KeyError, AttributeError):
                raise UsageError(
                    f"{path} cannot be resumed: line {number} is not as --output wrote it"
                ) from None
            spans = (*unfinished.pop(key, ()), (offset, len(line)))
            if len(spans) == stamp.rows:
                yield Record(*key, path, spans)
            else:
                unfinished[key] = spans
