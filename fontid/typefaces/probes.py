"""The clean windows that stand for a face when its reference embeddings are made."""

import string

import cv2
import numpy as np

from fontid.arrays import Floats, Pixels, unit_length
from fontid.model.manifest import InputSpec
from fontid.typefaces.drawing import draw_text
from fontid.typefaces.faces import Face, drawable

# One window each. Between them they hold the letters that differ most from font to font, in both cases.
_LOWER = ("ragest", "Quickly", "whomfb", "end tips,")
_UPPER = ("RAGES", "MOCKY", "TN 1472")
_SIZE = 80


def probe_windows(face: Face, spec: InputSpec) -> Pixels:
    font = face.open()
    lower = _LOWER if drawable(font, string.ascii_lowercase) else tuple(text.upper() for text in _LOWER)
    upper = _UPPER if drawable(font, string.ascii_uppercase) else tuple(text.lower() for text in _UPPER)
    windows = np.full((len(lower + upper), spec.height, spec.width, spec.channels), 255, np.uint8)
    for window, text in zip(windows, lower + upper):
        # Repeated, so that a narrow face fills the window too.
        ink = draw_text(font, f"{text} {text}", _SIZE)
        if ink.size:
            height = round(spec.height * spec.fill)
            width = max(round(ink.shape[1] * height / len(ink)), 1)
            line = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)[:, : spec.width - 2]
            window[(spec.height - height) // 2 :, 2:][:height, : line.shape[1]] = 255 - line[..., None]
    return windows


def reference_embeddings(embeddings: Floats) -> Floats:
    """From the embeddings of a face's probes to two references: for lower case and for capitals."""
    lower, upper = embeddings[: len(_LOWER)].mean(0), embeddings[len(_LOWER) :].mean(0)
    return unit_length(np.stack([2 * lower + upper, lower + 2 * upper]))
