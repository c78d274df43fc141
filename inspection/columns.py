"""The columns of `Detections.data` that reading a string fills in. NaN stands for unknown, or for another class."""

AXIS_POINTS = 7

AXIS = "axis"
"""Of a string, AXIS_POINTS × (x, y, disc diameter) from its first unit to its last, in the photo's pixels."""
STARTS_AT_TOWER = "starts_at_tower"
"""Of a string: 1 where its caps show that the axis runs from the tower to the conductor, and else 0."""
LEGIBILITY = "legibility"
"""Of a string: the share of its length on which a missing disc would have shown."""
CHAINS = "chains"
"""Of a string: how many chains it has side by side."""
DISCS = "discs"
"""Of a string or its damage: the units in one chain, missing ones included. Known only with both ends in view."""
DISC = "disc"
"""Of damage: which unit it is on, counted from 1 at the tower end."""
CHAIN = "chain"
"""Of damage: which of its string's chains it is on, counted from 1 across this photo's view."""
