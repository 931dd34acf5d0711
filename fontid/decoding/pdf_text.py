"""What a PDF page's objects say: where its text is, and in which fonts."""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from pypdfium2 import raw

from fontid.arrays import Floats
from fontid.decoding.raster import DeclaredRun
from fontid.typefaces.names import FaceName, is_symbol_font, parse_postscript_name

# A rule or a box has fewer segments than this; a letter that was turned into outlines has more.
_LETTER_SEGMENTS = 9
# Pieces of text are one run while the gap between them is under this many of their heights.
_RUN_GAP = 1.5
# And while this share of the lower one's height lies beside the other.
_RUN_OVERLAP = 0.3
# Room above and below the ink, as a share of its height, like that around a line that was read.
_ROOM = 0.125


class NamedText(NamedTuple):
    # None for a font of symbols, which is lifted off the page and gets no answer.
    face: FaceName | None
    embedded: bool


class PageObjects:
    """`texts` are the objects in named fonts, and `rest` whatever else may show text, in the page's space."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.texts: list[NamedText] = []
        self.has_substitutes = False
        self._handles: list[Any] = []
        self._fonts: dict[int, NamedText | None] = {}
        self._corners: list[Floats] = [np.zeros((0, 4, 2))]
        self._rest: list[Floats] = [np.zeros((0, 4, 2))]
        self._visit(page, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, np.eye(3))
        self.corners, self.rest = np.concatenate(self._corners), np.concatenate(self._rest)

    def lift_texts(self) -> None:
        for handle in self._handles:
            raw.FPDFPageObj_SetIsActive(handle, False)

    def _visit(self, parent: Any, count: Callable[..., int], get: Callable[..., Any], matrix: Floats) -> None:
        quad, edges = raw.FS_QUADPOINTSF(), [ctypes.c_float() for _ in range(4)]
        texts, handles, named, rest = [], [], [], []
        for index in range(count(parent)):
            handle = get(parent, index)
            kind = raw.FPDFPageObj_GetType(handle)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                own = raw.FS_MATRIX()
                raw.FPDFPageObj_GetMatrix(handle, own)
                inner = np.array([[own.a, own.b, 0], [own.c, own.d, 0], [own.e, own.f, 1]]) @ matrix
                before = len(self.texts)
                self._visit(handle, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner)
                # Text with a gradient is a plain box behind a mask of its letters.
                if len(self.texts) > before or not raw.FPDFPageObj_HasTransparency(handle):
                    continue
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                if (mode := raw.FPDFTextObj_GetTextRenderMode(handle)) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                    continue
                # Text that only clips what is painted later cannot be lifted.
                text = None if mode == raw.FPDF_TEXTRENDERMODE_CLIP else self._font(handle)
                if text and raw.FPDFPageObj_GetRotatedBounds(handle, quad):
                    texts.append(text)
                    handles.append(handle)
                    # PDFium's corners run anticlockwise from the bottom left.
                    named.append((quad.x4, quad.y4, quad.x3, quad.y3, quad.x2, quad.y2, quad.x1, quad.y1))
                    continue
            simple = kind == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(handle) < _LETTER_SEGMENTS
            if not simple and raw.FPDFPageObj_GetBounds(handle, *edges):
                left, bottom, right, top = (edge.value for edge in edges)
                rest.append((left, top, right, top, right, bottom, left, bottom))
        self.texts += texts
        self._handles += handles
        for found, corners in ((self._corners, named), (self._rest, rest)):
            found.append(np.array(corners).reshape(-1, 4, 2) @ matrix[:2, :2] + matrix[2, :2])

    def _font(self, text: Any) -> NamedText | None:
        font = raw.FPDFTextObj_GetFont(text)
        address = ctypes.addressof(font.contents) if font else 0
        if address not in self._fonts:
            buffer = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
            name, embedded = buffer.value.decode(errors="replace"), raw.FPDFFont_GetIsEmbedded(font) == 1
            face = parse_postscript_name(name)
            # A Type 3 font is not called embedded, but draws its own glyphs and so gets no substitute's data.
            raw.FPDFFont_GetFontData(font, None, 0, size := ctypes.c_size_t())
            embedded |= not size.value
            self.has_substitutes |= not (face or embedded or is_symbol_font(name))
            self._fonts[address] = (
                NamedText(None, embedded)
                if is_symbol_font(name)
                else NamedText(face, embedded)
                if face
                else None
            )
        return self._fonts[address]


def joined_runs(texts: list[NamedText], corners: Floats) -> list[DeclaredRun]:
    """Programs write a line word by word, or even letter by letter."""
    runs: list[tuple[NamedText, complex, list[float]]] = []
    for text, quad in zip(texts, (corners @ [1, 1j]).tolist()):
        if text.face is None or not (length := abs(quad[1] - quad[0])):
            continue
        direction = (quad[1] - quad[0]) / length
        if runs and runs[-1][0] == text and abs(runs[-1][1] - direction) < 0.02:
            _, direction, edges = runs[-1]
            left, top, right, bottom = _edges(quad, direction)
            reach = _RUN_GAP * max(bottom - top, edges[3] - edges[1])
            # A comma or a quotation mark only touches the letters' band.
            overlap = min(bottom, edges[3]) - max(top, edges[1])
            level = overlap > _RUN_OVERLAP * min(bottom - top, edges[3] - edges[1])
            if level and left < edges[2] + reach and right > edges[0] - reach:
                edges[:] = (
                    min(edges[0], left),
                    min(edges[1], top),
                    max(edges[2], right),
                    max(edges[3], bottom),
                )
                continue
        runs.append((text, direction, _edges(quad, direction)))
    return [
        DeclaredRun(face, embedded, _quad(edges, direction))
        for (face, embedded), direction, edges in runs
        if face
    ]


def _edges(quad: list[complex], direction: complex) -> list[float]:
    """Left, top, right and bottom, along the text."""
    first, last = quad[0] / direction, quad[2] / direction
    return [
        min(first.real, last.real),
        min(first.imag, last.imag),
        max(first.real, last.real),
        max(first.imag, last.imag),
    ]


def _quad(edges: list[float], direction: complex) -> Floats:
    left, top, right, bottom = edges
    room = _ROOM * (bottom - top)
    own = ((left, top - room), (right, top - room), (right, bottom + room), (left, bottom + room))
    return np.array([((point := complex(*corner) * direction).real, point.imag) for corner in own])
