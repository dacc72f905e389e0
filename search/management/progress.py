"""A progress bar for management commands."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from search.indexing.jobs import Progress

_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Drawn on a terminal only, and only once there is work to report."""
    with ExitStack() as stack:

        @cache
        def bar() -> Any:
            from tqdm import tqdm  # A server never needs it.

            return stack.enter_context(
                tqdm(desc=title, bar_format=_FORMAT, disable=None, leave=False)
            )

        def show(done: int, total: int) -> None:
            bar().total = max(total, 1)
            bar().update(done - bar().n)

        yield show
