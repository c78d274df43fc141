"""What the channels of a reader's output mean. A cell is STRIDE × STRIDE pixels of its input."""

from enum import IntEnum

STRIDE = 8
SUBCELLS = 2, 4
"""A heat map has this many rows and columns in each cell, since discs lie close together along a string."""
READER_IMGSZ = 160
"""The side of a square with about as many pixels as one string's strip."""
USUAL_DISC = 26
"""In pixels: what the size field is measured from."""


class Heatmap(IntEnum):
    SOUND = 0
    MISSING = 1
    BROKEN = 2
    FLASHOVER = 3
    END = 4
    """The first or last unit of a chain that is seen to end there."""


class Field(IntEnum):
    """One value a cell. The first five are logits."""

    STRING = 0
    LEGIBLE = 1
    PINS_RIGHT = 2
    """The caps are on the left, so that is where the tower is."""
    PORCELAIN = 3
    COMPOSITE = 4
    COS = 5
    """Of twice the string's angle, which is the same from either end."""
    SIN = 6
    LOG_SIZE = 7
    EXTENTS = 8
    """From here, for each damage heat map: the log of its length along the string and across it, in discs."""


DAMAGE_MAPS = Heatmap.MISSING, Heatmap.BROKEN, Heatmap.FLASHOVER
LOGIT_FIELDS = Field.COS
HEAT_CHANNELS = len(Heatmap) * SUBCELLS[0] * SUBCELLS[1]
FIELD_CHANNELS = Field.EXTENTS + 2 * len(DAMAGE_MAPS)
CHANNELS = HEAT_CHANNELS + FIELD_CHANNELS
