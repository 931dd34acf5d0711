"""Reading one line with the network: the right way up, well framed, and told from its ground."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fontid.arrays import Floats, Pixels, softmax
from fontid.model.manifest import CONTENT_COLUMNS, FRAMING_COLUMNS, FRAMING_UNITS, Content
from fontid.model.network import Network, Readings
from fontid.vision.lines import Line
from fontid.vision.matte import Scene, lift_ink
from fontid.vision.straighten import tighten
from fontid.vision.windows import line_windows

_MOST_GLYPHS = 40
# Framing errors, in FRAMING_UNITS, beyond which cutting the line again pays.
_TOLERANCE = np.array([1.2, 1.2, 0.8, 0.8])
# A first answer this probable gets no second look.
_SETTLED = 0.95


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
    # What the windows were cut from.
    scene: Scene | None = None

    def shows(self, kind: Content) -> float:
        return 0.0 if self.content is None else float(self.content[kind])

    @property
    def scores(self) -> Floats:
        assert self.readings is not None
        return np.asarray(self.readings.scores.mean(0))

    @property
    def outline(self) -> Line:
        """With room around the letters. The detector's box of an unread line has it already."""
        return replace(self.line, height=1.25 * self.line.height) if self.readings else self.line


def examine(scout: Network, pixels: Pixels, line: Line, allowance: int, way_up_known: bool) -> Sighting:
    """Read a line as the detector found it."""
    return _frame(scout, Scene(pixels), line, allowance, way_up_known)


def look_again(scout: Network, pixels: Pixels, line: Line, allowance: int, plain: Sighting) -> Sighting:
    """Better the `plain` sighting of the detector's `line`, if it is unsure and a picture lies behind it."""
    settled = softmax(plain.scores).max() > _SETTLED or plain.shows(Content.OTHER_SCRIPT) > 0.9
    if settled or not (scene := lift_ink(pixels, line)):
        return plain
    # The picture misleads the framing even more than it hides the letters' shapes.
    lifted = _frame(scout, scene, line, allowance, way_up_known=False)
    if lifted.line.length < 0.75 * (line.length - line.height):
        # Words in another colour went with the ground.
        return plain
    reframed = read(scout, Scene(pixels), lifted.line, allowance)
    texts = [sighting for sighting in (lifted, reframed) if sighting.shows(Content.NO_TEXT) < 0.9]
    best = max([plain, *texts], key=lambda sighting: float(sighting.scores.max()))
    # Lifting makes clean shapes of any texture, so a line that only it shows is still in doubt.
    return replace(best, line=replace(best.line, certainty=0)) if plain.shows(Content.NO_TEXT) > 0.5 else best


def read(network: Network, scene: Scene, line: Line, allowance: int) -> Sighting:
    windows, places = line_windows(scene.pixels, scene.enter(line), network.manifest)
    count = min(len(windows), _MOST_GLYPHS if network.manifest.input.unit == "glyph" else allowance)
    picked = ((np.arange(count) + 0.5) * len(windows) / count).astype(int)
    readings = network.read(windows[picked])
    content = softmax(readings.traits[:, CONTENT_COLUMNS]).mean(0) if readings.traits.size else None
    return Sighting(line, readings, places[picked], count == len(windows), content, scene)


def _frame(scout: Network, scene: Scene, line: Line, allowance: int, way_up_known: bool) -> Sighting:
    line = scene.leave(tighten(scene.pixels, scene.enter(line)))
    sighting = read(scout, scene, line, allowance)
    if sighting.shows(Content.UPSIDE_DOWN) > (0.9 if way_up_known else 0.4):
        turned = read(scout, scene, line.turned(), allowance)
        sighting = turned if turned.shows(Content.LATIN) > sighting.shows(Content.LATIN) else sighting
    for _ in range(2):
        assert sighting.readings is not None
        errors = sighting.readings.traits[:, FRAMING_COLUMNS].mean(0)
        if (abs(errors) < _TOLERANCE).all() or sighting.shows(Content.NO_TEXT) > 0.9:
            break
        sighting = read(scout, scene, _reframed(sighting, scout.manifest.input.fill), allowance)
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
