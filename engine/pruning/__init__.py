"""Choosing channels, and removing them."""
