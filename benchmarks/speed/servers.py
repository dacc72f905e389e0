"""The processes that a run starts, and stops again."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import redis

from tracker.runtime import redis_keeper

MANAGE = (sys.executable, str(Path(__file__).resolve().parents[2] / "manage.py"))


@contextmanager
def running(command: Sequence[str], log: Path, ready: str, **options: Any) -> Iterator[None]:
    """Waits until the log has the words `ready`, in any case."""
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **options) as process,
    ):
        try:
            while ready not in log.read_text().lower():
                if process.poll() is not None:
                    raise RuntimeError(f"{command[0]} stopped:\n{log.read_text()}")
                time.sleep(0.005)
            yield
        finally:
            process.terminate()


@contextmanager
def redis_server(folder: Path) -> Iterator[Any]:
    """Set up as Flyswat's private Redis is, but it saves its snapshot only when told to."""
    with TemporaryDirectory() as short:  # A socket's path has little room.
        socket = f"{short}/redis.sock"
        own = {"unixsocket": socket, "save": "", "rdbcompression": "no", "loglevel": "notice"}
        command = ["redis-server"]
        for name, value in (redis_keeper.OPTIONS | own).items():
            command += [f"--{name}", *value.split(" ")]
        with (
            running(command, folder / "redis.log", "ready to accept", cwd=folder),
            redis.Redis(unix_socket_path=socket, socket_timeout=None) as client,
        ):
            yield client


@contextmanager
def flyswat_redis(folder: Path) -> Iterator[Any]:
    """For this process, and those that it starts."""
    with redis_server(folder) as client:
        use_tracker(folder, f"unix://{client.get_connection_kwargs()['path']}")
        yield client


def use_tracker(folder: Path, redis_url: str) -> None:
    """Whatever tracker the shell is set up for is left alone."""
    for name in list(os.environ):
        if name.startswith(("FLYSWAT_", "REDIS_", "EMAIL_", "DATABASE_URL")):
            del os.environ[name]
    os.environ["DJANGO_SETTINGS_MODULE"] = "tracker.settings"
    os.environ["FLYSWAT_DATA_DIR"] = str(folder)
    os.environ["REDIS_URL"] = redis_url


def manage(*arguments: str | Path) -> None:
    done = subprocess.run([*MANAGE, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode:
        raise RuntimeError(f"{arguments[0]} failed:\n{done.stderr.decode()}")
