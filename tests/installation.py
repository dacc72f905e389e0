"""Flyswat as its users run it: real commands in real processes, on a data folder of its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import psutil
from django.db import connection

from tests import warm_start

CHECKOUT = Path(__file__).resolve().parent.parent
PATIENCE = 90  # Seconds. Only a failing test waits this long.
NOT_INHERITED = ("DJANGO_SETTINGS_MODULE", "DJANGO_ALLOW_ASYNC_UNSAFE", "PYTHONDONTWRITEBYTECODE")


def eventually(check):
    """Return check's first true result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "This never came true."
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def processes_in(folder):
    """Whatever was started in a test's folder, however far it has detached itself."""
    return [
        process
        for process in psutil.process_iter(["cwd"])
        if process.info["cwd"] and Path(process.info["cwd"]).is_relative_to(folder)
    ]


def kill_processes_in(folder):
    for process in processes_in(folder):
        with suppress(psutil.NoSuchProcess):
            process.kill()


class Installation:
    def __init__(self, folder, template=None, **variables):
        """It starts with a copy of the template's database, unless the variables name another."""
        folder.mkdir()
        self.folder = folder.resolve()
        self.data = self.folder / "data"
        self.program = [sys.executable, CHECKOUT / "manage.py"]
        self.env = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
        self.env["FLYSWAT_DATA_DIR"] = str(self.data)
        self.template = template = None if "DATABASE_URL" in variables else template
        self.database = None
        if connection.vendor == "postgresql" and "DATABASE_URL" not in variables:
            self.database = f"flyswat_test_{uuid.uuid4().hex}"
            with connection.cursor() as cursor:
                copied = template.database if template else "template1"
                cursor.execute(f"CREATE DATABASE {self.database} TEMPLATE {copied}")
            url = urlsplit(self.env["DATABASE_URL"])._replace(path=f"/{self.database}")
            self.env["DATABASE_URL"] = url.geturl()
        elif template:
            self.data.mkdir(mode=0o700)
            shutil.copy(template.data / "flyswat.sqlite3", self.data)
        self.env |= variables

    def remove(self):
        kill_processes_in(self.folder)
        if self.database:
            with connection.cursor() as cursor:
                cursor.execute(f"DROP DATABASE {self.database} WITH (FORCE)")

    def start(self, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*self.program, *arguments]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.env, text=True, **pipes | options
        )

    def run(self, *arguments):
        """The output of a command that must succeed."""
        if self.program[0] == sys.executable:
            command = [*self.program[1:], *arguments]
            status, output, errors = warm_start.run(command, self.folder, self.env, PATIENCE)
        else:
            process = self.start(*arguments)
            (output, errors), status = process.communicate(timeout=PATIENCE), process.returncode
        assert status == 0, output + errors
        return output

    def refusal(self, *arguments):
        """The message of a command that must fail, and do so without a traceback."""
        process = self.start(*arguments)
        _, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode != 0
        assert "Traceback" not in errors, errors
        return errors

    def shell(self, code):
        return self.run("shell", "--verbosity=0", "--command", code).strip()

    def serve(self, *options, port=None, demo=False):
        return Server(self, port or free_port(), [*options, *([] if demo else ["--no-demo"])])

    def processes(self, name=""):
        found = []
        for process in processes_in(self.folder):
            with suppress(psutil.NoSuchProcess):
                # The one that `serve` forks has its parent's command line.
                is_forked = process.name() == "background"
                if name in ("background" if is_forked else " ".join(process.cmdline())):
                    found.append(process)
        return found

    def private_redis(self):
        return [process for process in self.processes() if "server" in process.name()]


class Reply(NamedTuple):
    status: int
    text: str
    headers: dict

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    def __init__(self, installation, port, options):
        self.port = port
        self.token = None
        self.log = installation.folder / f"serve-{uuid.uuid4().hex}.log"
        with self.log.open("w") as log:
            self.process = installation.start(
                *("serve", f"--port={port}", "--workers=2", *options),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        eventually(lambda: "is running at" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    @property
    def output(self):
        return self.log.read_text()

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def get(self, path, headers=None, **parameters):
        query = f"?{urlencode(parameters)}" if parameters else ""
        return self.request("GET", path + query, headers=headers)

    def request(self, method, path, body=None, headers=None):
        headers = {"Content-Type": "application/json", **(headers or {})}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        client = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            client.request(method, path, body and json.dumps(body), headers)
            reply = client.getresponse()
            return Reply(reply.status, reply.read().decode(), dict(reply.headers))
        finally:
            client.close()
