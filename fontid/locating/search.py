"""Finding all of a page's lines, with the detector looking only where, and only as closely as, it must."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from fontid.arrays import Floats, Pixels
from fontid.geometry import Line, upright_line
from fontid.locating import thresholds
from fontid.locating.arcs import arcs_around, may_be_arc
from fontid.locating.coverage import Coverage
from fontid.locating.detector import Detector
from fontid.locating.marks import Marks, find_marks
from fontid.locating.patches import Patch, patches_around
from fontid.locating.rows import printed_rows, runs_sideways
from fontid.locating.tracing import trace_lines
from fontid.scaling import resized

# The inked area is found on a copy of about this side, where a step of this many greys is ink.
_SKETCH_SIDE, _FAINTEST_INK = 600, 14
_MOST_BLOBS = 3


def find_lines(
    detector: Detector, pixels: Pixels, persist: bool, marks: Marks | None = None
) -> Iterator[list[Line]]:
    """Yield ever more desperate findings, for as long as the caller sees no text in them.

    `marks` are given for a page that was turned already.
    """
    left, top, width, height = ink = _inked_area(pixels)
    if min(width, height) < thresholds.SMALLEST_MARK:
        return
    margin = max(min(width, height) // 6, 4) if min(width, height) < _SKETCH_SIDE else 16
    whole = Patch(
        max(left - margin, 0), max(top - margin, 0), left + width + margin, top + height + margin, 1.0
    )
    area = whole.of(pixels)
    may_turn, marks = marks is None, marks or find_marks(pixels)

    scale = _scale_for(area)
    if may_turn and runs_sideways(marks):
        turned = marks.quarter_turned(pixels.shape[1])
        if printed_rows(turned, len(pixels)):
            yield from _turned(detector, pixels, persist, turned)
            return
    elif rows := printed_rows(marks, pixels.shape[1]):
        yield _with_the_rest(detector, pixels, marks, rows, scale)
    if thresholds.ONE_LINE_ASPECTS[0] < area.shape[1] / area.shape[0] < thresholds.ONE_LINE_ASPECTS[1]:
        lines = _detect(detector, pixels, whole._replace(scale=thresholds.LARGE_AIM / len(area)))
        tall, long = np.multiply(thresholds.ONE_LINE_FILL, (height, width))
        if sum(line.length for line in lines) > long and all(line.height > tall for line in lines):
            # The detector breaks up a logo, and leaves no room around one that is cut close.
            whole_ink = replace(
                upright_line(*ink),
                certainty=lines[0].certainty,
                fitted=min(line.height for line in lines) > len(pixels),
            )
            lines = lines if len(lines) == 1 else [whole_ink]
            yield _with_the_rest(detector, pixels, marks, _with_arcs(pixels, marks, lines))

    text_map = detector.text_map(area, scale)
    lines = _on_page(trace_lines(text_map), whole._replace(scale=scale))
    if (
        may_turn
        and sum(line.area * (abs(line.direction) @ (-1, 1)) for line in lines)
        > thresholds.SIDEWAYS_AREA * area.shape[0] * area.shape[1]
    ):
        # The detector breaks up and merges sideways lines that it finds cleanly when they are level.
        yield from _turned(detector, pixels, persist, marks.quarter_turned(pixels.shape[1]))
        return
    lines = _at_better_scale(detector, pixels, marks, whole._replace(scale=scale), text_map, lines)
    yield _with_the_rest(detector, pixels, marks, lines)
    if not persist:
        return
    closer = _scale_for(area, thresholds.LAST_LOOK_PIXELS)
    for other in [closer] * (closer > thresholds.WORTH_A_LOOK * scale) + [scale / 4]:
        yield [replace(line, certainty=0) for line in _detect(detector, pixels, whole._replace(scale=other))]
    yield _with_arcs(pixels, marks, [upright_line(*ink)])


def _turned(detector: Detector, pixels: Pixels, persist: bool, marks: Marks) -> Iterator[list[Line]]:
    for found in find_lines(detector, cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE), persist, marks):
        yield [line.quarter_turned(pixels.shape[1]) for line in found]


def _detect(detector: Detector, pixels: Pixels, patch: Patch) -> list[Line]:
    return _on_page(trace_lines(detector.text_map(patch.of(pixels), patch.scale)), patch)


def _on_page(lines: list[Line], patch: Patch) -> list[Line]:
    return [line.mapped(1 / patch.scale, np.array(patch[:2])) for line in lines]


def _at_better_scale(
    detector: Detector, pixels: Pixels, marks: Marks, whole: Patch, text_map: Floats, lines: list[Line]
) -> list[Line]:
    """Look again if the text was too large or too small."""
    usual = _usual_height(lines) * whole.scale if lines else 0
    if usual > thresholds.TOO_LARGE:
        larger = _detect(detector, pixels, whole._replace(scale=whole.scale * thresholds.LARGE_AIM / usual))
        return Coverage(pixels.shape).distinct(_with_arcs(pixels, marks, larger + lines))
    traces = (text_map > thresholds.TRACE).view(np.uint8)
    # Lines that are nearly too small to see leave faint traces, far more than the rims of clear ones do.
    clear = np.count_nonzero(text_map >= 2 * thresholds.CORE)
    hesitates = np.count_nonzero(traces) - clear > thresholds.HESITATION * clear
    scale = min(thresholds.CLOSER * whole.scale, 1.0)
    if (
        not lines
        or scale < thresholds.WORTH_A_LOOK * whole.scale
        or not (usual < thresholds.TOO_SMALL or (hesitates and usual < thresholds.LARGE_AIM / 2))
    ):
        return _with_arcs(pixels, marks, lines)
    left, top, width, height = cv2.boundingRect(cv2.dilate(traces, np.ones((21, 21), np.uint8)))
    if traces.size * (scale / whole.scale) ** 2 < 2 * thresholds.OVERVIEW_PIXELS:
        left, top, (height, width) = 0, 0, traces.shape
    edges = (
        (np.array([left, top, left + width, top + height]) / whole.scale + whole[:2] * 2).astype(int).tolist()
    )
    closer = _detect(detector, pixels, Patch(edges[0], edges[1], edges[2], edges[3], scale))
    return Coverage(pixels.shape).distinct(
        _with_arcs(pixels, marks, sorted(closer, key=lambda line: -line.area) + lines)
    )


def _with_arcs(pixels: Pixels, marks: Marks, lines: list[Line]) -> list[Line]:
    """Put arcs in the place of the blobs that the detector made of them."""
    arcs: list[Line] = []
    for blob in sorted((line for line in lines if may_be_arc(line, marks)), key=lambda line: -line.area)[
        :_MOST_BLOBS
    ]:
        arcs += arcs_around(pixels, blob)
    if not arcs:
        return lines
    arcs = Coverage(pixels.shape).distinct(arcs)
    points = np.concatenate(
        [np.stack(arc.locate(np.linspace(-1, 1, 15), np.zeros(15)), 1) for arc in arcs]
    ).tolist()

    def is_on_an_arc(line: Line) -> bool:
        outline = line.corners().astype(np.float32)
        return sum(cv2.pointPolygonTest(outline, point, False) >= 0 for point in points) > 1

    return arcs + [line for line in lines if not is_on_an_arc(line)]


def _with_the_rest(
    detector: Detector, pixels: Pixels, marks: Marks, lines: list[Line], least_scale: float = 0
) -> list[Line]:
    """Look again wherever marks are left that no line of their size explains.

    `least_scale` is given for a page that has had no overview.
    """
    coverage = Coverage(pixels.shape)
    coverage.distinct(lines, keep_all=True)
    heights = marks.boxes[:, 3] - marks.boxes[:, 1]
    wanted = marks.quiet_rows & (heights >= thresholds.SMALLEST_MARK) & ~coverage.explains(marks.boxes)
    if not least_scale:
        # A blurred letter comes apart into marks that are lower than it is.
        wanted &= marks.crisp | (heights >= 2 * thresholds.SMALLEST_MARK)
    patches = patches_around(marks.boxes[wanted], pixels.shape, least_scale)
    found = [line for patch in patches for line in _detect(detector, pixels, patch)]
    found = coverage.distinct(_with_arcs(pixels, marks, sorted(found, key=lambda line: -line.area)))
    return _without_fragments(lines + found, pixels.shape) if found else lines


def _without_fragments(lines: list[Line], shape: tuple[int, ...]) -> list[Line]:
    """Parts of a headline's letters pass for small words."""
    headlines = Coverage(shape)
    sure = (
        line
        for line in lines
        if line.certainty > thresholds.PLAIN_CERTAINTY and line.aspect > thresholds.LONG_ROW
    )
    headlines.distinct([line for line in sure if line.height > thresholds.TALLEST_ROW_MARK], keep_all=True)
    around = headlines.heights_at(np.array([line.centre for line in lines]))
    return [
        line
        for line, height in zip(lines, around)
        if line.aspect > thresholds.LONG_ROW or line.height > height / 2
    ]


def _scale_for(pixels: Pixels, budget: int = thresholds.OVERVIEW_PIXELS) -> float:
    """A long screenshot has text of the usual size, so only two screens of it count against the budget."""
    short, long = sorted(pixels.shape[:2])
    return min(math.sqrt(budget / (short * min(long, 2 * short))), max(1.0, 40 / short))


def _usual_height(lines: list[Line]) -> float:
    heights: Floats = np.array([line.height for line in lines])
    return float(np.quantile(heights, 0.5, weights=[line.area for line in lines], method="inverted_cdf"))


def _inked_area(pixels: Pixels) -> tuple[int, int, int, int]:
    """Return the rectangle outside which the image is plain, as left, top, width and height."""
    step = min(2 ** max(round(math.log2(math.sqrt(pixels.shape[0] * pixels.shape[1]) / _SKETCH_SIDE)), 0), 4)
    sketch = resized(pixels, 1 / step)
    planes = cv2.split(cv2.morphologyEx(sketch, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    left, top, width, height = cv2.boundingRect((np.maximum.reduce(planes) > _FAINTEST_INK).astype(np.uint8))
    return left * step, top * step, width * step, height * step
