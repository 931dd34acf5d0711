"""Finding a photographed page's own vertical from its margins.

Strokes cannot show it, because italics lean too. Lines that start, end or are centred under each other can.
"""

import itertools
from dataclasses import replace

import numpy as np

from fontid.arrays import Floats
from fontid.geometry import Line
from fontid.locating import thresholds

_MOST_LINES = 14


def with_page_lean(lines: list[Line]) -> list[Line]:
    longest = sorted(
        (line for line in lines if not line.fitted and not line.turn), key=lambda line: -line.length
    )[:_MOST_LINES]
    # Lines that follow the image's axes were not photographed, and a slanted margin there is design.
    if (
        len(longest) < 3
        or np.median([abs(line.direction).min() for line in longest]) < thresholds.SQUARE_SLOPE
    ):
        return lines
    down = _margin_direction(longest)
    if down is None:
        return lines
    leans = (_lean(line, down) for line in lines)
    return [
        replace(line, lean=lean) if thresholds.LEANS[0] < abs(lean) < thresholds.LEANS[1] else line
        for line, lean in zip(lines, leans)
    ]


def _lean(line: Line, down: Floats) -> float:
    return -float(down @ line.direction) / (float(down @ line.normal) or 1e-9)


def _margin_direction(lines: list[Line]) -> Floats | None:
    heights = np.array([line.height for line in lines])
    centres = np.array([line.centre for line in lines])
    # The detector's boxes reach past the letters by a part of their height.
    halves = np.array([line.direction * (line.length - 0.4 * line.height) / 2 for line in lines])
    best, best_support = None, max(2.4, 0.45 * len(lines))
    for anchors, (first, second) in itertools.product(
        (centres, centres - halves, centres + halves), itertools.combinations(range(len(lines)), 2)
    ):
        down = anchors[second] - anchors[first]
        length = np.hypot(*down)
        if (
            length < thresholds.SHORTEST_MARGIN * heights[[first, second]].mean()
            or abs(_lean(lines[first], down)) > thresholds.LEANS[1]
        ):
            continue
        distances = abs((anchors - anchors[first]) @ (-down[1], down[0])) / length
        support = float((1 - (distances / heights / thresholds.MARGIN_TOLERANCE) ** 2).clip(0).sum())
        if support > best_support:
            best, best_support = down, support
    return best
