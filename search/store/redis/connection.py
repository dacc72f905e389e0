"""The Redis of the django-redis cache called "search", and what it means when that fails."""

import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import Any

import redis
from django_redis import get_redis_connection
from redis.commands.core import Script
from redis.exceptions import NoPermissionError, NoScriptError

from search.errors import IndexLost, Misconfigured, Unavailable
from search.store.redis.keys import PATTERN

ALIAS = "search"
OLDEST_VERSION = 7
SECONDS_TO_SUBSCRIBE = 2
NO_ANSWER = "Search is unavailable: Redis is not answering."
ACL_RULES = f"~{PATTERN} &{PATTERN} +@all -@dangerous +info"
"""All that a Redis user needs, as `ACL SETUSER` takes it."""

_DENIED_IN_SCRIPT = re.compile("ACL failure in script|The user executing the script can't")
_fail_fast_since = ContextVar("fail_fast_since", default=math.inf)
last_timeout = -math.inf


@contextmanager
def connected() -> Iterator[Any]:
    """A client, whose errors come out as Unavailable."""
    global last_timeout
    try:
        yield _client()
    except redis.TimeoutError as error:
        last_timeout = time.monotonic()
        raise Unavailable(NO_ANSWER) from error
    except redis.OutOfMemoryError as error:
        raise Unavailable("Search is unavailable: Redis is out of memory.") from error
    except redis.AuthenticationError as error:
        raise Unavailable("Search is unavailable: Redis refuses this user or password.") from error
    except redis.ReadOnlyError as error:
        raise Unavailable("Search is unavailable: this Redis is a read-only replica.") from error
    except redis.RedisError as error:
        if str(error).startswith("LOST"):
            raise IndexLost from error
        if isinstance(error, NoPermissionError) or _DENIED_IN_SCRIPT.search(str(error)):
            raise Unavailable(_missing_permission(str(error))) from error
        if isinstance(error, redis.ResponseError):
            raise Unavailable("Search is unavailable: Redis refused a command.") from error
        raise Unavailable(NO_ANSWER) from error


def require_no_timeout(since: float) -> None:
    """Raises Unavailable if this process has met a frozen Redis since that time."""
    if last_timeout > since:
        raise Unavailable(NO_ANSWER)


@contextmanager
def failing_fast() -> Iterator[None]:
    """Within, `ask` fails at once if any thread's command has timed out since the block began.

    Otherwise searches that wait for one lock would each wait for a frozen Redis in turn.
    """
    token = _fail_fast_since.set(time.monotonic())
    try:
        yield
    finally:
        _fail_fast_since.reset(token)


def _missing_permission(refusal: str) -> str:
    """Redis's own words are not passed on: they may name the user, and the message is public."""
    if command := re.search(r"permissions to run the '([a-z_|]+)' command", refusal):
        action = f"run {command[1].upper().replace('|', ' ')}"
    elif kind := re.search(r"access (?:a|(?:at least )?one of the) (key|channel)", refusal):
        action = f"use the index's {kind[1]}s"
    else:
        action = "run a command that search needs"
    return (
        f"Search is unavailable: the Redis user has no permission to {action}."
        f" These ACL rules grant all that it needs: {ACL_RULES}"
    )


@cache
def script(name: str) -> Script:
    return _client().register_script((files(__package__) / "lua" / f"{name}.lua").read_bytes())


def ask(*command: Any) -> Any:
    """Send a command that changes nothing."""
    require_no_timeout(_fail_fast_since.get())
    with connected() as client:
        return client.execute_command(*command)


def ask_script(name: str, keys: Sequence[str], arguments: Sequence[bytes]) -> Any:
    try:
        return ask("EVALSHA", script(name).sha, len(keys), *keys, *arguments)
    except Unavailable as error:
        if not isinstance(error.__cause__, NoScriptError):
            raise
        return ask("EVAL", script(name).script, len(keys), *keys, *arguments)


def has_listener(channel: str) -> bool:
    """A listener ends with its process, however that ends, so this is a sign of life."""
    return ask("PUBSUB", "NUMSUB", channel)[1] > 0


@contextmanager
def listen(channels: Iterable[str]) -> Iterator[Callable[[float], None]]:
    """Gives a function that waits so many seconds, and raises if the connection is lost."""

    def wait(seconds: float) -> None:
        with connected():
            listener.get_message(timeout=seconds)

    with connected() as client:
        listener = client.pubsub()
    with closing(listener):
        with connected():
            listener.subscribe(*channels)
        wait(SECONDS_TO_SUBSCRIBE)
        yield wait


def server_info() -> dict[str, Any]:
    with connected() as client:
        return client.info()


def check_server() -> None:
    info = server_info()
    version, policy = str(info["redis_version"]), info["maxmemory_policy"]
    if int(version.split(".")[0]) < OLDEST_VERSION:
        raise Misconfigured(f"Search needs Redis {OLDEST_VERSION}.0 or newer, not {version}.")
    if policy.startswith("allkeys"):
        raise Misconfigured(
            f"Search is unavailable: with maxmemory-policy {policy}, Redis could drop parts of"
            " the index. Set it to noeviction, or to a volatile policy."
        )


@cache
def _client() -> redis.Redis:
    return get_redis_connection(ALIAS)
