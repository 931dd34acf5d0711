"""What a font model says of a window besides its font. A stored model names its own columns."""

from enum import IntEnum

WEIGHTS = (100, 200, 300, 400, 500, 600, 700, 800, 900)


class Content(IntEnum):
    """What a window shows."""

    TEXT = 0
    UPSIDE_DOWN = 1
    # A script that none of the model's classes has.
    OTHER_SCRIPT = 2
    NO_TEXT = 3


# How far a window's text is from ideal framing, and the unit of each: the log of its size over the right
# size, its middle's distance below the window's in window heights, its downward slope, and its lean.
FRAMING_UNITS = {"size": 0.2, "offset": 0.1, "slope": 0.04, "lean": 0.1}

# The columns in memory and their units: logits first, then the framing.
TRAITS = (
    {f"weight_{weight}": 1.0 for weight in WEIGHTS}
    | {"italic": 1.0}
    | {kind.name.lower(): 1.0 for kind in Content}
    | FRAMING_UNITS
)
WEIGHT_COLUMNS = slice(0, len(WEIGHTS))
ITALIC_COLUMN = len(WEIGHTS)
CONTENT_COLUMNS = slice(ITALIC_COLUMN + 1, ITALIC_COLUMN + 1 + len(Content))
FRAMING_COLUMNS = slice(CONTENT_COLUMNS.stop, len(TRAITS))
