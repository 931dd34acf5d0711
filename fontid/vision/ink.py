"""Turning colour into contrast before it is turned into grey."""

import numpy as np

from fontid.arrays import Floats, Pixels

# Added to the ground's variance, so that a plain ground does not magnify compression noise.
_NOISE = 60


def ink_contrast(strip: Pixels) -> Floats:
    """Return about 0 for the ground and 1 for the ink of a straightened line, whatever their colours."""
    rows, step = len(strip), strip.shape[1] // 200 + 1
    colours = strip.astype(np.float32)
    ground = np.concatenate([colours[: rows // 10, ::step], colours[-(rows // 10) :, ::step]]).reshape(-1, 3)
    middle = colours[rows // 3 : rows * 2 // 3, ::step].reshape(-1, 3)
    # Fisher's discriminant: the direction in which the ink stands out most from the ground's own variation.
    scatter = np.cov(ground.T) + np.eye(3) * _NOISE
    plain, difference = np.median(ground, 0), middle.mean(0) - ground.mean(0)
    for _ in range(3):
        axis = np.linalg.solve(scatter, difference)
        contrast = middle @ axis
        difference = middle[contrast >= np.quantile(contrast, 0.9)].mean(0) - plain
    axis = (axis / max(abs(difference @ axis), 1e-6)).astype(np.float32)
    return np.asarray(colours @ axis - plain @ axis, np.float32)


def ink_coverage(strip: Pixels) -> Floats:
    """The contrast, with a clean ground and solid ink."""
    return np.asarray(((ink_contrast(strip) - 0.5) * 1.7 + 0.5).clip(0, 1))
