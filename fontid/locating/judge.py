"""Judging lines with the small network: are they text, the right way up and well framed?"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from fontid.arrays import Floats, Pixels
from fontid.geometry import Line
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


class _Job(NamedTuple):
    cutout: Cutout
    # In the page's coordinates.
    line: Line


class Judge:
    def __init__(self, network: Network, fine: tuple[int, float] | None) -> None:
        """`fine` is the rows and fill of a second strip, for a naming network that reads another size."""
        self._network, self._fine = network, fine

    def examine(self, pixels: Pixels, lines: list[Line]) -> list[TextLine]:
        """Return the lines that may hold text."""
        page = Cutout(pixels)
        fitted = [line if line.fitted else tighten(pixels, line) for line in lines]
        main = self._way_up(page, fitted) if len(lines) > thresholds.VOTERS else None
        if main is not None:
            fitted = [
                line.turned() if line.direction @ main < -0.5 and not line.stacked else line
                for line in fitted
            ]
        seen = []
        for start in range(0, len(lines), _CHUNK):
            seen += self._framed([_Job(page, line) for line in fitted[start : start + _CHUNK]], main)
        least = (
            thresholds.PROMINENT
            * np.median([line.height for line in lines])
            * (len(lines) > thresholds.FEW_LINES)
        )
        seen = [
            plain if found.fitted or found.height < least else self._with_lifted(page, found, plain)
            for found, plain in zip(lines, seen)
        ]
        return [line for line in seen if line.shows(Content.NO_TEXT) < thresholds.NO_TEXT]

    def strip(self, pixels: Pixels, line: Line) -> Pixels:
        spec = self._network.input
        return shown(ink_contrast(cut(pixels, line, spec.height, spec.fill)), spec)

    def read_strips(self, strips: list[Pixels], places: list[Line]) -> list[TextLine]:
        covers = [cover(strip, self._network.input.width) for strip in strips]
        readings = self._network.read_each([windows.pixels for windows in covers])
        return list(map(TextLine, places, strips, covers, readings))

    def _way_up(self, page: Cutout, lines: list[Line]) -> Floats:
        """A page's lines mostly run in one direction, which its longest few can tell."""
        directions = np.array([line.direction for line in lines])
        main = np.linalg.eigh(directions.T * [line.length for line in lines] @ directions)[1][:, 1]
        main = main if main @ directions.sum(0) >= 0 else -main
        voters = sorted(
            lines, key=lambda line: -min(line.aspect, _LONG) * line.height * abs(line.direction @ main) ** 4
        )
        voters = voters[: thresholds.VOTERS]
        aligned = [line.turned() if line.direction @ main < -0.5 else line for line in voters]
        votes = self._read(
            [_Job(page, line.stretch(-(part := min(_LONG / line.aspect, 1)), part)) for line in aligned]
        )
        return np.asarray(
            -main
            if sum(vote.shows(Content.UPSIDE_DOWN) - vote.shows(Content.TEXT) for vote in votes) > 0
            else main
        )

    def _framed(self, jobs: list[_Job], main: Floats | None) -> list[TextLine]:
        seen = self._read(jobs)

        def read_again(changes: dict[int, Line]) -> dict[int, TextLine]:
            return dict(
                zip(changes, self._read([_Job(jobs[index].cutout, line) for index, line in changes.items()]))
            )

        def is_inverted(line: TextLine) -> bool:
            # A line across the page's direction, or on an arc, may be either way up.
            with_page = main is not None and not line.place.turn and line.place.direction @ main > 0.5
            least = thresholds.UPSIDE_DOWN_AGAINST_PAGE if with_page else thresholds.UPSIDE_DOWN
            return (
                line.shows(Content.UPSIDE_DOWN) > least
                and (line.place.aspect > 2 or not with_page)
                and not line.place.stacked
            )

        for index, turned in read_again(
            {i: line.place.turned() for i, line in enumerate(seen) if is_inverted(line)}
        ).items():
            if turned.shows(Content.TEXT) > seen[index].shows(Content.TEXT):
                seen[index] = turned
        pending = dict(enumerate(seen))
        for _ in range(thresholds.REFRAMINGS):
            spec = self._network.input
            pending = read_again(
                {i: _reframed(line, spec) for i, line in pending.items() if _is_badly_framed(line)}
            )
            for index, line in pending.items():
                seen[index] = line
        return seen

    def _with_lifted(self, page: Cutout, found: Line, plain: TextLine) -> TextLine:
        """Add readings of the letters lifted off a picture, which misleads the framing most of all."""
        if not (cutout := lift_ink(page.pixels, found)):
            return plain
        upright = found if found.direction @ plain.place.direction > 0 else found.turned()
        [lifted] = self._framed(
            [_Job(cutout, cutout.leave(tighten(cutout.pixels, cutout.enter(upright))))], None
        )
        if lifted.place.length < thresholds.LIFTED_LENGTH * (found.length - found.height):
            return plain
        texts = [
            line
            for line in (lifted, *self._read([_Job(page, lifted.place)]))
            if line.shows(Content.NO_TEXT) < thresholds.NO_TEXT
        ]
        if texts and plain.shows(Content.NO_TEXT) > 0.5:
            # Lifting makes clean shapes of any texture, so a line that only it shows is still in doubt.
            plain = replace(texts[0], place=replace(texts.pop(0).place, certainty=0))
        return replace(plain, alternatives=tuple(texts))

    def _read(self, jobs: list[_Job]) -> list[TextLine]:
        strips = [self.strip(cutout.pixels, cutout.enter(line)) for cutout, line in jobs]
        lines = self.read_strips(strips, [job.line for job in jobs])
        if not self._fine:
            return lines
        fine = (ink_contrast(cut(cutout.pixels, cutout.enter(line), *self._fine)) for cutout, line in jobs)
        return [replace(line, fine_strip=strip.astype(np.float16)) for line, strip in zip(lines, fine)]


def _is_badly_framed(line: TextLine) -> bool:
    if line.place.stacked:
        return False
    errors = abs(line.readings.traits[:, FRAMING_COLUMNS].mean(0))
    return (
        bool((errors > thresholds.FRAMING_TOLERANCE).any())
        and line.shows(Content.NO_TEXT) < thresholds.NO_TEXT
    )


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
