"""From what the user named to a stream of pages."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image

from fontid.arrays import Pixels
from fontid.errors import InputError, UsageError
from fontid.reading.pages import Raster, as_input_error, looks_readable, raster_from_image, read_pages
from fontid.walk import walk

Input: TypeAlias = str | os.PathLike[str] | Image.Image | Pixels


class Sheet(NamedTuple):
    file: str | None
    number: int
    content: Raster | InputError


def input_files(path: Path) -> Iterator[Path]:
    """A file that the user named is always an input; one in a folder has to look like one."""
    return filter(looks_readable, walk(path)) if os.path.isdir(path) else iter([path])  # noqa: PTH112


def read_inputs(inputs: Iterable[Input]) -> Iterator[Sheet]:
    for item in inputs:
        if isinstance(item, str | os.PathLike):
            for path in input_files(Path(item)):
                for number, content in enumerate(read_pages(path), 1):
                    yield Sheet(os.fspath(path), number, content)
        elif isinstance(item, Image.Image | np.ndarray):
            yield Sheet(None, 1, _from_memory(item))
        else:
            raise UsageError(f"expected a path, a Pillow image or a NumPy array, not {type(item).__name__}")


def _from_memory(image: Image.Image | Pixels) -> Raster | InputError:
    try:
        return raster_from_image(image if isinstance(image, Image.Image) else Image.fromarray(image))
    except Exception as error:  # an opened file is decoded only now, and decoders raise many kinds
        return as_input_error(error)
