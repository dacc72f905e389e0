"""Checks rows, matches them with the items already here, and writes them. `run` is the way in."""
