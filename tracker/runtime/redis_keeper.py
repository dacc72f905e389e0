"""The keeper: a process that runs the private Redis, and restarts it, while anyone uses it.

The processes that use Redis hold a shared lock on one file. The kernel drops a process's locks
however it ends, even by SIGKILL, so once the keeper can lock that file the last user has gone.
The keeper's standard input is a second locked file, which shows that a keeper is running.

This file runs as a script, with the standard library alone, so that it starts at once.
"""

import ctypes
import fcntl
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

USERS = "users.lock"
SNAPSHOT = "dump.rdb"
SECONDS_TO_SAVE = 30
COULD_NOT_START = 1
PR_SET_PDEATHSIG = 1

OPTIONS = {
    "port": "0",
    "unixsocketperm": "600",
    "dbfilename": SNAPSHOT,
    "save": "300 1",
    "loglevel": "warning",
    "maxmemory-policy": "noeviction",
    "set-max-intset-entries": "16384",
    # The snapshot only saves a rebuild, so a full disk must stop neither writes nor a shutdown.
    "stop-writes-on-bgsave-error": "no",
    "shutdown-on-sigterm": "force",
}


def try_lock(file: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def keep(program: str, socket: str) -> None:
    command = [program, "--unixsocket", socket]
    for name, value in OPTIONS.items():
        command += [f"--{name}", *value.split()]

    # A service manager signals the users as well, and they may need Redis to finish their work.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with Path(USERS).open("a") as users:
        redis = start(command)
        while not try_lock(users):
            time.sleep(0.05)
            if redis.poll() == COULD_NOT_START:
                # Usually a snapshot that is damaged, or from another version. SQL has the truth.
                if not Path(SNAPSHOT).exists():
                    break
                Path(SNAPSHOT).unlink()
            if redis.returncode is not None:
                redis = start(command)
        stop(redis)
        os.close(sys.stdin.fileno())  # First, so that a waiting user finds no keeper.


def start(command: list[str]) -> subprocess.Popen[bytes]:
    def tie_to_keeper() -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    return subprocess.Popen(command, stdin=subprocess.DEVNULL, preexec_fn=tie_to_keeper)


def stop(redis: subprocess.Popen[bytes]) -> None:
    redis.send_signal(signal.SIGCONT)
    redis.terminate()
    with suppress(subprocess.TimeoutExpired):
        redis.wait(SECONDS_TO_SAVE)
    redis.kill()
    redis.wait()


if __name__ == "__main__":
    keep(*sys.argv[1:])
