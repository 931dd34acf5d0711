"""`fontid identify`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from fontid.cli.options import BoxOption, ModelOption, parse_box
from fontid.errors import ExitCode, UsageError

_SUFFIX_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
# A file with one of these names would be opened by a program that cannot read what fontid writes.
_FOREIGN_SUFFIXES = (
    ".json .xlsx .xls .xlsm .ods .numbers .tsv .html .htm .xml .yaml .yml .docx .doc .odt .rtf .parquet "
    ".sqlite .db .zip .gz"
)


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
        Literal["free", "mine"] | None, Option(help="Match only open families, or only those you added.")
    ] = None,
    rows: Annotated[
        Literal["match", "page"] | None, Option(help="What a row of the CSV is.  [default: match]")
    ] = None,
) -> None:
    """Name the fonts in images, PDFs and folders of them."""
    area, chosen = parse_box(box), _format(format, output, rows)
    from fontid.cli.batch import Request, run

    if not run(
        Request(paths, top, chosen, output, report, model, area, words, measure, only, rows == "page")
    ):
        raise typer.Exit(ExitCode.BAD_INPUT)


def _format(given: str | None, output: Path | None, rows: str | None) -> str:
    suffix = output.suffix.lower() if output else ""
    if suffix in _FOREIGN_SUFFIXES.split() and (suffix, given) != (".json", "jsonl"):
        hint = (
            "--report writes HTML"
            if suffix.startswith(".htm")
            else "name it .csv for a spreadsheet, or .jsonl for a program"
        )
        raise UsageError(f"--output cannot write {suffix} files: {hint}")
    chosen = given or _SUFFIX_FORMATS.get(suffix) or ("csv" if rows else "table")
    if rows == "page" and chosen != "csv":
        raise UsageError(f"--rows page is for CSV, not for the {chosen} format")
    return chosen
