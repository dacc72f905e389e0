"""Flyswat, a small bug tracker built around its search."""
