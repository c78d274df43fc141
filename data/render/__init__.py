"""Synthetic scenes of insulator strings, with exact labels."""
