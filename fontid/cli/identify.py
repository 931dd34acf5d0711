"""`fontid identify`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from fontid.cli.train import ModelOption
from fontid.errors import ExitCode, UsageError


def identify(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Images, PDFs or folders.", readable=False)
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
    box: Annotated[str | None, Option(metavar="X,Y,W,H", help="Look only in this area, in pixels.")] = None,
) -> None:
    """Name the fonts in images, PDFs and folders of them."""
    area = None if box is None else _parse_box(box)
    if format is None:
        suffix = output.suffix.lower() if output else ""
        format = "csv" if suffix == ".csv" else "jsonl" if suffix == ".jsonl" else "table"
    from fontid.cli.batch import Request, run

    if not run(Request(paths, top, format, output, report, model, area)):
        raise typer.Exit(ExitCode.BAD_INPUT)


def _parse_box(text: str) -> tuple[int, int, int, int]:
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise UsageError(f"--box takes four whole numbers, X,Y,W,H, not {text!r}") from None
    return x, y, width, height
