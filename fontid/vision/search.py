"""Finding a page's lines at the smallest scale that shows them: the detector's time goes with its pixels."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from fontid.arrays import Floats, Pixels
from fontid.vision.detector import Detector
from fontid.vision.lines import Line, upright_line
from fontid.vision.scaling import resized
from fontid.vision.tracing import trace_lines

# The detector's pixels for a first look, and for a closer one.
_FIRST_LOOK, _CLOSER_LOOK = 230_000, 1_300_000
_ONE_LINE_HEIGHT = 48
# Line heights, in the detector's pixels, outside which it merges or breaks up lines.
_TOO_SMALL, _TOO_LARGE = 8.5, 110
_SMALLEST_TEXT = 5
_FAINT = 14


def find_lines(detector: Detector, pixels: Pixels, may_turn: bool = True) -> Iterator[list[Line]]:
    """Yield ever more desperate findings, for as long as the caller sees no text in them."""
    left, top, width, height = _inked_area(pixels)
    if min(width, height) < _SMALLEST_TEXT:
        return
    margin = max(min(width, height) // 6, 4) if min(width, height) < 600 else 16
    x, y = max(left - margin, 0), max(top - margin, 0)
    area = pixels[y : top + height + margin, x : left + width + margin]

    @cache
    def text_map(scale: float) -> Floats:
        return detector.text_map(area, scale)

    def detect(scale: float) -> list[Line]:
        return [line.mapped(1 / scale, np.array([x, y])) for line in trace_lines(text_map(scale))]

    if 1.8 * area.shape[0] < area.shape[1] < 40 * area.shape[0]:
        lines = detect(_ONE_LINE_HEIGHT / area.shape[0])
        if len(lines) == 1 and lines[0].height > 0.45 * height and lines[0].length > 0.7 * width:
            yield lines

    scale, closer = (_scale_for(area, budget) for budget in (_FIRST_LOOK, _CLOSER_LOOK))
    lines = detect(scale)
    if may_turn and _run_sideways(lines):
        # The detector breaks up and merges sideways lines that it finds cleanly when they are level.
        for found in find_lines(detector, cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE), may_turn=False):
            yield [line.quarter_turned(pixels.shape[1]) for line in found]
        return
    if lines and (usual := _usual_height(lines) * scale) > _TOO_LARGE:
        lines = _prefer(detect(scale * 48 / usual), lines)
    elif lines and (usual < _TOO_SMALL or _hesitates(text_map(scale))) and closer > 1.2 * scale:
        scale = min(closer, 1.7 * scale)
        lines = _prefer(detect(scale), lines)
    yield lines
    for other in [closer] * (closer > 1.2 * scale) + [scale / 4]:
        yield [replace(line, certainty=0) for line in detect(other)]
    yield [upright_line(left, top, width, height)]


def _scale_for(pixels: Pixels, budget: int) -> float:
    """A long screenshot has text of the usual size, so only two screens of it count against the budget."""
    short, long = sorted(pixels.shape[:2])
    return min(math.sqrt(budget / (short * min(long, 2 * short))), max(1.0, 40 / short))


def _run_sideways(lines: list[Line]) -> bool:
    return bool(sum(line.area * (abs(line.direction) @ (-1, 1)) for line in lines) > 0)


def _hesitates(text_map: Floats) -> bool:
    """Lines that are nearly too small to see leave faint traces, far more than the rims of clear ones do."""
    clear = np.count_nonzero(text_map >= 0.6)
    return bool(np.count_nonzero(text_map > 0.05) - clear > 0.6 * clear)


def _usual_height(lines: list[Line]) -> float:
    return float(
        np.quantile(
            [line.height for line in lines], 0.5, weights=[line.area for line in lines], method="inverted_cdf"
        )
    )


def _prefer(better: list[Line], others: list[Line]) -> list[Line]:
    """Add to `better` those of `others` that lie outside all of its lines."""
    if not better:
        return others
    centres, directions = (
        np.array([getattr(line, name) for line in better]) for name in ("centre", "direction")
    )
    lengths, heights = np.array([(line.length, line.height) for line in better]).T

    def overlaps(line: Line) -> bool:
        dx, dy = (line.centre - centres).T
        forward, below = (
            dx * directions[:, 0] + dy * directions[:, 1],
            dy * directions[:, 0] - dx * directions[:, 1],
        )
        near = (abs(forward) < (lengths + line.length) / 2) & (
            abs(below) < np.maximum(heights, line.height) / 2
        )
        return bool(near.any())

    return better + [line for line in others if not overlaps(line)]


def _inked_area(pixels: Pixels) -> tuple[int, int, int, int]:
    """Return the rectangle outside which the image is plain, as left, top, width and height."""
    step = 2 ** max(round(math.log2(math.sqrt(pixels.shape[0] * pixels.shape[1]) / 600)), 0)
    small = resized(pixels, 1 / step)
    planes = cv2.split(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    left, top, width, height = cv2.boundingRect((np.maximum.reduce(planes) > _FAINT).astype(np.uint8))
    return left * step, top * step, width * step, height * step
