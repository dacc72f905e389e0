"""The search model, for a benchmark that asks the engine from its own process."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.speed.report import progress
from search.meaning import service, state
from tracker.search_index import item_index


@contextmanager
def model_running() -> Iterator[None]:
    """Within, it has read every item. The first time, that takes 12 ms for each."""
    stop = threading.Event()
    state.announce_start()
    (thread := threading.Thread(target=service.run, args=[stop])).start()
    try:
        progress("Waiting for the model to read the items")
        while (found := state.of(item_index))[1]:
            time.sleep(0.5)
        if found[0].state != state.State.READY:
            raise RuntimeError(f"The model is {found[0].state}. {found[0].problem}")
        yield
    finally:
        stop.set()
        thread.join()
