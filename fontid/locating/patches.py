"""Gathering unexplained marks into patches for the detector to look at, each at its own scale."""

import math
from typing import NamedTuple

import numpy as np

from fontid.arrays import Integers, Pixels
from fontid.locating import thresholds
from fontid.locating.components import components

_CELL = 4
# A line is about this many times as tall as its usual mark.
_LINE_PER_MARK = 1.3
# The detector's cost of starting a patch, as pixels.
_OVERHEAD = 6000
# Merging compares all pairs, so past this many it is left out.
_MOST_MERGED = 400


class Patch(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    scale: float

    def of(self, pixels: Pixels) -> Pixels:
        return pixels[self.top : self.bottom, self.left : self.right]


def patches_around(boxes: Integers, shape: tuple[int, ...], least_scale: float) -> list[Patch]:
    if not len(boxes):
        return []
    heights = boxes[:, 3] - boxes[:, 1]
    reach = np.minimum(heights, thresholds.TALLEST_ROW_MARK)[:, None] * np.array([-1.5, -0.7, 1.5, 0.7])
    grown = (boxes + reach).clip(0, shape[1::-1] * 2).astype(int)
    plan = np.zeros((shape[0] // _CELL + 1, shape[1] // _CELL + 1), np.uint8)
    for left, top, right, bottom in (grown // _CELL).tolist():
        plan[top : bottom + 1, left : right + 1] = 1
    labels, stats = components(plan)
    owners = labels[grown[:, 1] // _CELL, grown[:, 0] // _CELL] - 1
    order = np.argsort(owners, kind="stable")

    patches = []
    for members in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
        widths, own = boxes[members, 2] - boxes[members, 0], heights[members]
        # On a page that has had no overview, one large mark may be a picture with text in it.
        large = least_scale > 0 and own.max() > thresholds.TALLEST_ROW_MARK / 2
        if large or widths.sum() >= thresholds.PATCH_WIDTH * own.max():
            ranked = np.argsort(own)
            usual = own[ranked[np.searchsorted(widths[ranked].cumsum(), widths.sum() * 0.6)]]
            left, top, width, height = (stats[owners[members[0]], :4] * _CELL).tolist()
            aim = (
                thresholds.SMALL_AIM if usual < thresholds.TALLEST_ROW_MARK / 2 else 2 * thresholds.SMALL_AIM
            )
            scale = max(
                aim / (_LINE_PER_MARK * float(usual)), min(least_scale, thresholds.LARGE_AIM / float(usual))
            )
            patches.append(Patch(left, top, left + width, top + height, min(scale, 1.3)))
    return _merged(patches) if len(patches) <= _MOST_MERGED else patches


def _merged(patches: list[Patch]) -> list[Patch]:
    """Join patches wherever one look at both costs less than two."""

    def cost(patch: Patch) -> float:
        return (patch.right - patch.left) * (patch.bottom - patch.top) * patch.scale**2 + _OVERHEAD

    merged: list[Patch] = []
    for patch in sorted(patches, key=cost, reverse=True):
        for index, other in enumerate(merged):
            left, top = min(patch.left, other.left), min(patch.top, other.top)
            both = Patch(
                left,
                top,
                max(patch.right, other.right),
                max(patch.bottom, other.bottom),
                max(patch.scale, other.scale),
            )
            if cost(both) < cost(patch) + cost(other) and abs(math.log(patch.scale / other.scale)) < 1:
                merged[index] = both
                break
        else:
            merged.append(patch)
    return merged
