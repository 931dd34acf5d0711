"""Refusing a destination that would lose an input, or cannot be written, before the work starts."""

import os
from pathlib import Path

from fontid.decoding.inputs import looks_readable
from fontid.errors import InputError, UsageError, cause

STANDARD_INPUT = "-"


def check_destinations(paths: list[str], output: Path | None, report: Path | None) -> None:
    named = {"--output": output, "--report": report}
    destinations = {flag: path for flag, path in named.items() if path}
    if len({path.resolve() for path in destinations.values()}) < len(destinations):
        raise UsageError("--output and --report name the same file")
    existing = [path for path in paths if path == STANDARD_INPUT or os.path.exists(path)]  # noqa: PTH110 (never raises)
    for flag, path in destinations.items():
        # Results can stream into a pipe or a device, but a report replaces its file.
        if path.is_dir() or (path is report and path.exists() and not path.is_file()):
            raise UsageError(f"{flag} {path} is not a file")
        if path.is_file() and (
            looks_readable(path) or any(path.samefile(other) for other in existing if other != STANDARD_INPUT)
        ):
            raise UsageError(f"{flag} {path} would overwrite an input, an image or a PDF")
        if not path.exists() and looks_readable(path):
            raise UsageError(f"{flag} {path} is named like an image, but the results are text")
        try:
            _try_writing(path)
        except OSError as error:
            raise UsageError(f"{flag} {path} cannot be written: {cause(error).lower()}") from error
        if not existing:
            raise InputError(f"{paths[0]}: no such file or directory")


def _try_writing(path: Path) -> None:
    if path.is_file():
        path.open("a").close()
    elif not os.path.lexists(path):
        path.touch()
        path.unlink()
