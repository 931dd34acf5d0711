"""From the detector's map to lines."""

import cv2
import numpy as np

from fontid.arrays import Floats
from fontid.vision.lines import Line

_CORE, _CERTAINTY = 0.3, 0.55
# The detector marks a core of each line, shrunk by its area over its perimeter times about this.
_GROWTH = 1.5
# A core that is less elongated than this shows no direction of its own.
_DIRECTED = 2.6


def trace_lines(text_map: Floats) -> list[Line]:
    """Return the lines, all running within a quarter turn of the page's main direction."""
    contours, _ = cv2.findContours(
        (text_map > _CORE).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    cores = [core for contour in contours if (core := _core(text_map, contour)) is not None]
    if not cores:
        return []
    axes = [_long_axis(core) for core in cores]
    # Doubled angles make opposite directions agree. The small constant keeps lone letters upright.
    vote = 1e-6 + sum(len(core) * axis**2 for core, axis in zip(cores, axes) if axis)
    main = np.exp(0.5j * np.angle(vote))
    directions = [main if axis is None else axis if (axis / main).real >= 0 else -axis for axis in axes]
    return [
        _fit(core, np.array([unit.real, unit.imag]), _certainty(text_map, core))
        for core, unit in zip(cores, directions)
    ]


def _core(text_map: Floats, contour: Floats) -> Floats | None:
    """Return the centres of a blob's pixels, unless it is faint or a speck."""
    left, top, width, height = cv2.boundingRect(contour)
    mask = np.zeros((height, width), np.uint8)
    cv2.drawContours(mask, [contour], -1, (1,), -1, offset=(-left, -top))
    rows, columns = np.nonzero(mask)
    core = np.stack([columns + left, rows + top], 1) + 0.5
    return core if len(core) >= 10 and _certainty(text_map, core) >= _CERTAINTY else None


def _certainty(text_map: Floats, core: Floats) -> float:
    columns, rows = core.astype(int).T
    return float(text_map[rows, columns].mean())


def _long_axis(core: Floats) -> complex | None:
    variances, vectors = np.linalg.eigh(np.cov(core.T) + np.eye(2) / 12)
    axis, elongation = complex(*vectors[:, 1]), (variances[1] / variances[0]) ** 0.5
    # A narrow letter looks like a short word turned sideways, and is the likelier.
    return axis if elongation > (_DIRECTED if abs(axis.real) > 0.7 else 1.6 * _DIRECTED) else None


def _fit(core: Floats, direction: Floats, certainty: float) -> Line:
    centre = core.mean(0)
    forward, below = np.stack([direction, (-direction[1], direction[0])]) @ (core - centre).T
    length, middle = float(np.ptp(forward)) + 1, (forward.max() + forward.min()) / 2
    along = (forward - middle) / (length / 2)
    slenderness = length**2 / len(core)
    degree = 3 if slenderness > 40 else 2 if slenderness > 12 else 0
    bend = np.polynomial.polynomial.polyfit(along, below, degree)
    # The deviation of an evenly filled band is its thickness over the root of 12.
    thickness = float(np.sqrt(12 * np.var(below - np.polynomial.polynomial.polyval(along, bend)) + 1))
    growth = _GROWTH * length * thickness / (length + thickness)
    return Line(
        centre + direction * middle,
        direction,
        length + growth,
        thickness + growth,
        tuple(bend.tolist()),
        certainty=certainty,
    )
