"""One `fontid identify` run: checking the destinations, then feeding pages to the writers."""

import io
import itertools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from fontid.errors import InputError, UsageError, cause
from fontid.identifier import Identifier
from fontid.output.records import CsvWriter, JsonLinesWriter
from fontid.output.writer import Writer
from fontid.pipeline import Box
from fontid.reading.inputs import input_files
from fontid.reading.pages import looks_readable
from fontid.results import Page
from fontid.terminal import notice, status_console

_DEFAULT_TOP = 5


@dataclass(frozen=True)
class Request:
    paths: list[Path]
    top: int | None
    format: str
    output: Path | None
    report: Path | None
    model: str | None
    box: Box | None


def run(request: Request) -> bool:
    """Return whether every input could be read."""
    _check_destinations(request)
    identifier = Identifier(request.model)
    results = identifier.stream_with_pixels(request.paths, request.top or _DEFAULT_TOP, request.box)
    # A table and a report are laid out differently for one page; records need not wait to find out.
    first = list(itertools.islice(results, 2 if request.format == "table" or request.report else 1))
    if not first:
        raise InputError(f"there are no images or PDFs in {', '.join(map(str, request.paths))}")
    several = len(first) > 1 or any(path.is_dir() for path in request.paths) or len(request.paths) > 1

    all_read = True
    with ExitStack() as stack:
        stream = stack.enter_context(_opened(request.output))
        on_screen = stream.isatty()
        show_bar = several and sys.stderr.isatty() and (request.format == "table" or not on_screen)
        writers = [stack.enter_context(_writer(request, stream, len(first) > 1, show_bar and on_screen))]
        if request.report:
            from fontid.output.report import Report

            writers.append(stack.enter_context(Report(request.report, identifier, len(first) > 1)))
        advance = stack.enter_context(_progress(request.paths)) if show_bar else None
        errors_in_table = on_screen and request.format == "table" and len(first) > 1
        for page, raster in itertools.chain((first.pop(0) for _ in range(len(first))), results):
            if page.error:
                all_read = False
                if not errors_in_table:
                    notice(f"fontid: {page.label}: {page.error}")
            for writer in writers:
                writer.write(page, raster)
            if advance:
                advance(page)
    if request.report:
        notice(f"Report written to {request.report}")
    return all_read


def _check_destinations(request: Request) -> None:
    named = {"--output": request.output, "--report": request.report}
    destinations = {flag: path for flag, path in named.items() if path}
    if len({path.resolve() for path in destinations.values()}) < len(destinations):
        raise UsageError("--output and --report name the same file")
    existing = [path for path in request.paths if os.path.exists(path)]  # noqa: PTH110 (never raises)
    for flag, path in destinations.items():
        # Results can stream into a pipe or a device, but a report replaces its file.
        if path.is_dir() or (path is request.report and path.exists() and not path.is_file()):
            raise UsageError(f"{flag} {path} is not a file")
        if path.is_file() and (looks_readable(path) or any(map(path.samefile, existing))):
            raise UsageError(f"{flag} {path} would overwrite an input, an image or a PDF")
        if not path.exists() and looks_readable(path):
            raise UsageError(f"{flag} {path} is named like an image, but the results are text")
        try:
            _try_writing(path)
        except OSError as error:
            raise UsageError(f"{flag} {path} cannot be written: {cause(error).lower()}") from error
        if not existing:
            raise InputError(f"{request.paths[0]}: no such file or directory")


def _try_writing(path: Path) -> None:
    if path.is_file():
        path.open("a").close()
    elif not os.path.lexists(path):
        path.touch()
        path.unlink()


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    if path:
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
    else:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        yield sys.stdout


def _writer(request: Request, stream: TextIO, several: bool, beside_bar: bool) -> Writer:
    if request.format != "table":
        return CsvWriter(stream) if request.format == "csv" else JsonLinesWriter(stream)
    from fontid.output.tables import FontTables, PageRows
    from fontid.terminal import plain_console

    # Rows that share a screen with the progress bar must go through its console to scroll above it.
    console = status_console() if beside_bar else plain_console(stream)
    return PageRows(console, request.top or 1) if several else FontTables(console)


@contextmanager
def _progress(paths: list[Path]) -> Iterator[Callable[[Page], None]]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(bar_width=None), MofNCompleteColumn(), "files", TimeRemainingColumn(), "left")
    with Progress(
        *columns, console=status_console(), transient=True, expand=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=sum(1 for path in paths for _ in input_files(path)))
        yield lambda page: bar.advance(task, page.page == 1)
