"""A work list as a page, as tables, as GIS files and as a training set."""
