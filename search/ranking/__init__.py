"""The order of the matches."""
