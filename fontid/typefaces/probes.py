"""The clean windows that stand for a face when its reference embeddings are made."""

import string

import numpy as np

from fontid.arrays import Floats, Pixels, unit_length
from fontid.model.manifest import InputSpec
from fontid.model.windows import cover, framed
from fontid.typefaces.drawing import draw_text
from fontid.typefaces.faces import Face, drawable
from fontid.typefaces.scripts import LATIN, SCRIPTS

# One window each. Between them they hold the letters that differ most from font to font, in both cases.
_LOWER = ("ragest", "Quickly", "whomfb", "end tips,")
_UPPER = ("RAGES", "MOCKY", "TN 1472")
_SIZE = 80


def probe_windows(face: Face, script: str, spec: InputSpec) -> list[Pixels]:
    font = face.open()
    if script != LATIN:
        return cover(framed(draw_text(font, SCRIPTS[script].words, _SIZE), spec), spec.width).pixels
    lower = _LOWER if drawable(font, string.ascii_lowercase) else tuple(text.upper() for text in _LOWER)
    upper = _UPPER if drawable(font, string.ascii_uppercase) else tuple(text.lower() for text in _UPPER)
    # Repeated, so that a narrow face fills the window too.
    strips = (framed(draw_text(font, f"{text} {text}", _SIZE), spec) for text in lower + upper)
    return [cover(strip[:, : spec.width], spec.width).pixels[0] for strip in strips]


def reference_embeddings(embeddings: Floats, script: str | None) -> Floats:
    """From the embeddings of a face's probes to its references: in Latin, for lower case and for capitals."""
    if script != LATIN:
        return unit_length(embeddings.mean(0, keepdims=True))
    lower, upper = embeddings[: len(_LOWER)].mean(0), embeddings[len(_LOWER) :].mean(0)
    return unit_length(np.stack([2 * lower + upper, lower + 2 * upper]))
