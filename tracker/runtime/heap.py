"""Keep a long-lived process's heap no larger than what it holds. Only glibc needs telling."""

import ctypes
import threading
import time

M_ARENA_MAX = -8
SECONDS_BETWEEN_TRIMS = 10

_libc = ctypes.CDLL(None)


def share_between_threads() -> None:
    """Glibc gives each thread its own, and what is freed in one is of no use to the others."""
    if hasattr(_libc, "mallopt"):
        _libc.mallopt(M_ARENA_MAX, 1)


def trim() -> None:
    """Give free pages back. By itself, glibc keeps all that lie below one that is in use."""
    if hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(0)


def keep_trimmed() -> None:
    """Not after each request, since the next would have to fault the same pages in again."""

    def run() -> None:
        while True:
            time.sleep(SECONDS_BETWEEN_TRIMS)
            trim()

    threading.Thread(target=run, daemon=True).start()
