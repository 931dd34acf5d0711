"""Cutting pictures of a font's lines into letters, so that they can be set like a font file's glyphs."""

import io
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fontid.arrays import Pixels
from fontid.decoding.images import decode_image
from fontid.errors import InputError
from fontid.terminal import notice
from fontid.training.drawn.subjects import PicturedFace
from fontid.typefaces.drawing import Bitmap

# Lines are enlarged to about this many rows and made crisp again, so that softness is no clue to the font.
_CRISP_ROWS = 180
LONGEST_RUN = 14
# More lines of one face add few new letters.
_MOST_LINES = 80
# A line whose ascent is under this share of its face's usual one has only short letters.
_SHORT_LINE = 0.85


class Piece(NamedTuple):
    """A letter, or letters that touch. `left` of its bitmap is half of the gap before it."""

    bitmap: Bitmap
    advance: float


class CutLine(NamedTuple):
    picture: Pixels
    pieces: list[Piece]


def cut_lines(face: PicturedFace, ascent: float) -> Iterator[CutLine]:
    """Yield a face's lines in pieces, scaled so that tall letters rise `ascent` rows above the baseline."""
    chosen = face.lines[:: len(face.lines) // _MOST_LINES + 1]
    crisp = [line for line in map(_CrispLine.read, chosen) if line]
    usual = np.quantile([line.ascent for line in crisp], 0.75) if crisp else 0
    for line in crisp:
        own = line.ascent if line.ascent > _SHORT_LINE * usual else float(usual)
        yield CutLine(line.picture, line.pieces(ascent / own / line.zoom))


def random_runs(lines: list[list[Piece]], length: int, rng: random.Random) -> list[int]:
    """Return a text of runs of neighbouring pieces, which are numbered through all the lines."""
    ends = np.cumsum([len(line) for line in lines]).tolist()
    text: list[int] = []
    while len(text) < length:
        number = rng.randrange(len(lines))
        count = min(rng.randint(1, LONGEST_RUN), len(lines[number]))
        start = ends[number] - rng.randint(count, len(lines[number]))
        text += range(start, start + count)
    return text


class _CrispLine:
    def __init__(self, picture: Pixels) -> None:
        self.picture = picture
        self.zoom = _CRISP_ROWS / len(picture)
        large = cv2.resize(picture, None, fx=self.zoom, fy=self.zoom, interpolation=cv2.INTER_CUBIC)
        ground = int(np.median(picture[[0, -1]]))
        contrast = cv2.absdiff(large, np.full_like(large, ground))
        # Below a half, so that hairlines, which never reach full ink, stay whole.
        ink = (contrast > 0.46 * int(np.ptp(picture))).astype(np.uint8)
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(ink, ltype=cv2.CV_16U)
        self._parts = [
            Bitmap(np.isin(labels[top:bottom, left:right], members), left, top)
            for members, (left, top, right, bottom) in _with_dots(boxes[:, :4].tolist())
        ]
        bottoms = np.array([part.top + len(part.coverage) for part in self._parts] or [0])
        self._baseline = int(bottoms[(abs(bottoms - bottoms[:, None]) < _CRISP_ROWS / 40).sum(1).argmax()])
        # In the picture's own pixels.
        self.ascent = (
            self._baseline - float(np.quantile([p.top for p in self._parts] or [0], 0.1))
        ) / self.zoom

    @classmethod
    def read(cls, file: Path | bytes) -> "_CrispLine | None":
        try:
            line = cls(
                np.asarray(decode_image(io.BytesIO(file) if isinstance(file, bytes) else file).convert("L"))
            )
        except InputError as error:
            notice(f"Skipped {file!s}: {error}")
            return None
        return line if line.ascent > 0 else None

    def pieces(self, scale: float) -> list[Piece]:
        ends = [part.left + part.coverage.shape[1] for part in self._parts]
        gaps = [part.left - end for part, end in zip(self._parts[1:], ends)]
        usual = float(np.median(gaps or [0]))
        pieces = []
        for (mask, _, top), before, after in zip(self._parts, [usual, *gaps], [*gaps, usual]):
            # Padded to whole new pixels, so that every piece has the same scale and baseline.
            row = int(np.floor((top - self._baseline) * scale))
            above, spare = round(top - self._baseline - row / scale), int(1 / scale) + 1
            padded = np.pad(mask.astype(np.uint8) * 255, ((above, spare), (0, spare)))
            coverage = cv2.resize(padded, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            advance = (mask.shape[1] + (before + after) / 2) * scale
            pieces.append(Piece(Bitmap(coverage, round(before / 2 * scale), row), advance))
        return pieces


def _with_dots(boxes: list[list[int]]) -> list[tuple[list[int], tuple[int, int, int, int]]]:
    """Join the components that lie above each other. Return their labels and edges, from left to right."""
    joined: list[tuple[list[int], tuple[int, int, int, int]]] = []
    for label, (left, top, width, height) in sorted(enumerate(boxes[1:], 1), key=lambda item: item[1][0]):
        members, edges = [label], (left, top, left + width, top + height)
        if joined:
            others, (start, high, end, low) = joined[-1]
            if min(end, edges[2]) - left > 0.6 * min(width, end - start):
                members, edges = (
                    others + members,
                    (start, min(high, top), max(end, edges[2]), max(low, edges[3])),
                )
                joined.pop()
        joined.append((members, edges))
    return joined
