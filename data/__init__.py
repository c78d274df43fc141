"""Labelled photos: readers, splits, recipes, augmentation and the scene renderer."""
