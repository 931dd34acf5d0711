"""Listing a folder's files, the same way for images, fonts and data sets."""

import os
import re
from collections.abc import Iterator
from pathlib import Path


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts page2 before page10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def walk(folder: Path) -> Iterator[Path]:
    """Yield the visible files at any depth, in a stable order, entering each folder once.

    A folder that cannot be listed is yielded itself, so that opening it reports the cause.
    """
    entered: set[Path] = set()
    pending = [(folder, True)]
    while pending:
        path, is_folder = pending.pop()
        if not is_folder:
            yield path
            continue
        if (real := path.resolve()) in entered:
            continue
        entered.add(real)
        try:
            entries = [entry for entry in os.scandir(path) if not entry.name.startswith(".")]
        except OSError:
            yield path
            continue
        for entry in sorted(entries, key=lambda entry: natural_order(entry.name), reverse=True):
            child = Path(entry.path)
            if entry.is_symlink():
                pending.append((child, child.is_dir()))
            elif entry.is_dir() or entry.is_file():
                pending.append((child, entry.is_dir()))
