"""How searches reach the process that has the model, and hear how it is doing."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
from django.utils.crypto import get_random_string

from search.store.disk import packing
from search.store.disk.packing import Arrays
from search.store.redis.connection import ask, connected
from search.store.redis.keys import Keys

SECONDS_TO_LINGER = 5


def put(keys: Keys, question: Arrays, seconds: float) -> Arrays | None:
    """The answer, or None if there is none in time."""
    name = keys.questions + get_random_string(12)
    packed = packing.to_bytes({**question, "answer_to": np.frombuffer(name.encode(), np.uint8)})
    _push(keys.questions, packed)
    with connected() as client:
        if not (answer := client.blpop(name, seconds)):
            client.lrem(keys.questions, 1, packed)
    return packing.unpack(answer[1]) if answer else None


def take(among: Iterable[Keys], seconds: float) -> Arrays | None:
    with connected() as client:
        found = client.blpop([keys.questions for keys in among], seconds)
    return packing.unpack(found[1]) if found else None


def answer(question: Arrays, reply: Arrays) -> None:
    _push(question["answer_to"].tobytes(), packing.to_bytes(reply))


def report(keys: Keys, values: Any, seconds: int, *, ready: bool) -> None:
    with connected() as client:
        client.set(keys.report(ready=ready), orjson.dumps(values), ex=seconds)


def last_report(keys: Keys) -> Any:
    """Of several machines, one that is ready counts. None if no process has reported lately."""
    found = ask("MGET", keys.report(ready=True), keys.report(ready=False))
    return next(map(orjson.loads, filter(None, found)), None)


def _push(name: str | bytes, packed: bytes) -> None:
    with connected() as client:
        client.pipeline().rpush(name, packed).expire(name, SECONDS_TO_LINGER).execute()
