"""`fontid fonts`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fontid.errors import ExitCode, InputError, UsageError
from fontid.results import style_name
from fontid.terminal import counted, notice, printable, track

app = typer.Typer(help="Make your own fonts candidates, without training.", no_args_is_help=True)


@app.command()
def add(
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH]...", help="Font files or folders.")] = None,
    installed: Annotated[
        bool, Option("--installed", help="Add the system's and your own installed fonts.")
    ] = False,
) -> None:
    """Add fonts."""
    if not paths and not installed:
        raise UsageError("name font files or folders, or give --installed")
    from fontid.matching.added import embed_added
    from fontid.model import store
    from fontid.model.manifest import REFERENCES_FILE
    from fontid.model.network import Network
    from fontid.typefaces import library
    from fontid.typefaces.faces import font_files
    from fontid.typefaces.installed import installed_font_folders

    places = [*(paths or []), *(installed_font_folders() if installed else [])]
    files = [file for place in places for file in (font_files(place) if place.is_dir() else [place])]
    found: dict[str, library.AddedFace] = {}
    with library.editing() as faces:
        for file in track(files, "Reading fonts", len(files)):
            try:
                found |= {added.key: added for added in library.store_subsets(file)}
            except InputError as error:
                notice(f"Skipped {file}: {error}")
        if not found:
            raise InputError("found no usable fonts")
        new = found.keys() - faces.keys()
        faces |= found

    model = store.locate(None)
    if (model / REFERENCES_FILE).exists():
        embed_added(Network(model, threads=1), library.added_faces())
    else:
        notice("The model in use cannot rank added fonts; the default model can.")
    known = len(found) - len(new)
    print(f"Added {counted(len(new), 'face')}" + (f"; {known:,} had been added before" if known else ""))
    if not all(place.exists() for place in places):
        raise typer.Exit(ExitCode.BAD_INPUT)


@app.command("list")
def list_fonts() -> None:
    """Show the added fonts."""
    from fontid.output.listings import print_listing
    from fontid.typefaces.library import added_faces

    styles = defaultdict(set)
    for added in added_faces():
        styles[added.face.family].add((added.face.italic, added.face.weight))
    if not styles:
        print("No fonts have been added. Try: fontid fonts add --installed")
        return
    rows = [
        (family, ", ".join(style_name(weight, italic) for italic, weight in sorted(styles[family])))
        for family in sorted(styles, key=str.casefold)
    ]
    print_listing(("Family", "Styles"), rows)


@app.command()
def remove(family: str) -> None:
    """Remove an added family. Its original files are not touched."""
    from fontid.typefaces import library

    with library.editing() as faces:
        keys = [key for key, added in faces.items() if added.face.family.casefold() == family.casefold()]
        if not keys:
            raise InputError(f"{family!r} is not an added family: `fontid fonts list` shows those that are")
        for key in keys:
            del faces[key]
    print(f"Removed {printable(family)}")
