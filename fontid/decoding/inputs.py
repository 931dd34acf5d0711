"""From what the user named to a stream of pages that are ready to be decoded."""

import io
import os
import weakref
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, NoReturn, TypeAlias

import numpy as np
from PIL import Image, UnidentifiedImageError

from fontid.arrays import Pixels
from fontid.decoding.images import IMAGE_SUFFIXES, as_input_error, image_pages, open_image, raster_from_image
from fontid.decoding.pixels import from_array
from fontid.decoding.raster import Decoder, Raster
from fontid.errors import InputError, UsageError
from fontid.walk import walk

Input: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | Pixels
# Mail programs and print spoolers put their headers before a PDF's own.
_PDF_HEADER_WITHIN = 65_536


class PageSource(NamedTuple):
    # None for what was passed in memory.
    file: str | None
    number: int
    decoder: Decoder

    def decode(self, full_picture: bool = False) -> Raster:
        """Raises InputError, and nothing else."""
        try:
            return self.decoder(full_picture)
        except Exception as error:  # decoders raise many kinds
            raise as_input_error(error) from error


def looks_readable(path: Path) -> bool:
    """Tell whether a file's extension or content says that it is an image or a PDF."""
    if path.suffix.lower() in IMAGE_SUFFIXES | {".pdf"} or os.path.isdir(path):  # noqa: PTH112 (never raises)
        return True
    try:
        with path.open("rb") as file:
            # Any text may mention %PDF, so here it counts only at the start of a line.
            return bool(open_image(file)) or b"\n%PDF-" in b"\n" + file.read(1024).lstrip(b"\xef\xbb\xbf ")
    except Exception:  # anything that no decoder accepts is some other kind of file
        return False


def input_files(path: Path) -> Iterator[Path]:
    """A file that the user named is always an input; one in a folder has to look like one."""
    return filter(looks_readable, walk(path)) if os.path.isdir(path) else iter([path])  # noqa: PTH112


def page_sources(inputs: Iterable[Input]) -> Iterator[PageSource]:
    for item in inputs:
        if isinstance(item, str) and not item:
            raise UsageError("a path cannot be empty")
        if isinstance(item, str | os.PathLike):
            for path in input_files(Path(item)):
                yield from _numbered(os.fspath(path), path)
        elif isinstance(item, bytes):
            yield from _numbered(None, item)
        elif isinstance(item, Image.Image | np.ndarray):
            yield PageSource(None, 1, partial(_from_memory, item))
        else:
            raise UsageError(
                f"expected a path, bytes, a Pillow image or a NumPy array, not {type(item).__name__}"
            )


def _from_memory(image: Image.Image | Pixels, _: bool) -> Raster:
    return raster_from_image(image if isinstance(image, Image.Image) else from_array(image))


def _numbered(name: str | None, source: Path | bytes) -> Iterator[PageSource]:
    """What cannot be opened stands as a page that fails to decode."""
    number = 0
    try:
        for number, decoder in enumerate(_decoders(_opened(source)), 1):
            yield PageSource(name, number, decoder)
    except Exception as error:  # decoders raise many kinds
        yield PageSource(name, number + 1, partial(_fail, as_input_error(error)))


def _opened(source: Path | bytes) -> IO[bytes]:
    if isinstance(source, Path) and source.is_file():
        return source.open("rb")
    # A pipe cannot seek.
    return io.BytesIO(source if isinstance(source, bytes) else source.read_bytes())


def _decoders(file: IO[bytes]) -> Iterator[Decoder]:
    """The file stays open for as long as a page may need it."""
    try:
        image = open_image(file)
        head = b"" if image else file.read(_PDF_HEADER_WITHIN)
        if image:
            weakref.finalize(image, file.close)
            return image_pages(image)
        if (start := head.find(b"%PDF-")) < 0:
            raise UnidentifiedImageError if head else InputError("the file is empty")
        from fontid.decoding.pdf import Pdf

        return Pdf(file, start).pages()
    except Exception:
        file.close()
        raise


def _fail(error: InputError, _: bool) -> NoReturn:
    raise error
