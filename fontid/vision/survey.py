"""Reading a page's lines with the network: enough of them, the right way up and well framed."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fontid.arrays import Floats, Pixels, softmax
from fontid.model.manifest import CONTENT_COLUMNS, FRAMING_COLUMNS, FRAMING_UNITS, Content
from fontid.model.network import Network, Readings
from fontid.vision.lines import Line
from fontid.vision.straighten import tighten
from fontid.vision.verifier import Verifier
from fontid.vision.windows import line_windows

# The network's time goes with its windows, and a page's answer stops improving after about this many.
_MOST_LINES, _PAGE_WINDOWS, _LINE_WINDOWS = 24, 64, 10
_MOST_GLYPHS = 40
# Framing errors, in FRAMING_UNITS, beyond which cutting the line again pays.
_TOLERANCE = np.array([1.2, 1.2, 0.8, 0.8])


@dataclass(frozen=True, eq=False)
class Sighting:
    """A line, and what the network saw in it. Lines that were not read have no `readings`."""

    line: Line
    readings: Readings | None = None
    # Where each window that was read lies, from -1 to 1 along the line.
    places: Floats | None = None
    # Whether the windows cover the whole line.
    complete: bool = False
    # The probability of each kind of Content.
    content: Floats | None = None

    def shows(self, kind: Content) -> float:
        return 0.0 if self.content is None else float(self.content[kind])

    @property
    def outline(self) -> Line:
        """With room around the letters. The detector's box of an unread line has it already."""
        return replace(self.line, height=1.25 * self.line.height) if self.readings else self.line


class Surveyor:
    """`scout` judges what lines show, and `network` reads their fonts."""

    def __init__(self, scout: Network, network: Network, verifier: Verifier) -> None:
        self._scout, self._network, self._verifier = scout, network, verifier

    def survey(self, pixels: Pixels, lines: list[Line]) -> list[Sighting]:
        """Return the lines that hold text."""
        chosen = _sample(lines)
        seen, turns = [], 0
        for index, allowance in zip(chosen, _share_windows([lines[index] for index in chosen])):
            # A page's lines mostly share one way up, so each starts from the vote of those before it.
            line = lines[index].turned() if turns > 0 else lines[index]
            sighting = _examine(
                self._scout, pixels, tighten(pixels, line), allowance, settled=abs(turns) >= 3
            )
            if sighting.shows(Content.NO_TEXT) < 0.9:
                seen.append(sighting)
                turns += 1 if sighting.line.direction @ lines[index].direction < 0 else -1
        if not (seen := self._verified(pixels, seen)):
            return []
        if self._network is not self._scout:
            seen = [
                replace(_read(self._network, pixels, s.line, _LINE_WINDOWS), content=s.content) for s in seen
            ]
        unread = (line for index, line in enumerate(lines) if index not in chosen)
        return seen + [Sighting(line.turned() if turns > 0 else line) for line in unread]

    def _verified(self, pixels: Pixels, sightings: list[Sighting]) -> list[Sighting]:
        """Drop shapes that only resemble text. Small ones among plain lines are not worth checking."""
        tallest = max((sighting.line.height for sighting in sightings if _is_plain(sighting)), default=0)
        return [
            sighting
            for sighting in sightings
            if (sighting.line.height <= 1.5 * tallest and sighting.shows(Content.NO_TEXT) < 0.5)
            or self._verifier.sees_characters(pixels, sighting.line)
        ]


def _is_plain(sighting: Sighting) -> bool:
    line = sighting.line
    # A bar is found as readily as a line is, but is far thinner than the letters of one.
    return (
        line.certainty > 0.86
        and 3 < line.length / line.height < 120
        and sighting.shows(Content.NO_TEXT) < 0.2
    )


def _sample(lines: list[Line]) -> list[int]:
    """Choose lines that differ in size and place, so that each block is read, and prefer long ones."""
    if len(lines) <= _MOST_LINES:
        return sorted(range(len(lines)), key=lambda index: -lines[index].area)
    centres = np.array([line.centre for line in lines])
    heights = np.array([line.height for line in lines])
    features = np.column_stack([centres / (np.ptp(centres, axis=0).max() + 1), 1.5 * np.log(heights)])
    worth = np.array([min(line.length / line.height, 8) for line in lines]) * np.sqrt(heights)
    chosen = [int(np.argmax([line.area for line in lines]))]
    distance = np.full(len(lines), np.inf)
    while len(chosen) < _MOST_LINES:
        distance = np.minimum(distance, np.linalg.norm(features - features[chosen[-1]], axis=1) + 1e-6)
        distance[chosen[-1]] = 0
        chosen.append(int((distance * worth).argmax()))
    return chosen


def _share_windows(lines: list[Line]) -> list[int]:
    """Give every line a window, and hand out the rest in turn to those that are long enough."""
    wanted = [min(math.ceil(line.length / line.height / 2.4), _LINE_WINDOWS) for line in lines]
    turns = [index for round_ in range(_LINE_WINDOWS) for index, most in enumerate(wanted) if round_ < most]
    granted = np.bincount(turns[:_PAGE_WINDOWS], minlength=len(lines))
    return [_LINE_WINDOWS if count == most else int(count) for count, most in zip(granted, wanted)]


def _examine(scout: Network, pixels: Pixels, line: Line, allowance: int, settled: bool) -> Sighting:
    sighting = _read(scout, pixels, line, allowance)
    if sighting.shows(Content.UPSIDE_DOWN) > (0.9 if settled else 0.4):
        turned = _read(scout, pixels, line.turned(), allowance)
        sighting = turned if turned.shows(Content.LATIN) > sighting.shows(Content.LATIN) else sighting
    for _ in range(2):
        assert sighting.readings is not None
        errors = sighting.readings.traits[:, FRAMING_COLUMNS].mean(0)
        if (abs(errors) < _TOLERANCE).all() or sighting.shows(Content.NO_TEXT) > 0.9:
            break
        sighting = _read(scout, pixels, _reframed(sighting, scout.manifest.input.fill), allowance)
    return sighting


def _reframed(sighting: Sighting, fill: float) -> Line:
    """Correct a line's height, middle, slope and lean by what the network saw of them."""
    assert sighting.readings is not None and sighting.places is not None
    line = sighting.line
    framing = sighting.readings.traits[:, FRAMING_COLUMNS] * FRAMING_UNITS
    size, offset, slope, lean = framing.mean(0).tolist()
    rise = slope * line.length / 2
    if not sighting.complete or line.length > 8 * line.height:
        # Along a long line, the windows' offsets tell the slope better than each one's own tilt does.
        spread = sighting.places - sighting.places.mean()
        rise = float(spread @ framing[:, 1] / (spread @ spread + 0.1)) * line.height / fill
    bend = np.polynomial.polynomial.polyadd(line.bend, [offset * line.height / fill, rise])
    return replace(
        line, height=line.height * math.exp(size), bend=tuple(bend.tolist()), lean=line.lean + lean
    )


def _read(network: Network, pixels: Pixels, line: Line, allowance: int) -> Sighting:
    spec = network.manifest.input
    windows, places = line_windows(pixels, line, network.manifest)
    count = min(len(windows), _MOST_GLYPHS if spec.unit == "glyph" else allowance)
    picked = ((np.arange(count) + 0.5) * len(windows) / count).astype(int)
    readings = network.read(windows[picked])
    content = softmax(readings.traits[:, CONTENT_COLUMNS]).mean(0) if readings.traits.size else None
    return Sighting(line, readings, places[picked], count == len(windows), content)
