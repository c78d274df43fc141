"""Leaves that import nothing else of the project: boxes, photo files, plots, run folders."""
