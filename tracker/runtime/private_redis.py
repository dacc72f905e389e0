"""A Redis of Flyswat's own, which starts when a process first connects to it."""

import fcntl
import functools
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import IO

import redis
from django.conf import settings
from filelock import FileLock

from tracker.runtime import redis_keeper

SECONDS_TO_START = 10


class Connection(redis.UnixDomainSocketConnection):
    def _connect(self) -> socket.socket:
        join(settings.DATA_DIR / "redis", Path(self.path))
        return super()._connect()


def join(folder: Path, socket_path: Path) -> None:
    """Make this process a user of the Redis in a folder, and start that if need be."""
    _hold_users_lock(folder)
    with FileLock(folder / "start.lock"), (folder / redis_keeper.KEEPER).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        _start(folder, socket_path, lock)


@functools.cache
def _hold_users_lock(folder: Path) -> int:
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = os.open(folder / redis_keeper.USERS, os.O_CREAT | os.O_RDWR, 0o600)
    fcntl.flock(lock, fcntl.LOCK_SH)
    return lock


def _start(folder: Path, socket_path: Path, lock: IO[str]) -> None:
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if not program:
        raise redis.ConnectionError("Redis is not installed.")
    socket_path.parent.mkdir(mode=0o700, exist_ok=True)
    with (folder / redis_keeper.LOG).open("w") as log:
        subprocess.Popen(
            [sys.executable, "-I", "-S", redis_keeper.__file__, program, socket_path],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    deadline = time.monotonic() + SECONDS_TO_START
    while time.monotonic() < deadline:
        try:
            with redis.Redis(unix_socket_path=str(socket_path), retry=None) as client:
                client.ping()
            return
        except redis.ConnectionError:
            time.sleep(0.01)
