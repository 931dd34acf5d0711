"""Adding, listing and removing fonts: the Python API behind `fontid fonts`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from fontid.decoding.images import IMAGE_SUFFIXES
from fontid.decoding.inputs import input_files, looks_readable
from fontid.decoding.raster import Box
from fontid.engine import Engine
from fontid.errors import InputError, UsageError
from fontid.library.embedding import references_of
from fontid.library.files import faces_from_file
from fontid.library.index import AddedFace, added_faces, editing
from fontid.library.installed import installed_font_folders
from fontid.library.pictures import face_from_picture, faces_from_pdf
from fontid.options import checked_options
from fontid.terminal import track
from fontid.typefaces.faces import FONT_SUFFIXES, font_files
from fontid.typefaces.names import plain_name


class Addition(NamedTuple):
    new: list[AddedFace]
    # Faces that had been added before.
    known: list[AddedFace]
    # The files that gave no face, each with the cause.
    skipped: dict[Path, str]
    # Whether the model in use can rank added fonts.
    ranked: bool


def add_fonts(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] = (),
    name: str | None = None,
    box: Box | None = None,
    installed: bool = False,
) -> Addition:
    """Add font files, folders of them and PDFs' embedded fonts; or, with `name`, the font in pictures."""
    named = [paths] if isinstance(paths, str | bytes) or not isinstance(paths, Iterable) else list(paths)
    if not all(isinstance(path, str | os.PathLike) and path for path in named):
        raise UsageError("fonts are added from files: give their paths")
    files = _files(list(map(Path, named)) + (installed_font_folders() if installed else []), name, box)
    box = checked_options(box=box).box
    in_use = Engine(added_fonts=False)
    # Only a model that has learned many fonts can find text in a picture, or tell what the catalogue lacks.
    reader = in_use if in_use.ranks_unseen else Engine("default", added_fonts=False)

    found: dict[str, AddedFace] = {}
    skipped = {}
    with editing() as faces:
        for file in track(files, "Reading fonts", len(files)):
            try:
                found |= {face.key: face for face in _faces(file, name, box, reader)}
            except InputError as error:
                skipped[file] = str(error)
        # Before the index changes, so that a stopped command leaves no work to the next one.
        if in_use.ranks_unseen:
            references_of(list(found.values()), in_use.network)
        new = [face for key, face in found.items() if key not in faces]
        renewed = {(face.family, face.style) for face in new}
        for key in [
            key for key, face in faces.items() if (face.family, face.style) in renewed and not face.is_whole()
        ]:
            del faces[key]
        known = [face for key, face in found.items() if key in faces]
        faces |= found
    return Addition(new, known, skipped, in_use.ranks_unseen)


def added_fonts() -> list[AddedFace]:
    return sorted(added_faces(), key=lambda face: (face.family.casefold(), face.italic, face.weight))


def remove_font(family: str) -> None:
    """Remove an added family. Its original files are not touched."""
    with editing() as faces:
        keys = [key for key, face in faces.items() if face.family.casefold() == family.casefold()]
        keys = keys or [key for key, face in faces.items() if plain_name(face.family) == plain_name(family)]
        if not keys:
            raise InputError(f"{family!r} is not an added family: `fontid fonts list` shows those that are")
        for key in keys:
            del faces[key]


def _files(places: list[Path], name: str | None, box: Box | None) -> list[Path]:
    if name is None:
        if box is not None or any(place.suffix.lower() in IMAGE_SUFFIXES for place in places):
            raise UsageError("a font from a picture needs its family's name: give --name")
        return [file for place in places for file in (font_files(place) if place.is_dir() else [place])]
    if not isinstance(name, str) or not plain_name(name):
        raise UsageError(f"{name!r} cannot name a family")
    if any(place.suffix.lower() in FONT_SUFFIXES for place in places):
        raise UsageError("--name is for pictures: a font file has a name of its own")
    return [file for place in places for file in input_files(place)]


def _faces(file: Path, name: str | None, box: Box | None, reader: Engine) -> list[AddedFace]:
    if name is not None:
        return [face_from_picture(reader, file, " ".join(name.split()), box)]
    return (
        faces_from_pdf(reader, file)
        if file.suffix.lower() not in FONT_SUFFIXES and looks_readable(file)
        else faces_from_file(file)
    )
