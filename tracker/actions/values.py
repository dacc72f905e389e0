"""Moved to tracker.fields."""

from tracker.fields.checks import UNSTORABLE, line, text, unix_lines

__all__ = ["UNSTORABLE", "line", "text", "unix_lines"]
