"""The exceptions that searches raise."""


class QueryError(ValueError):
    """A query that cannot be answered. `suggestion` is the nearest query that can."""

    def __init__(self, message: str, suggestion: str | None = None) -> None:
        super().__init__(message)
        self.suggestion = suggestion


class Unavailable(Exception):
    """Search cannot give a right answer just now. The message is fit to show to users."""


class Misconfigured(Unavailable):
    """This Redis cannot be trusted with an index until someone changes it."""


class CatchingUp(Unavailable):
    def __init__(self) -> None:
        super().__init__("Search is catching up with the database. Try again in a moment.")


class IndexLost(CatchingUp):
    """The index is missing, outdated or not the one that SQL describes: it needs a rebuild."""
