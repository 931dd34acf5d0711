"""Accents for letters that are stored without them, drawn as plain strokes of the face's thickness."""

import unicodedata

import cv2
import numpy as np

from fontid.typefaces.alphabet import Alphabet, Letter
from fontid.typefaces.drawing import Bitmap, compose

_RING = [(7 * np.cos(angle), 7 + 7 * np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 17)]
# Lines through points, in 1/100 em: across from the letter's middle, and up from the accent's foot.
_ABOVE = {
    "\u0300": [[(-7, 13), (3, 0)]],
    "\u0301": [[(7, 13), (-3, 0)]],
    "\u0302": [[(-11, 0), (0, 12), (11, 0)]],
    "\u0303": [[(-14, 2), (-10, 7), (-6, 8), (6, 2), (10, 3), (14, 8)]],
    "\u0304": [[(-12, 3), (12, 3)]],
    "\u0306": [[(-11, 10), (-7, 2), (0, 0), (7, 2), (11, 10)]],
    "\u0307": [[(0, 4)]],
    "\u0308": [[(-10, 4)], [(10, 4)]],
    "\u030a": [_RING],
    "\u030b": [[(-1, 13), (-9, 0)], [(14, 13), (6, 0)]],
    "\u030c": [[(-11, 12), (0, 0), (11, 12)]],
}
# The same, up from the baseline.
_BELOW = {
    "\u0323": [[(0, -13)]],
    "\u0326": [[(2, -9), (-3, -21)]],
    "\u0327": [[(0, 0), (-1, -7), (6, -11), (5, -18), (-6, -20)]],
    "\u0328": [[(16, 0), (8, -9), (9, -17), (18, -18)]],
}
# Letters with a bar through them, which Unicode does not take apart: the plain letter, and the bar's ends in
# shares of its width and height.
_BARRED = {
    "ø": ("o", 0.05, 1, 0.95, 0), "Ø": ("O", 0.05, 1, 0.95, 0), "ł": ("l", -0.7, 0.62, 1.7, 0.38),
    "Ł": ("L", -0.1, 0.62, 0.6, 0.38), "đ": ("d", 0.45, 0.13, 1.1, 0.13), "Đ": ("D", -0.08, 0.5, 0.45, 0.5),
}  # fmt: skip
# In ems: the room under an accent, and its thickest line. A dot is this many times as thick as a line.
_GAP, _THICKEST, _DOT = 0.06, 0.085, 1.55


def accented(alphabet: Alphabet, character: str, stroke: float) -> Letter | None:
    """None if the letter itself is lacking, or the accent is unknown."""
    thickness = min(0.85 * stroke, _THICKEST) * alphabet.size
    if character == "ı" and (dotted := alphabet.letters.get("i")):
        return dotted._replace(bitmap=_without_dot(dotted.bitmap))
    if character in _BARRED and (plain := alphabet.letters.get(_BARRED[character][0])):
        return plain._replace(bitmap=_with_bar(plain.bitmap, _BARRED[character][1:], thickness))
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base not in alphabet.letters or not marks or any(mark not in _ABOVE | _BELOW for mark in marks):
        return None
    bitmap, advance = alphabet.letters[base]
    if base in "ij" and any(mark in _ABOVE for mark in marks):
        bitmap = _without_dot(bitmap)
    for mark in marks:
        bitmap = _with_mark(bitmap, mark, alphabet.size, thickness)
    return Letter(bitmap, advance)


def _without_dot(bitmap: Bitmap) -> Bitmap:
    gaps = np.flatnonzero(~bitmap.coverage[: len(bitmap.coverage) // 2].any(1))
    start = int(gaps[-1]) + 1 if len(gaps) else 0
    return Bitmap(bitmap.coverage[start:], bitmap.left, bitmap.top + start)


def _with_bar(bitmap: Bitmap, ends: tuple[float, ...], thickness: float) -> Bitmap:
    rows, columns = bitmap.coverage.shape
    canvas = np.pad(bitmap.coverage, rows)
    start, end = ((np.reshape(ends, (2, 2)) * (columns, rows)).round().astype(int) + rows).tolist()
    cv2.line(canvas, start, end, 255, max(round(thickness) - 2, 1), cv2.LINE_AA)
    x, y, width, height = cv2.boundingRect(canvas)
    return Bitmap(canvas[y : y + height, x : x + width], bitmap.left + x - rows, bitmap.top + y - rows)


def _with_mark(bitmap: Bitmap, mark: str, em: int, thickness: float) -> Bitmap:
    rows = len(bitmap.coverage)
    # The middle of the half that it stands on, so that it leans with an italic.
    half = bitmap.coverage[: rows // 2] if mark in _ABOVE else bitmap.coverage[rows // 2 :]
    inked = np.flatnonzero(half.any(0)) if half.any() else np.zeros(1)
    foot = bitmap.top - round(_GAP * em + thickness / 2) if mark in _ABOVE else 0
    canvas = np.zeros((em, em), np.uint8)
    for points in (_ABOVE | _BELOW)[mark]:
        places = (np.array([*points, points[-1]]) * (em / 100, -em / 100) + em // 2).round().astype(np.int32)
        width = max(round(thickness * (_DOT if len(points) == 1 else 1)) - 1, 1)
        cv2.polylines(canvas, [places], False, 255, width, cv2.LINE_AA)
    x, y, width, height = cv2.boundingRect(canvas)
    left, top = bitmap.left + round((inked[0] + inked[-1]) / 2) - em // 2 + x, foot - em // 2 + y
    whole = compose([bitmap, Bitmap(canvas[y : y + height, x : x + width], left, top)])
    return Bitmap(whole, min(bitmap.left, left), min(bitmap.top, top))
