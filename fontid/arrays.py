"""The array types that pass between modules."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# uint8, height × width for grey or height × width × 3 for RGB, possibly behind a batch axis.
Pixels: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
# 4 × 2 corners (x, y) of a line, clockwise from where its first letter's top is.
Quad: TypeAlias = NDArray[Any]
