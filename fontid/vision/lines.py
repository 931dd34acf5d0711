"""The geometry of one line of text."""

from dataclasses import dataclass, replace

import numpy as np

from fontid.arrays import Floats, Quad


@dataclass(frozen=True, eq=False)
class Line:
    """Text along a gentle curve. Its own coordinates are `along`, -1 to 1 from end to end, and `below`.

    Image coordinates count from the top left corner of the first pixel.
    """

    centre: Floats
    # A unit vector in reading order.
    direction: Floats
    length: float
    height: float
    # How far the letters' middle lies below the straight line, as a polynomial in `along`, constant first.
    bend: tuple[float, ...] = (0.0,)
    # Perspective: how much taller the right end is than the middle, and how far uprights lean to the right.
    taper: float = 0.0
    lean: float = 0.0
    # The detector's mean probability; 0 for a guess, or a find that a first look missed.
    certainty: float = 0.0

    @property
    def normal(self) -> Floats:
        return np.array([-self.direction[1], self.direction[0]])

    @property
    def area(self) -> float:
        return self.length * self.height

    def locate(self, along: Floats, below: Floats) -> tuple[Floats, Floats]:
        """Return the image's x and y for points given in the line's coordinates, `below` in pixels."""
        below = below * (1 + self.taper * along)
        forward = along * (self.length / 2) - below * self.lean
        below = below + sum(factor * along**power for power, factor in enumerate(self.bend))
        x, y = (
            float(self.centre[axis])
            + forward * float(self.direction[axis])
            + below * float(self.normal[axis])
            for axis in (0, 1)
        )
        return x, y

    def corners(self, start: float = -1.0, end: float = 1.0) -> Quad:
        """The rectangle around the line, or around a stretch of it."""
        sag = np.polynomial.polynomial.polyval(np.linspace(start, end, 9), self.bend)
        top, bottom = sag.min() - self.height / 2, sag.max() + self.height / 2
        own = np.array([(start, top), (end, top), (end, bottom), (start, bottom)]) * (self.length / 2, 1)
        return np.asarray(self.centre + own @ np.stack([self.direction, self.normal]))

    def turned(self) -> "Line":
        """The same line, read from its other end."""
        bend = tuple(-factor * (-1) ** power for power, factor in enumerate(self.bend))
        return replace(self, direction=-self.direction, bend=bend, taper=-self.taper)

    def levelled(self) -> "Line":
        """The same line, with its bend's offset and slope moved into its centre and direction."""
        offset, rise = (*self.bend, 0.0)[:2]
        half = self.direction * self.length / 2 + self.normal * rise
        length = 2 * float(np.hypot(*half))
        centre = self.centre + self.normal * offset
        return replace(
            self, centre=centre, direction=2 * half / length, length=length, bend=(0.0, 0.0, *self.bend[2:])
        )

    def quarter_turned(self, height: float) -> "Line":
        """The line when its image, which is `height` high, is turned clockwise."""
        return replace(
            self, centre=np.array([height - self.centre[1], self.centre[0]]), direction=self.normal
        )

    def mapped(self, scale: float, origin: Floats) -> "Line":
        return replace(
            self,
            centre=self.centre * scale + origin,
            length=self.length * scale,
            height=self.height * scale,
            bend=tuple(factor * scale for factor in self.bend),
        )


def upright_line(left: float, top: float, width: float, height: float) -> Line:
    return Line(np.array([left + width / 2, top + height / 2]), np.array([1.0, 0.0]), width, height)
