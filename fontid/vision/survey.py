"""Reading a page's lines with the network: enough of them, and only those that hold text."""

import math
from dataclasses import replace

import numpy as np

from fontid.arrays import Pixels
from fontid.model.manifest import Content
from fontid.model.network import Network
from fontid.vision.lines import Line
from fontid.vision.sighting import Sighting, examine, look_again, read
from fontid.vision.verifier import Verifier

# The network's time goes with its windows, and a page's answer stops improving after about this many.
_MOST_LINES, _PAGE_WINDOWS, _LINE_WINDOWS = 24, 64, 10
_FEW_LINES = 12


class Surveyor:
    """`scout` judges what lines show, and `network` reads their fonts."""

    def __init__(self, scout: Network, network: Network, verifier: Verifier) -> None:
        self._scout, self._network, self._verifier = scout, network, verifier

    def survey(self, pixels: Pixels, lines: list[Line]) -> list[Sighting]:
        """Return the lines that hold text."""
        chosen = _sample(lines)
        seen, turns = [], 0
        # Body text has many lines to pool, which does more for it than a second look at each.
        least_height = 1.5 * np.median([line.height for line in lines]) if len(lines) > _FEW_LINES else 0
        for index, allowance in zip(chosen, _share_windows([lines[index] for index in chosen])):
            # A page's lines mostly share one way up, so each starts from the vote of those before it.
            line = lines[index].turned() if turns > 0 else lines[index]
            sighting = examine(self._scout, pixels, line, allowance, way_up_known=abs(turns) >= 3)
            if line.height >= least_height:
                sighting = look_again(self._scout, pixels, line, allowance, sighting)
            if sighting.shows(Content.NO_TEXT) < 0.9:
                seen.append(sighting)
                turns += 1 if sighting.line.direction @ lines[index].direction < 0 else -1
        if not (seen := self._verified(pixels, seen)):
            return []
        if self._network is not self._scout:
            seen = [self._read_font(sighting) for sighting in seen]
        unread = (line for index, line in enumerate(lines) if index not in chosen)
        return seen + [Sighting(line.turned() if turns > 0 else line) for line in unread]

    def _read_font(self, scouted: Sighting) -> Sighting:
        assert scouted.scene is not None
        sighting = read(self._network, scouted.scene, scouted.line, _LINE_WINDOWS)
        return replace(sighting, content=scouted.content)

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
