"""Facets and groups of the matches."""
