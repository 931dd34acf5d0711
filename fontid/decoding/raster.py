"""A decoded page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fontid.arrays import Pixels, Quad
from fontid.typefaces.names import FaceName

# X, Y, width and height.
Box: TypeAlias = tuple[int, int, int, int]
# Larger pages are reduced to this, which holds an A0 sheet at 200 dpi.
WORKING_PIXELS = 64_000_000


class DeclaredRun(NamedTuple):
    """Visible text on one line, whose font the file names."""

    face: FaceName
    embedded: bool
    corners: Quad
    # Given for a font's longest few runs.
    text: str = ""


@dataclass(frozen=True)
class Raster:
    # Width and height as a viewer shows the file. Results have these coordinates, whatever the pixels' are.
    size: tuple[int, int]
    # What is to be read, in grey or RGB: the page without its declared text. None if that leaves nothing.
    pixels: Pixels | None
    # The whole page, to show. A PDF's is drawn small unless it was asked for.
    picture: Pixels
    declared: tuple[DeclaredRun, ...] = ()
    # Where text may be, if the file tells.
    area: Box | None = None
    warnings: tuple[str, ...] = ()
    # Pixels of `size` to the inch, along the page's height, if the file says.
    dpi: float | None = None


# Decodes one page, in any thread. Its argument asks for a full picture.
Decoder: TypeAlias = Callable[[bool], Raster]
