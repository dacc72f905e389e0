"""The search model, in the background process that users run it in."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.speed.servers import MANAGE
from search.meaning import state
from tracker.search_index import item_index


@contextmanager
def model_running() -> Iterator[None]:
    """Unless it is off. The first time, it takes about 12 ms to read each item."""
    if not state.folder():
        yield
        return
    with subprocess.Popen([*MANAGE, "background", "--until-eof"], stdin=subprocess.PIPE):
        wait_for_model()
        yield


def wait_for_model() -> None:
    """Until a process that has just been started has read every item."""
    time.sleep(state.SECONDS_TO_LAST if state.folder() else 0)  # The last one's report expires.
    state.announce_start()
    while (found := state.of(item_index))[1]:
        time.sleep(0.5)
    if found[0].state == state.State.UNAVAILABLE:
        raise RuntimeError(f"The search model is unavailable. {found[0].problem}")
