"""Which open families stand in for well-known fonts. The table beside this file is model-labelled."""

import csv
from functools import cache
from pathlib import Path


def stands_in_for(family: str, common_only: bool = False) -> str | None:
    """Describe a family's relation, as in "a clone of Helvetica". Common ones fill everyday documents."""
    row = _relations().get(family)
    if row is None or (common_only and row["common"] != "1"):
        return None
    return f"a {row['relation']} of {row['of']}"


@cache
def _relations() -> dict[str, dict[str, str]]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        return {row["family"]: row for row in csv.DictReader(file)}
