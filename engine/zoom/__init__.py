"""The second look: find the strings, then read each again from the full-resolution photo."""
