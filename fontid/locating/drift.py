"""Finding how a line's letters rise and fall along a strip.

Letters share a baseline and an x-height, so the right correction is the one under which the strip's rows
have the sharpest profile.
"""

import cv2
import numpy as np
from numpy.polynomial import polynomial

from fontid.arrays import Floats
from fontid.locating import thresholds

_MOST_PIECES = 24


class _Profiles:
    """The rows' profiles of short pieces of a strip."""

    def __init__(self, strokes: Floats, pieces: int) -> None:
        self.along = (np.arange(pieces) + 0.5) * 2 / pieces - 1
        self._rows = np.arange(len(strokes)) - len(strokes) / 2
        profiles = cv2.resize(strokes, (pieces, len(strokes)), interpolation=cv2.INTER_AREA)
        # Smoothed, or whole-pixel shifts would look sharper than the others.
        self._edges = np.gradient(cv2.GaussianBlur(profiles, (1, 5), 0.8).T, axis=1)
        self._focus = np.exp(-((self._rows * 3 / len(strokes)) ** 4))

    def aligned(self, shifts: Floats, taper: float = 0.0) -> Floats:
        """`shifts` has a value per piece, behind any number of axes to try at once."""
        count = len(self._rows)
        sources = self._rows * (1 + taper * self.along[:, None]) + count / 2 + shifts[..., None]
        flat = sources.clip(0, count - 1) + np.arange(len(self.along))[:, None] * count
        return np.asarray(np.interp(flat, np.arange(self._edges.size), self._edges.ravel()) * self._focus)

    def sharpness(self, drifts: Floats, taper: float = 0.0) -> Floats:
        shifts = polynomial.polyval(self.along, drifts.T)
        return np.asarray((self.aligned(shifts, taper).mean(-2) ** 2).sum(-1))

    def curl(self) -> Floats:
        """Line each piece up with the whole, and fit a curve to the shifts."""
        tried = np.arange(-5, 5.1, 0.5)
        shifts: Floats = np.zeros(len(self.along))
        candidates = self.aligned(tried[:, None] + shifts)
        for _ in range(2):
            agreement = candidates @ self.aligned(shifts).mean(0)
            weights = np.sqrt(agreement.max(0).clip(1e-9))
            drift = polynomial.polyfit(
                self.along, tried[agreement.argmax(0)], min(len(shifts) // 3, 4), w=weights
            )
            shifts = polynomial.polyval(self.along, drift)
        return np.asarray(drift)


def find_drift(strokes: Floats, unbend: Floats, square: float) -> tuple[Floats, float]:
    """Return the letters' distance below the strip's middle, as a polynomial from -1 to 1, and their taper.

    `unbend` undoes the curve that the strip was cut along; `square` is the rise along the image's axes.
    """
    rows, columns = strokes.shape
    profiles = _Profiles(strokes, min(max(columns * 4 // rows, 2), _MOST_PIECES))
    steepest = min(thresholds.STEEPEST_DRIFT * columns / 2, rows / 6)
    straight = np.tile(unbend, (22, 1))
    straight[:, 1] = [*np.linspace(-steepest, steepest, 21), square]
    merits = profiles.sharpness(straight) * (1 - 0.1 * (straight[:, 1] / steepest) ** 2)
    merits[-1] *= thresholds.SQUARE_BONUS
    drift, merit = straight[merits.argmax()], merits.max()
    if (pieces := min(columns // rows, _MOST_PIECES)) < 3 or not drift.any():
        return drift, 0.0

    for curl in (np.zeros(1), _Profiles(strokes, pieces).curl()):
        if (curled := float(profiles.sharpness(curl)) / thresholds.CURL_COST) > merit:
            drift, merit = curl, curled
    tapers = (0.0, -0.08, 0.08, -0.16, 0.16)
    return drift, max(tapers, key=lambda taper: float(profiles.sharpness(drift, taper)) / (1 + abs(taper)))
