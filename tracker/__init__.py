"""Flyswat, a small bug tracker built around its search."""

__version__ = "0.2.0"
