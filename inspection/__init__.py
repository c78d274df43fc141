"""The inspection of one photo: find its strings, straighten each, read its discs, and report the damage."""
