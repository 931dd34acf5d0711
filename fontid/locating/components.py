"""Connected components of a sparse mask."""

import cv2
import numpy as np

from fontid.arrays import Integers, Pixels


def components(mask: Pixels) -> tuple[Integers, Integers]:
    """Return the labels, and each component's left, top, width, height and area, from label 1 on.

    OpenCV's own statistics visit the ground's pixels too, which takes several times as long.
    """
    count, labels = cv2.connectedComponents(mask)
    if count == 1:
        return labels, np.zeros((0, 5), np.int64)
    x, y = np.asarray(cv2.findNonZero(mask), np.int32).reshape(-1, 2).T
    owners: Integers = labels[y, x] - 1
    starts, ends = np.full((2, count - 1), 2**30, np.int32), np.zeros((2, count - 1), np.int32)
    for axis, places in enumerate((x, y)):
        np.minimum.at(starts[axis], owners, places)
        np.maximum.at(ends[axis], owners, places)
    return labels, np.vstack([starts, ends - starts + 1, np.bincount(owners)]).T
