"""One `fontid identify` run: feeding pages to the writers."""

import io
import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from fontid.cli.destinations import STANDARD_INPUT, check_destinations
from fontid.decoding.inputs import PageSource, input_files, page_sources
from fontid.decoding.raster import Box
from fontid.errors import InputError, UsageError
from fontid.identifier import Identifier
from fontid.options import checked_options
from fontid.output.records import JsonLinesWriter, MatchRows, PageRows
from fontid.output.writer import Writer
from fontid.results import Page
from fontid.terminal import notice, plain_console, status_console

_DEFAULT_TOP = 5


@dataclass(frozen=True)
class Request:
    paths: list[str]
    top: int | None
    format: str
    output: Path | None
    report: Path | None
    model: str | None
    box: Box | None
    words: bool
    measure: bool
    only: str | None
    row_per_page: bool


def run(request: Request) -> bool:
    """Return whether every input could be read."""
    options = checked_options(
        request.top or _DEFAULT_TOP, request.box, request.words, request.measure, request.only
    )
    check_destinations(request.paths, request.output, request.report)
    sources = _sources(request.paths)
    # A table and a report are laid out differently for one page.
    first = list(itertools.islice(sources, 2))
    if not first:
        raise InputError(f"there are no images or PDFs in {', '.join(request.paths)}")
    several, is_table = len(first) > 1, request.format == "table"
    quotes = bool(request.report) or not (request.row_per_page or (several and is_table))
    measure = options.measure or bool(request.report) or (is_table and not several)
    identifier = Identifier(request.model)
    answers = identifier.answers(
        itertools.chain(first, sources),
        replace(options, samples=quotes, measure=measure, pictures=bool(request.report)),
    )
    # A damaged model shows on the first page, and must not cost the last run's results.
    answers = itertools.chain([next(answers)], answers)

    all_read = True
    with ExitStack() as stack:
        stream = stack.enter_context(_opened(request.output))
        on_screen = stream.isatty()
        show_bar = several and sys.stderr.isatty() and (is_table or not on_screen)
        writers = [stack.enter_context(_writer(request, stream, several, show_bar and on_screen))]
        if request.report:
            from fontid.output.report import Report

            writers.append(stack.enter_context(Report(request.report, identifier.specimen, several)))
        advance = stack.enter_context(_progress(request.paths)) if show_bar else None
        for page, picture in answers:
            all_read &= not page.error
            if page.error and not (on_screen and is_table and several):
                notice(f"fontid: {page.label}: {page.error}")
            # The report first, so that it has every page that a stopped run has printed.
            for writer in reversed(writers):
                writer.write(page, picture)
            if advance:
                advance(page)
    if request.report:
        notice(f"Report written to {request.report}")
    return all_read


def _sources(paths: list[str]) -> Iterator[PageSource]:
    if paths.count(STANDARD_INPUT) > 1 or (STANDARD_INPUT in paths and sys.stdin.isatty()):
        raise UsageError("- stands for one picture or PDF that is piped in")
    for path in paths:
        if path == STANDARD_INPUT:
            yield from (source._replace(file=path) for source in page_sources([sys.stdin.buffer.read()]))
        else:
            yield from page_sources([path])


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
    if request.format == "jsonl":
        return JsonLinesWriter(stream)
    if request.format == "csv":
        return PageRows(stream) if request.row_per_page else MatchRows(stream)
    from fontid.output.tables import FontTables, PageList

    # Rows that share a screen with the progress bar must go through its console to scroll above it.
    console = status_console() if beside_bar else plain_console(stream)
    return PageList(console, request.top or 1) if several else FontTables(console)


@contextmanager
def _progress(paths: list[str]) -> Iterator[Callable[[Page], None]]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(bar_width=None), MofNCompleteColumn(), "files", TimeRemainingColumn(), "left")
    with Progress(
        *columns, console=status_console(), transient=True, expand=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=sum(1 for path in paths for _ in input_files(Path(path))))
        yield lambda page: bar.advance(task, page.page == 1)
