"""The process that runs the private Redis for as long as anyone uses it.

Users hold a shared lock on one file. The kernel drops a process's locks however it ends, so
the keeper learns that the last user has gone, even by SIGKILL, when it gets the lock for itself.

This file runs as a script, with the standard library alone, so that it starts at once.
"""

import fcntl
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

USERS = "users.lock"
KEEPER = "keeper.lock"
LOG = "redis.log"
SNAPSHOT = "dump.rdb"
SECONDS_TO_SAVE = 30
FAILED = 1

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


def keep(program: str, socket: str) -> None:
    command = [program, "--unixsocket", socket]
    for name, value in OPTIONS.items():
        command += [f"--{name}", *value.split()]

    unused = threading.Event()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Its users get that too, and go first.
    with Path(USERS).open("a") as users:

        def wait_for_last_user() -> None:
            fcntl.flock(users, fcntl.LOCK_EX)
            unused.set()

        threading.Thread(target=wait_for_last_user, daemon=True).start()
        while not unused.is_set():
            redis = subprocess.Popen(command)
            while redis.poll() is None and not unused.wait(0.05):
                pass
            if redis.returncode is None:
                stop(redis)
            elif redis.returncode == FAILED:
                # Usually a snapshot that is damaged, or from another version. SQL has the truth.
                if not Path(SNAPSHOT).exists():
                    return
                Path(SNAPSHOT).unlink()
            else:
                time.sleep(0.1)


def stop(redis: subprocess.Popen[bytes]) -> None:
    redis.terminate()
    redis.send_signal(signal.SIGCONT)
    with suppress(subprocess.TimeoutExpired):
        redis.wait(SECONDS_TO_SAVE)
    redis.kill()
    redis.wait()


if __name__ == "__main__":
    keep(*sys.argv[1:])
