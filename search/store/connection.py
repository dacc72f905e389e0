"""The Redis of the django-redis cache called "search", and what it means when that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import redis
from django_redis import get_redis_connection
from redis.commands.core import Script

from search.errors import IndexLost, Misconfigured, Unavailable

ALIAS = "search"
OLDEST_VERSION = 7


@contextmanager
def connected() -> Iterator[Any]:
    """A client, whose errors come out as Unavailable."""
    try:
        yield _client()
    except redis.OutOfMemoryError as error:
        raise Unavailable("Search is unavailable: Redis is out of memory.") from error
    except redis.RedisError as error:
        if str(error).startswith("LOST"):
            raise IndexLost from error
        raise Unavailable("Search is unavailable: Redis is not answering.") from error


@cache
def script(name: str) -> Script:
    return _client().register_script((files(__package__) / "lua" / f"{name}.lua").read_bytes())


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
