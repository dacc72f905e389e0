"""The private Redis: the server that Flyswat starts for itself when REDIS_URL is not set.

The first process to connect starts it, under a supervisor called the keeper (redis_keeper.py).
Every process that has connected is a "user", and the keeper stops Redis when none is left.
"""

import atexit
import fcntl
import functools
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

from tracker.runtime import data_folder, redis_keeper
from tracker.runtime.environment import SetupError
from tracker.runtime.redis_keeper import try_lock

SECONDS_TO_START = 30
HOW_TO_GET_REDIS = (
    "Flyswat needs Redis 7.0 or newer, or Valkey. Install it with `sudo apt install redis-server` "
    "or `brew install redis`, or set REDIS_URL to one that is running."
)


class Connection(redis.UnixDomainSocketConnection):
    """A redis-py connection that first starts the private Redis, if it is not running."""

    def _connect(self) -> socket.socket:
        try:
            join()
        except SetupError as error:
            raise redis.ConnectionError(error) from error
        return super()._connect()


def join() -> None:
    """Become a user of the data folder's Redis until this process ends, starting it if need be."""
    folder = settings.DATA_DIR / "redis"
    _hold_users_lock(folder)
    with _keeper_lock(folder) as lock:
        if try_lock(lock):
            _start(folder, lock)


@contextmanager
def _keeper_lock(folder: Path) -> Iterator[IO[str]]:
    """Open the file that a running keeper has locked. Only one process at a time may test it."""
    with (folder / "start.lock").open("a") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        with (folder / "keeper.lock").open("a") as lock:
            yield lock


@functools.cache
def _hold_users_lock(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    users = (folder / redis_keeper.USERS).open("a")
    fcntl.flock(users, fcntl.LOCK_SH)
    atexit.register(_leave, folder, users)


def _start(folder: Path, keeper_lock: IO[str]) -> None:
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if not program:
        raise SetupError(f"There is no redis-server on PATH. {HOW_TO_GET_REDIS}")
    socket_path = data_folder.redis_socket(settings.DATA_DIR)
    socket_path.parent.mkdir(mode=0o700, exist_ok=True)
    if socket_path.parent.lstat().st_uid != os.getuid():
        raise SetupError(f"{socket_path.parent} belongs to another user. Run Flyswat as them.")

    log_path = folder / "redis.log"
    with log_path.open("w") as log:
        keeper = subprocess.Popen(
            [sys.executable, "-IS", redis_keeper.__file__, Path(program).absolute(), socket_path],
            cwd=folder,
            stdin=keeper_lock,
            stdout=log,
            stderr=log,
            start_new_session=True,  # Ctrl-C is for this process, which may not be the only user.
        )
    deadline = time.monotonic() + SECONDS_TO_START
    client = redis.Redis(unix_socket_path=str(socket_path), retry=Retry(NoBackoff(), 0))
    while time.monotonic() < deadline:
        with suppress(redis.ConnectionError, redis.TimeoutError), client:
            client.ping()  # Refused until the snapshot is loaded.
            return
        if keeper.poll() is not None:
            raise SetupError(
                f"{program} did not start:\n{log_path.read_text().strip()}\n{HOW_TO_GET_REDIS}"
            )
        time.sleep(0.01)


def _leave(folder: Path, users: IO[str]) -> None:
    """Stop using Redis. The last user waits until it has saved and stopped."""
    users.close()
    with suppress(FileNotFoundError, KeyboardInterrupt):
        while _is_kept(folder) and not _is_used(folder):
            time.sleep(0.01)


def _is_kept(folder: Path) -> bool:
    with _keeper_lock(folder) as lock:
        return not try_lock(lock)


def _is_used(folder: Path) -> bool:
    with (folder / redis_keeper.USERS).open() as users:
        # A lock that cannot even be shared is the keeper's, while it stops Redis.
        return not try_lock(users) and try_lock(users, fcntl.LOCK_SH)
