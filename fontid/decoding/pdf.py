"""PDF pages, through PDFium.

Text whose font is named is noted and lifted off; the rest is left to be read.
"""

import io
import logging
import math
import threading
import weakref
from collections.abc import Iterator
from functools import partial
from typing import IO

import cv2
import numpy as np
import pypdfium2
from pypdfium2 import raw

from fontid.arrays import Floats, Integers, Pixels
from fontid.decoding.pdf_text import PageObjects, joined_runs
from fontid.decoding.raster import WORKING_PIXELS, Box, DeclaredRun, Decoder, Raster
from fontid.errors import InputError

_DPI = 200
# At this part of the full size, the smallest print still leaves a trace, of at least this many greys.
_DRAFT, _TRACE = 0.3, 8
# The longest runs of each font, whose words tell its script and give its sample.
_QUOTED_RUNS = 3
# How far each corner of a run moves in, as a share of its height: commas and full stops lie low.
_QUOTED_INSET = np.array([[0.35], [0.35], [0.25], [0.25]])
_MARGIN = 24
_CHUNK = 2**22
_SUBSTITUTES = "Some text is in a font that is neither named nor embedded: its matches are for a substitute."
# PDFium cannot be used by two threads at once.
_pdfium = threading.RLock()


class Pdf:
    def __init__(self, file: IO[bytes], start: int) -> None:
        """Takes the file over. `start` is where its header is."""
        if start:
            with file as whole:
                whole.seek(start)
                file = io.BytesIO(whole.read())
        self._units = _user_units(file)
        with _pdfium:
            try:
                self._document = pypdfium2.PdfDocument(file)
            except pypdfium2.PdfiumError as error:
                locked = error.err_code == raw.FPDF_ERR_PASSWORD
                raise InputError(
                    f"the PDF is {'password-protected' if locked else 'damaged or cut off'}",
                    "locked" if locked else "damaged",
                ) from error
            weakref.finalize(self, _close, self._document, file)
            self._document.init_forms()
            self._count = len(self._document)

    def pages(self) -> Iterator[Decoder]:
        return (partial(self._decode, number) for number in range(self._count))

    def _decode(self, number: int, full_picture: bool) -> Raster:
        with _pdfium:
            page = self._document[number]
            try:
                # Filled fields and stamps become part of the page, with their fonts' names.
                if (
                    _has_appearances(page)
                    and raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS
                ):
                    page.close()
                    page = self._document[number]
                return _raster(page, self._units[number] if number < len(self._units) else 1.0, full_picture)
            finally:
                page.close()


def _raster(page: pypdfium2.PdfPage, unit: float, full_picture: bool) -> Raster:
    width, height = page.get_size()
    scale = min(unit * _DPI / 72, math.sqrt(WORKING_PIXELS / (width * height)))
    size = (math.ceil(width * scale), math.ceil(height * scale))
    to_pixels = _to_pixels(page, size)
    objects = PageObjects(page)
    warnings = [_SUBSTITUTES] * objects.has_substitutes
    if (dpi := scale / unit * 72) < _DPI / 2:
        warnings.append(f"The page is very large and was drawn at {dpi:.0f} dpi: small print may be missing.")
    if not objects.texts:
        pixels = _draw(page, scale)
        return Raster(size, pixels, pixels, warnings=tuple(warnings), dpi=round(dpi, 1))

    draft = _draw(page, scale * _DRAFT)
    picture = _draw(page, scale) if full_picture else draft
    corners = cv2.transform(objects.corners, to_pixels)
    words = page.get_textpage()
    objects.lift_texts()
    # Text that leaves no trace when it is lifted lies under a scan, or off the page, or is white on white.
    visible = _changed(draft, _draw(page, scale * _DRAFT), corners * _DRAFT)
    runs = joined_runs([text for text, seen in zip(objects.texts, visible) if seen], corners[visible])
    area = _bounds(cv2.transform(objects.rest, to_pixels), size) if len(objects.rest) else None
    rest = _draw(page, scale) if area else None
    return Raster(size, rest, picture, _quoted(words, runs, to_pixels), area, tuple(warnings), round(dpi, 1))


def _draw(page: pypdfium2.PdfPage, scale: float) -> Pixels:
    bitmap = page.render(scale, rev_byteorder=True, prefer_bgrx=True)
    pixels = cv2.cvtColor(bitmap.to_numpy(), cv2.COLOR_RGBA2RGB)
    bitmap.close()
    return np.asarray(pixels)


def _to_pixels(page: pypdfium2.PdfPage, size: tuple[int, int]) -> Floats:
    """The affine map from the page's own space, whatever its rotation and crop box."""
    corners = [(0, 0), (size[0], 0), (0, size[1])]
    converter = pypdfium2.PdfPosConv(page, (0, 0, *size, 0))
    own = [converter.to_page(*corner) for corner in corners]
    return cv2.getAffineTransform(np.array(own, np.float32), np.array(corners, np.float32))


def _changed(before: Pixels, after: Pixels, corners: Floats) -> Integers:
    traces = cv2.integral(
        (cv2.cvtColor(cv2.absdiff(before, after), cv2.COLOR_RGB2GRAY) > _TRACE).view(np.uint8)
    )
    limits = before.shape[1::-1]
    left, top = np.floor(corners.min(1)).clip(0, limits).astype(int).T
    right, bottom = np.ceil(corners.max(1)).clip(0, limits).astype(int).T
    return np.asarray(
        traces[bottom, right] - traces[top, right] - traces[bottom, left] + traces[top, left] > 0
    )


def _bounds(corners: Floats, size: tuple[int, int]) -> Box | None:
    start = (corners.min((0, 1)) - _MARGIN).clip(0, size).astype(int)
    extent = (corners.max((0, 1)) + _MARGIN).clip(0, size).astype(int) - start
    return (*start.tolist(), *extent.tolist()) if extent.all() else None


def _quoted(
    words: pypdfium2.PdfTextPage, runs: list[DeclaredRun], to_pixels: Floats
) -> tuple[DeclaredRun, ...]:
    to_page = cv2.invertAffineTransform(to_pixels)
    quotes = dict.fromkeys((run.face for run in runs), 0)
    for number in sorted(range(len(runs)), key=lambda n: -math.dist(*runs[n].corners[:2])):
        if quotes[runs[number].face] < _QUOTED_RUNS:
            quotes[runs[number].face] += 1
            corners = runs[number].corners
            # Only the line's middle, or the lines above and below would be quoted too.
            middle = cv2.transform((corners + _QUOTED_INSET * (corners[::-1] - corners))[None], to_page)[0]
            text = words.get_text_bounded(*middle.min(0).tolist(), *middle.max(0).tolist())
            runs[number] = runs[number]._replace(text=" ".join(text.split()))
    return tuple(runs)


def _has_appearances(page: pypdfium2.PdfPage) -> bool:
    kinds = set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    return bool(kinds & {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP})


def _user_units(file: IO[bytes]) -> list[float]:
    """Each page's /UserUnit, which PDFium ignores. Only a file that may have one is parsed for it."""
    file.seek(0)
    chunks = iter(lambda: file.read(_CHUNK) + file.readline(64), b"")
    if not any(b"/UserUnit" in chunk or b"/ObjStm" in chunk for chunk in chunks):
        return []
    import pypdf

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    try:
        return [unit if (unit := float(page.user_unit)) > 0 else 1.0 for page in pypdf.PdfReader(file).pages]
    except Exception:  # whether the file is damaged is for PDFium to say
        return []


def _close(document: pypdfium2.PdfDocument, file: IO[bytes]) -> None:
    with _pdfium:
        document.close()
        file.close()
