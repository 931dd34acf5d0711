"""The PP-OCR networks in the rapidocr package, run directly: importing it takes longer than they do."""

import importlib.util
from pathlib import Path

import numpy as np
import onnxruntime

from fontid.arrays import Floats, Pixels
from fontid.errors import ModelError
from fontid.runtime import open_session


def open_ocr_model(name: str, threads: int) -> onnxruntime.InferenceSession:
    package = importlib.util.find_spec("rapidocr")
    try:
        return open_session(Path((package and package.origin) or "").parent / "models" / name, threads)
    except Exception as error:  # ONNX Runtime's errors share no base
        raise ModelError(f"{name} is missing or damaged: reinstall rapidocr") from error


def ocr_input(rgb: Pixels) -> Floats:
    """A batch of one image, as BGR planes from -1 to 1."""
    return np.ascontiguousarray(rgb[None, ..., ::-1].transpose(0, 3, 1, 2), np.float32) / 127.5 - 1
