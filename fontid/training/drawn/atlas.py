"""Every face's glyphs as bitmaps, with a long shaped text set in them.

Shaping once, here, keeps kerning, ligatures and small capitals, and leaves only array look-ups for
training time, which a GPU can do for itself.
"""

import random
import string
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb

from fontid.arrays import Integers, Pixels
from fontid.terminal import track
from fontid.training.cache import cached_folder
from fontid.training.drawn.text import LATIN, OTHER_CHARACTERS, latin_text, other_script_text
from fontid.training.parallel import parallel_map
from fontid.typefaces.drawing import Bitmap, draw_glyph, shape
from fontid.typefaces.faces import Face, drawable

# Raise this when the drawing or the text changes, so that cached atlases are drawn again.
_VERSION = 1
ROWS = 72
STREAM_LENGTH = 6000
STEPS_PER_PIXEL = 16
# The rows between a face's tall letters' tops and its descenders' ends.
_LETTER_SPAN = 55
_FACES_PER_PROCESS = 200


class Atlas(NamedTuple):
    # All bitmaps side by side, one pixel column to a row of the array. Column 0 of a face is blank.
    columns: Pixels
    # Per bitmap: its first column, its width, and its ink's top and bottom rows.
    cells: Integers
    # Per face: its first cell.
    first_cells: Integers
    # Per face and place in its text: the cell, counted from the face's first, and the distance from the last.
    glyphs: Integers
    steps: Integers


def load_atlas(latin: list[Face], others: list[Face]) -> Atlas:
    """Return the atlas of `latin + others`, drawing it only if the fonts have changed."""
    jobs = [(face, True) for face in latin] + [(face, False) for face in others]
    stamps = [
        (path.stat().st_size, path.stat().st_mtime_ns) for path in sorted({face.path for face, _ in jobs})
    ]
    described = [(face.path.name, face.index, face.variations, is_latin) for face, is_latin in jobs]

    def build(folder: Path) -> None:
        parts = parallel_map(_draw_face, list(enumerate(jobs)), _FACES_PER_PROCESS)
        _write(folder, track(parts, "Drawing glyphs", len(jobs)))

    folder = cached_folder("atlases", (_VERSION, described, stamps), build)
    columns = np.memmap(folder / "columns", np.uint8, "c").reshape(-1, ROWS)
    return Atlas(columns, *(np.load(folder / f"{name}.npy") for name in Atlas._fields[1:]))


def _write(folder: Path, parts: Iterable[Atlas]) -> None:
    cells, first_cells, glyphs, steps = [], [], [], []
    column_count = cell_count = 0
    with (folder / "columns").open("wb") as file:
        for part in parts:
            file.write(part.columns.tobytes())
            cells.append(part.cells + np.array([column_count, 0, 0, 0]))
            first_cells.append(cell_count)
            glyphs.append(part.glyphs)
            steps.append(part.steps)
            column_count += len(part.columns)
            cell_count += len(part.cells)
    for name, array in zip(Atlas._fields[1:], (np.concatenate(cells), first_cells, glyphs, steps)):
        np.save(folder / f"{name}.npy", np.asarray(array))


def _draw_face(job: tuple[int, tuple[Face, bool]]) -> Atlas:
    seed, (face, latin) = job
    rng, font = random.Random(seed), face.open()
    available = set(drawable(font, LATIN if latin else OTHER_CHARACTERS))
    text = latin_text(rng, STREAM_LENGTH) if latin else other_script_text(rng, STREAM_LENGTH, available)
    text = _within(text, available) or " "
    glyphs, pens = _set_text(font, text)
    scale, baseline = _fit(font, "".join(sorted(set(text) & set(string.ascii_letters if latin else text))))

    distinct, stream = np.unique(glyphs, return_inverse=True)
    blank = Bitmap(np.zeros((0, 0), np.uint8), 0, 0)
    bitmaps = [draw_glyph(font, glyph, scale) if glyph else blank for glyph in distinct.tolist()]
    if latin:
        _add_accents(font, scale, distinct.tolist(), bitmaps, stream, rng)

    columns = np.zeros((1 + sum(bitmap.coverage.shape[1] for bitmap in bitmaps), ROWS), np.uint8)
    cells, start = [], 1
    for coverage, _, offset in bitmaps:
        height, width = coverage.shape
        top, bottom = (min(max(baseline + offset + row, 0), ROWS) for row in (0, height))
        hidden = top - baseline - offset
        columns[start : start + width, top:bottom] = coverage[hidden : hidden + bottom - top].T
        cells.append((start, width, top, bottom) if width else (0, 0, ROWS, 0))
        start += width

    lefts = pens * scale + np.array([bitmap.left for bitmap in bitmaps])[stream]
    steps = np.diff(np.round(lefts * STEPS_PER_PIXEL), prepend=0).clip(-30000, 30000)
    places = (np.resize(array, STREAM_LENGTH).astype(np.int16) for array in (stream, steps))
    return Atlas(columns, np.array(cells), np.zeros(1, np.int64), *places)


def _within(text: str, available: set[str]) -> str:
    """Swap the case of, or else drop, the characters that a font lacks."""
    missing = set(text) - available - {" "}
    return text.translate({ord(c): c.swapcase() if c.swapcase() in available else None for c in missing})


def _set_text(font: hb.Font, text: str) -> tuple[Integers, Integers]:
    """Shape the last part as word processors and terminals do, without kerning or ligatures."""
    split = len(text) * 4 // 5
    glyphs, pens = shape(font, text[:split])
    plain_glyphs, plain_pens = shape(font, text[split:], dict.fromkeys(("kern", "liga", "clig"), False))
    return np.concatenate([glyphs, plain_glyphs]), np.concatenate([pens[:-1], plain_pens[:-1] + pens[-1]])


def _fit(font: hb.Font, letters: str) -> tuple[float, int]:
    """Return the scale and baseline row that centre a face's letters in the atlas."""
    extents = [font.get_glyph_extents(font.get_nominal_glyph(ord(letter)) or 0) for letter in letters]
    spans = [(box.y_bearing, box.y_bearing + box.height) for box in extents if box] or [(font.face.upem, 0)]
    top = float(np.quantile([high for high, _ in spans], 0.95))
    bottom = float(np.quantile([low for _, low in spans], 0.05))
    scale = _LETTER_SPAN / max(top - bottom, font.face.upem / 5)
    return scale, round((ROWS + (top + bottom) * scale) / 2)


def _add_accents(
    font: hb.Font,
    scale: float,
    glyphs: list[int],
    bitmaps: list[Bitmap],
    stream: Integers,
    rng: random.Random,
) -> None:
    """Put made-up accents on a few vowels of every face, so that having accents is no clue to the font."""
    dot = draw_glyph(font, font.get_nominal_glyph(ord(".")) or 0, scale).coverage[:9, :9]
    if not dot.size:
        return
    grave = np.zeros((dot.shape[0] // 2 + 7, dot.shape[1] // 2 + 7), np.uint8)
    for step in range(6):
        stroke = grave[step:, step:][: (dot.shape[0] + 1) // 2, : (dot.shape[1] + 1) // 2]
        np.maximum(stroke, dot[::2, ::2], out=stroke)
    marks = [grave, grave[:, ::-1], np.hstack([dot, dot * 0, dot]), np.hstack([grave[:, ::-1], grave])]
    for vowel in "aeou":
        glyph, mark = font.get_nominal_glyph(ord(vowel)), rng.choice(marks)
        if glyph not in glyphs:
            continue
        coverage, left, top = bitmaps[glyphs.index(glyph)]
        spare = coverage.shape[1] - mark.shape[1]
        if spare >= 0:
            cap = np.pad(mark, ((0, 4), (spare // 2, spare - spare // 2)))
            stream[np.flatnonzero(stream == glyphs.index(glyph))[::30]] = len(bitmaps)
            bitmaps.append(Bitmap(np.vstack([cap, coverage]), left, top - len(cap)))
