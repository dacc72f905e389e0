"""A Redis or a Sentinel that one test owns, and may mistreat."""

import shutil
import signal
import subprocess

import redis

from tests.installation import eventually, free_port


class RedisServer:
    def __init__(self, folder, *config, sentinel=False):
        folder.mkdir()
        self.folder = folder
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis("127.0.0.1", self.port, retry=None, decode_responses=False)
        lines = ["bind 127.0.0.1", f"port {self.port}", "logfile redis.log", *config]
        (folder / "redis.conf").write_text("\n".join(lines if sentinel else [*lines, 'save ""']))
        program = shutil.which("redis-server") or shutil.which("valkey-server")
        self.command = [program, "redis.conf", *(["--sentinel"] if sentinel else [])]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, cwd=self.folder)
        eventually(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.client.connection_pool.disconnect()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False
