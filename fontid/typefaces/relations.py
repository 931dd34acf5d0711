"""What fontid knows of families beyond their letters. The two tables beside this file are model-labelled."""

import csv
from functools import cache
from pathlib import Path

from fontid.typefaces.names import plain_name

# Closest first. A metric twin has a row with a relation only if it also resembles its original.
_CLOSENESS = ("clone", "derivative", "metric twin", "revival", "look-alike")


def stands_in_for(family: str) -> str | None:
    """As in "a clone of Helvetica"."""
    row = _table("stand_ins").get(family)
    return f"a {row['relation']} of {row['of']}" if row and row["relation"] else None


def stand_ins(original: str) -> list[str]:
    """The open families that are documented to follow a design, closest first."""
    rows = [
        row
        for row in _table("stand_ins").values()
        if row["relation"] and plain_name(row["of"]) == plain_name(original)
    ]
    return [row["family"] for row in sorted(rows, key=lambda row: _CLOSENESS.index(row["relation"]))]


def is_common_stand_in(family: str) -> bool:
    """Whether free programs set everyday documents in it."""
    return _table("stand_ins").get(family, {}).get("common") == "1"


def category_of(family: str) -> str | None:
    """Font catalogues file blackletter under display, and typewriter faces under monospace."""
    return _table("categories").get(family, {}).get("category")


@cache
def _table(name: str) -> dict[str, dict[str, str]]:
    with Path(__file__).with_name(f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return {row["family"]: row for row in csv.DictReader(file)}
