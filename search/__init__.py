"""Search as you type for any Django model, over Redis. docs/reusing-search.md shows how."""

from search.errors import CatchingUp, Misconfigured, QueryError, Unavailable

__all__ = ["CatchingUp", "Misconfigured", "QueryError", "Unavailable"]
