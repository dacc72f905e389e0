"""How processes that share an index learn of each other."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from search.store.connection import connected
from search.store.keys import Keys

SECONDS_TO_SUBSCRIBE = 2


def wake(keys: Keys) -> bool:
    """Tell the background process that there is work. False if there is no such process."""
    with connected() as client:
        return client.publish(keys.wake, "") > 0


def has_listener(channel: str) -> bool:
    with connected() as client:
        return client.pubsub_numsub(channel)[0][1] > 0


@contextmanager
def listen(channels: Iterable[str]) -> Iterator[Callable[[float], bool]]:
    """Gives a function that waits so many seconds for a message, and says whether one came."""

    def wait(seconds: float) -> bool:
        with connected():
            return listener.get_message(timeout=max(seconds, 0)) is not None

    with connected() as client:
        listener = client.pubsub()
    with closing(listener):
        with connected():
            listener.subscribe(*channels)
        wait(SECONDS_TO_SUBSCRIBE)
        yield wait
