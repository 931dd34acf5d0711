"""Lifting letters of one colour off a picture, where no single contrast tells them from all of the ground."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fontid.arrays import Floats, Pixels
from fontid.geometry import Line
from fontid.locating import thresholds
from fontid.locating.ink import median_colour
from fontid.scaling import resized

_LINE_ROWS = 64
_MOST_PIXELS = 2_000_000
_SAMPLES, _CANDIDATES, _STRETCHES = 1200, 64, 8
# Light and shade vary more across a picture than hues do, so brightness counts for less.
_WEIGHING = np.eye(3, dtype=np.float32) - np.float32(0.1)


@dataclass(frozen=True, eq=False)
class Cutout:
    """Pixels that show a part of the page, and where on it they lie."""

    pixels: Pixels
    scale: float = 1.0
    origin: tuple[int, int] = (0, 0)

    def enter(self, line: Line) -> Line:
        return (
            line
            if self.scale == 1 and not any(self.origin)
            else line.mapped(self.scale, -np.array(self.origin) * self.scale)
        )

    def leave(self, line: Line) -> Line:
        return line.mapped(1 / self.scale, np.array(self.origin))


def lift_ink(pixels: Pixels, line: Line) -> Cutout | None:
    """Return the line's surroundings as plain ink on a plain ground, or None where that would not help."""
    if line.height < thresholds.SMALLEST_LIFTED:
        return None
    spread = (np.arange(_SAMPLES) * 0.618034) % 1 * 2 - 1
    ground = _colours_at(pixels, line, 1, (np.sign(spread) * 0.5 + 0.2 * spread)[::2])
    if np.median(np.linalg.norm(ground - median_colour(ground), axis=1)) < thresholds.PLAIN_GROUND:
        return None
    letters = _colours_at(pixels, line, 1 - 0.3 * line.height / max(line.length, line.height), 0.22 * spread)

    corners = replace(line, length=line.length + line.height, height=1.6 * line.height).corners()
    left, top, width, height = cv2.boundingRect(corners.clip(0, pixels.shape[1::-1]).astype(np.int32))
    area = pixels[top : top + height, left : left + width]
    if not area.size:
        return None
    scale = min(_LINE_ROWS / line.height, math.sqrt(_MOST_PIXELS / (width * height)), 1.0)
    colours = _weighed(resized(area, scale))
    coverage = _coverage(colours, _ink_colour(letters, ground), ground, line.height * scale)
    grey = (220 - 180 * coverage).astype(np.uint8)
    return Cutout(grey, scale, (left, top))


def _weighed(pixels: Pixels) -> Floats:
    rgb = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels
    return np.asarray(cv2.transform(rgb.astype(np.float32), _WEIGHING))


def _colours_at(pixels: Pixels, line: Line, reach: float, below: Floats) -> Floats:
    """Colours in order along the line, each at its own distance `below` the middle, in line heights."""
    x, y = line.locate(np.linspace(-reach, reach, len(below)), below * line.height)
    height, width = pixels.shape[:2]
    picked = pixels[None, y.astype(int).clip(0, height - 1), x.astype(int).clip(0, width - 1)]
    return _weighed(picked).reshape(-1, 3)


def _squared_distances(first: Floats, second: Floats) -> Floats:
    return np.asarray(abs((first * first).sum(1)[:, None] - 2 * first @ second.T + (second * second).sum(1)))


def _likeness(first: Floats, second: Floats) -> Floats:
    return np.asarray(
        np.exp(np.maximum(_squared_distances(first, second) / (-2 * thresholds.ONE_INK**2), -20))
    )


def _ink_colour(letters: Floats, ground: Floats) -> Floats:
    """The colour that is found all along the line, and is least like those beside it."""
    novelty = np.sqrt(np.partition(_squared_distances(letters, ground[::7]), 3, axis=1)[:, 3])
    picks = np.argsort(-novelty)[(np.linspace(0, 1, _CANDIDATES) ** 2 * _SAMPLES / 2).astype(int)]
    alike = _likeness(letters[picks], letters)
    inside = np.sqrt(alike.reshape(_CANDIDATES, _STRETCHES, -1).mean(2)).mean(1) ** 2
    outside = _likeness(letters[picks], ground).mean(1)
    merit = inside**1.5 / (inside + 1.5 * outside) * (novelty[picks] + 5)
    # The most novel of its kind are the strokes' cores, which have not mixed with the ground.
    weights = alike[merit.argmax()] * novelty**2 + 1e-9
    return np.asarray(weights @ letters / weights.sum(), np.float32)


def _coverage(colours: Floats, ink: Floats, ground: Floats, height: float) -> Floats:
    """How far each pixel has come towards the ink, from the most ink-like of the ground near it."""
    distance = np.sqrt(cv2.transform(np.square(colours - ink), np.ones((1, 3), np.float32)))
    least = max(float(np.quantile(np.linalg.norm(ground - ink, axis=1), 0.03)), 20)
    # Eroded, since the letters' soft edges are no part of the ground.
    bare = (cv2.erode(distance, np.ones((3, 3), np.uint8)) > 0.8 * least).astype(np.float32)
    size = (int(0.08 * height) * 2 + 1,) * 2

    def nearby(values: Floats) -> Floats:
        return np.asarray(cv2.blur(cv2.blur(values * bare, size), size))

    weight = nearby(bare) + 0.01
    usual = (nearby(distance) + 0.01 * least) / weight
    nearest = np.maximum(usual - 2 * nearby(abs(distance - usual)) / weight, least)
    return np.asarray(((1 - distance / nearest) * 1.1).clip(0, 1))
