"""Reading the lists and tables that come with training data, however they were saved."""

import csv
import io
from pathlib import Path

from charset_normalizer import from_bytes

from fontid.errors import InputError

# What Notepad and spreadsheets write for Western text; a wider choice misreads short files.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    match = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1.0).best()
    if match is None:
        raise InputError(f"{path} is not text: save it as UTF-8")
    return str(match).removeprefix("\ufeff")


def read_table(path: Path, required: tuple[str, ...]) -> list[dict[str, str]]:
    """Return a CSV file's rows by lower-case column name, or none if there is no such file."""
    if not path.exists():
        return []
    text = read_text(path)
    if text.startswith("sep="):
        text = text.partition("\n")[2]
    delimiter = max(",;\t|", key=text.partition("\n")[0].count)
    try:
        header, *rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)) or [[]]
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from error
    columns = [name.strip().lower() for name in header]
    if missing := [name for name in required if name not in columns]:
        raise InputError(f"{path} has no column {missing[0]!r}")
    records = [dict(zip(columns, map(str.strip, row))) for row in rows]
    return [record for record in records if all(record.get(name) for name in required)]
