"""`fontid identify`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from fontid.cli.options import BoxOption, ModelOption, parse_box


def identify(
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Images, PDFs or folders; - reads standard input.")
    ],
    top: Annotated[
        int | None, Option(min=1, help="Matches per font.  [default: 5, or 1 in a table of several pages]")
    ] = None,
    format: Annotated[
        Literal["table", "jsonl", "csv"] | None, Option(help="[default: table, or what --output ends in]")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the results here.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page with specimens.")
    ] = None,
    model: ModelOption = None,
    box: BoxOption = None,
    words: Annotated[
        bool, Option("--words", help="Read every word, to find single words in another font.")
    ] = False,
    measure: Annotated[
        bool, Option("--measure", help="Give each line's size, colour and baseline, and each font's CSS.")
    ] = False,
    only: Annotated[
        Literal["free", "mine"] | None,
        Option(help="Match only open and freeware families, or only those you added."),
    ] = None,
    rows: Annotated[
        Literal["match", "page"] | None, Option(help="What a row of the CSV is.  [default: match]")
    ] = None,
    expect: Annotated[
        list[str] | None,
        Option(metavar="FAMILY", help="List text in any other family, and exit with 3. May be repeated."),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on from --output: read only what is new, changed or failed.")
    ] = False,
    pages: Annotated[str | None, Option(metavar="1-3,7", help="Read only these pages of each file.")] = None,
    jobs: Annotated[
        int | None, Option(min=1, metavar="N", help="Use N processes.  [default: one a core, in a large run]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Read the pages on this Dask cluster.")
    ] = None,
) -> None:
    """Name the fonts in images, PDFs and folders of them."""
    area = parse_box(box)
    from fontid.cli.batch import Request, run
    from fontid.identifier import Keywords

    more = Keywords(measure=measure, only=only, expect=expect, pages=pages, jobs=jobs, scheduler=scheduler)
    raise typer.Exit(run(Request(paths, top, format, rows, output, report, resume, model, area, words, more)))
