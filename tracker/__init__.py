"""Flyswat, a small bug tracker built around its search."""

__version__ = "0.1.0"
