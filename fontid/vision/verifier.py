"""A second opinion on doubtful lines: whether the PP-OCR recogniser sees characters in them.

Which characters they are has no part in choosing the font.
"""

import threading
from dataclasses import replace
from functools import cached_property

import numpy as np
import onnxruntime

from fontid.arrays import Pixels
from fontid.vision.ink import ink_contrast
from fontid.vision.lines import Line
from fontid.vision.ocr import ocr_input, open_ocr_model
from fontid.vision.straighten import cut

_ROWS, _FILL, _COLUMNS = 48, 0.8, (96, 320)
_CLEAR, _FAINT = 0.7, 0.4
_TWO_TONE, _PLAIN_RIM = 0.9, 0.98


class Verifier:
    """Loads its network on first use, which most pages never come to."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._loading = threading.Lock()

    def sees_characters(self, pixels: Pixels, line: Line) -> bool:
        with self._loading:
            session, alphabet = self._recogniser
        strip = cut(pixels, line, _ROWS, _FILL)[:, : _COLUMNS[1]]
        planes = np.pad(ocr_input(strip), ((0, 0), (0, 0), (0, 0), (0, max(_COLUMNS[0] - strip.shape[1], 0))))
        [steps] = session.run(None, {"x": planes})[0]
        best = steps.argmax(1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        seen = [
            (alphabet[best[start]], clarity)
            for start, clarity in zip(starts, np.maximum.reduceat(steps.max(1), starts))
            if alphabet[best[start]].isalnum()
        ]
        if len(seen) == 1:
            return bool(seen[0][1] > _FAINT) and seen[0][0].isascii() and _stands_alone(pixels, line)
        return bool(sum(clarity > _CLEAR for _, clarity in seen) >= max(2, len(seen) / 2))

    @cached_property
    def _recogniser(self) -> tuple[onnxruntime.InferenceSession, list[str]]:
        session = open_ocr_model("PP-OCRv6_rec_small.onnx", self._threads)
        characters = session.get_modelmeta().custom_metadata_map["character"].removesuffix("\n").split("\n")
        # The first output is CTC's blank, and the last is a space.
        return session, ["", *characters, " "]


def _stands_alone(pixels: Pixels, line: Line) -> bool:
    """Shapes in a picture often pass for one character, but are seldom one colour on a plain ground."""
    contrast = ink_contrast(cut(pixels, replace(line, length=line.length + line.height / 3), _ROWS, 0.65))
    rim = np.concatenate([contrast[0], contrast[-1], contrast[:, 0], contrast[:, -1]])
    two_tone = np.minimum(abs(contrast), abs(contrast - 1)) < 0.2
    return bool(two_tone.mean() > _TWO_TONE and (abs(rim) < 0.2).mean() > _PLAIN_RIM)
