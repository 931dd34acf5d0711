"""Judging lines with the small network: are they text, the right way up and well framed?"""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.polynomial import polynomial

from fontid.arrays import Pixels
from fontid.geometry import Line, upright_line
from fontid.locating import thresholds
from fontid.locating.ink import ink_contrast
from fontid.locating.matte import Cutout, lift_ink
from fontid.locating.straighten import cut, tighten
from fontid.model.manifest import InputSpec
from fontid.model.network import Network
from fontid.model.traits import FRAMING_COLUMNS, FRAMING_UNITS, Content
from fontid.model.windows import cover, shown
from fontid.textline import TextLine

# Lines that are cut and read together: enough to fill batches, and few enough to stay in the cache.
_CHUNK = 64
# Along a line of this aspect, the windows' offsets tell the slope better than each one's own tilt does.
_LONG = 8
# The cosine from which a line runs with the page, and the sines at which it may only seem tilted.
_LEVEL, _TILTS = 0.9, (0.1, 0.5)


class Judge:
    def __init__(self, network: Network, fine: tuple[int, float] | None) -> None:
        """`fine` is the rows and fill of a second strip, for a naming network that reads another size."""
        self._network, self._fine = network, fine

    def examine(self, pixels: Pixels, lines: list[Line]) -> list[TextLine]:
        """Return each line fitted to its letters, the right way up, and read."""
        page, seen = Cutout(pixels), []
        for start in range(0, len(lines), _CHUNK):
            seen += self._framed(page, lines[start : start + _CHUNK])
        large = [
            index
            for index, line in enumerate(lines)
            if not line.fitted and line.height > thresholds.SMALLEST_LIFTED
        ]
        for index in sorted(large, key=lambda index: -lines[index].height)[: thresholds.MOST_LIFTED]:
            found, plain = lines[index], seen[index]
            if cutout := lift_ink(pixels, found, plain.lettered < thresholds.PLAIN):
                upright = found if found.direction @ plain.place.direction > 0 else found.turned()
                seen[index] = replace(plain, alternatives=tuple(self._framed(cutout, [upright])))
        return seen

    def strip(self, pixels: Pixels, line: Line) -> Pixels:
        spec = self._network.input
        return shown(ink_contrast(cut(pixels, line, spec.height, spec.fill)), spec)

    def read_strips(self, strips: list[Pixels], places: list[Line]) -> list[TextLine]:
        covers = [cover(strip, self._network.input.width) for strip in strips]
        readings = self._network.read_each([windows.pixels for windows in covers])
        return list(map(TextLine, places, strips, covers, readings))

    def _framed(self, cutout: Cutout, lines: list[Line]) -> list[TextLine]:
        seen = self._read(
            cutout, [cutout.leave(tighten(cutout.pixels, cutout.enter(line))) for line in lines]
        )

        def read_again(changes: dict[int, Line]) -> dict[int, TextLine]:
            return dict(zip(changes, self._read(cutout, list(changes.values()))))

        for other_way in (_turned_over, _untilted):
            places = {index: other_way(cutout, line) for index, line in enumerate(seen)}
            for index, other in read_again(
                {index: place for index, place in places.items() if place}
            ).items():
                seen[index] = max(seen[index], other, key=lambda line: line.shows(Content.TEXT))
        pending = dict(enumerate(seen))
        for _ in range(thresholds.REFRAMINGS):
            spec = self._network.input
            pending = read_again(
                {index: _reframed(line, spec) for index, line in pending.items() if _is_badly_framed(line)}
            )
            for index, line in pending.items():
                seen[index] = line
        return seen

    def _read(self, cutout: Cutout, places: list[Line]) -> list[TextLine]:
        within = list(map(cutout.enter, places))
        lines = self.read_strips([self.strip(cutout.pixels, line) for line in within], places)
        if not self._fine:
            return lines
        fine = (ink_contrast(cut(cutout.pixels, line, *self._fine)) for line in within)
        return [replace(line, fine_strip=strip.astype(np.float16)) for line, strip in zip(lines, fine)]


def _turned_over(cutout: Cutout, line: TextLine) -> Line | None:
    place, doubt = line.place, line.shows(Content.UPSIDE_DOWN)
    if place.direction[0] > _LEVEL and not place.turn:
        doubted = doubt > thresholds.UPSIDE_DOWN_IF_LEVEL and place.aspect > thresholds.WORD_ASPECT
    else:
        doubted = doubt > thresholds.UPSIDE_DOWN and not place.stacked
    return place.turned() if doubted else None


def _untilted(cutout: Cutout, line: TextLine) -> Line | None:
    """Swashes, and the falling words of Nastaliq, make a short line look tilted."""
    place = line.place
    tilted = _TILTS[0] < abs(place.direction[1]) < _TILTS[1] and place.aspect < thresholds.WORDS_ASPECT
    if not tilted or line.shows(Content.TEXT) > thresholds.PLAIN:
        return None
    box = upright_line(*cv2.boundingRect(place.corners().astype(np.float32)))
    return cutout.leave(tighten(cutout.pixels, cutout.enter(replace(box, certainty=place.certainty))))


def _is_badly_framed(line: TextLine) -> bool:
    if line.place.stacked or line.place.aspect < thresholds.LETTER_ASPECT:
        return False
    errors = abs(line.readings.traits[:, FRAMING_COLUMNS].mean(0))
    return bool((errors > thresholds.FRAMING_TOLERANCE).any()) and line.lettered > thresholds.HOPELESS


def _reframed(seen: TextLine, spec: InputSpec) -> Line:
    """Correct a line's height, middle, slope and lean by what the network saw of them."""
    line = seen.place
    framing = seen.readings.traits[:, FRAMING_COLUMNS] * list(FRAMING_UNITS.values())
    size, offset, slope, lean = framing.mean(0).tolist()
    rise = slope * line.length / 2
    if line.aspect > _LONG:
        spread = seen.windows.places - seen.windows.places.mean()
        rise = float(spread @ framing[:, 1] / (spread @ spread + 0.1)) * line.height / spec.fill
    bend = polynomial.polyadd(line.bend, [offset * line.height / spec.fill, rise])
    return replace(
        line, height=line.height * math.exp(size), bend=tuple(bend.tolist()), lean=line.lean + lean
    )
