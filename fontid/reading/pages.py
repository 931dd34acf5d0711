"""The one place that knows file formats: images and PDFs go in, pages of pixels come out."""

import math
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from fontid.arrays import Pixels
from fontid.errors import InputError, cause
from fontid.reading.pixels import readable

# An A3 page at 1200 dpi has 278 million.
PIXEL_LIMIT = 320_000_000
# Larger pages are reduced to this: their text is still larger than the network's input.
_WORKING_PIXELS = 20_000_000
_PDF_DPI = 200
_PDF_PIXELS = 16_000_000
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF", "JPEG2000", "PPM")
IMAGE_SUFFIXES = frozenset(
    [
        ".avif",
        ".bmp",
        ".gif",
        ".heic",
        ".heif",
        ".j2k",
        ".jfif",
        ".jp2",
        ".jpe",
        ".jpeg",
        ".jpf",
        ".jpg",
        ".jpx",
        ".pbm",
        ".pgm",
        ".png",
        ".ppm",
        ".tif",
        ".tiff",
        ".webp",
    ]
)
# PDFium cannot be used by two threads at once.
_pdfium_lock = threading.Lock()

pi_heif.register_heif_opener()


@dataclass(frozen=True)
class Raster:
    # Grey or RGB, the right way up by the file's tags.
    pixels: Pixels
    # Width and height as a viewer shows the page, which `pixels` may be a reduction of.
    size: tuple[int, int]


def looks_readable(path: Path) -> bool:
    """Tell whether a file's extension or content says that it is an image or a PDF."""
    if path.suffix.lower() in IMAGE_SUFFIXES | {".pdf"} or os.path.isdir(path):  # noqa: PTH112 (never raises)
        return True
    try:
        with path.open("rb") as file:
            return _is_pdf(file) or bool(_open_image(file))
    except Exception:  # anything that no decoder accepts is some other kind of file
        return False


def read_pages(path: Path) -> Iterator[Raster | InputError]:
    """Yield each page, or the error that stands in its place. Nothing is raised."""
    try:
        with path.open("rb") as file:
            if not file.peek(1):
                raise InputError("the file is empty")
            yield from _pdf_pages(file) if _is_pdf(file) else _image_pages(_open_image(file))
    except Exception as error:  # decoders raise many kinds
        yield as_input_error(error)


def decode_image(file: Path | IO[bytes]) -> Image.Image:
    """Return a data set's image, upright and in mode L or RGB."""
    try:
        with _open_image(file) as image:
            return Image.fromarray(raster_from_image(image, in_place=True).pixels)
    except Exception as error:
        raise as_input_error(error) from error


def raster_from_image(image: Image.Image, in_place: bool = False) -> Raster:
    """Decode an opened image's current frame. `in_place` saves a copy, but may change `image`."""
    width, height = image.size
    if not width * height:
        raise InputError("the image has no pixels")
    if width * height > PIXEL_LIMIT:
        raise InputError(f"{width} × {height} pixels is over the limit of {PIXEL_LIMIT // 10**6} megapixels")
    if in_place and (factor := _reduction(image)) > 1:
        image.draft(None, (width // factor, height // factor))
    if in_place:
        ImageOps.exif_transpose(image, in_place=True)
    else:
        image = ImageOps.exif_transpose(image)
    if (image.width > image.height) != (width > height):
        width, height = height, width
    image = readable(image)
    if (factor := _reduction(image)) > 1:
        image = image.reduce(factor)
    return Raster(np.asarray(image), (width, height))


def _reduction(image: Image.Image) -> int:
    return math.ceil(math.sqrt(image.width * image.height / _WORKING_PIXELS))


def _is_pdf(file: IO[bytes]) -> bool:
    head = file.read(16)
    file.seek(0)
    return head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"%PDF-")


def _open_image(file: Path | IO[bytes]) -> Image.Image:
    # Pillow's limit is below a large scan, and it checks each page again; `raster_from_image` applies ours.
    Image.MAX_IMAGE_PIXELS = None
    return Image.open(file, formats=_FORMATS)


def _image_pages(image: Image.Image) -> Iterator[Raster | InputError]:
    """Other formats' further frames are animation, previews or depth maps, not pages."""
    number = 0
    while True:
        try:
            yield raster_from_image(image, in_place=True)
        except Exception as error:
            yield as_input_error(error)
        if image.format != "TIFF":
            return
        try:
            image.seek(number := number + 1)
        except EOFError:
            return


def _pdf_pages(file: IO[bytes]) -> Iterator[Raster | InputError]:
    import pypdfium2

    def draw(number: int) -> Raster:
        page = document[number]
        width, height = page.get_size()
        scale = min(_PDF_DPI / 72, math.sqrt(_PDF_PIXELS / (width * height)))
        bitmap = page.render(scale, rev_byteorder=True)
        pixels = bitmap.to_numpy()[..., :3].copy()
        bitmap.close()
        page.close()
        return Raster(pixels, (pixels.shape[1], pixels.shape[0]))

    with _pdfium_lock:
        try:
            document = pypdfium2.PdfDocument(file)
        except pypdfium2.PdfiumError as error:
            locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
            raise InputError(
                f"the PDF is {'password-protected' if locked else 'damaged or cut off'}"
            ) from error
        count = len(document)
    try:
        for number in range(count):
            try:
                with _pdfium_lock:
                    page = draw(number)
                yield page
            except Exception as error:
                yield as_input_error(error)
    finally:
        with _pdfium_lock:
            document.close()


def as_input_error(error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    if isinstance(error, UnidentifiedImageError):
        return InputError("not an image or a PDF, or too damaged to tell")
    if isinstance(error, OSError) and error.errno:
        return InputError(cause(error).lower())
    return InputError(f"damaged or cut off: {cause(error)}")
