"""Making decoded pixels fit for reading: 8 bits, grey or RGB, and no transparency."""

import cv2
import numpy as np
from PIL import Image

# Ink covering less of the visible pixels than this does not decide the ground's colour.
_NEGLIGIBLE = 0.002


def readable(image: Image.Image) -> Image.Image:
    """Return the image in mode L or RGB."""
    if image.mode.startswith(("I", "F")):
        return _to_8_bits(image)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        return _flatten(image.convert(mode + "A"), mode)
    return image if image.mode == mode else image.convert(mode)


def _to_8_bits(image: Image.Image) -> Image.Image:
    """Scale by the values that occur: scanners put 10 or 12 bits into 16, and floats have no set range."""
    values = np.asarray(image)
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=0, neginf=0)
    low, high = min(float(values.min()), 0.0), float(values.max())
    result = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), 256):
        result[top : top + 256] = (values[top : top + 256] - low) * (255 / (high - low or 1)) + 0.5
    return Image.fromarray(result)


def _flatten(image: Image.Image, mode: str) -> Image.Image:
    """Choose a ground on which whatever is opaque stays visible."""
    alpha = image.getchannel("A")
    grey, visible = np.asarray(image.convert("L")), np.asarray(alpha) > 32
    dark, light = visible & (grey < 100), visible & (grey > 170)
    negligible = _NEGLIGIBLE * np.count_nonzero(visible)
    # Light pixels that only fringe dark ones are smoothing or an outline, not ink; and the other way round.
    has_dark, has_light = (
        np.count_nonzero(own > cv2.dilate(other.view(np.uint8), np.ones((5, 5), np.uint8))) > negligible
        for own, other in ((dark, light), (light, dark))
    )
    mostly_light = has_light or (not has_dark and np.count_nonzero(light) > np.count_nonzero(dark))
    ground = Image.new(
        mode, image.size, "gray" if has_dark and has_light else "black" if mostly_light else "white"
    )
    ground.paste(image.convert(mode), mask=alpha)
    return ground
