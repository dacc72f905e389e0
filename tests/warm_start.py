"""Runs `manage.py` in a process forked from one that has already imported the libraries.

Those imports are most of a short command's time. Nothing of Flyswat's is loaded beforehand, so the
command reads its settings and sets itself up as in a new interpreter.
"""

import atexit
import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        "chardet",
        "cryptography.fernet",
        "django.contrib.admin",
        "django.core.management.commands.migrate",
        "django.db.backends.sqlite3.base",
        "django.test",
        "django_redis.cache",
        "filelock",
        "jinja2",
        "markdown_it",
        "more_itertools",
        "numpy",
        "openpyxl",
        "pydantic.main",
        "pygments.lexers",
        "rapidfuzz.process",
        "redis",
        "regex",
        "tqdm",
    ]
)


def run(command, cwd, env, timeout):
    """Its exit status, its output and its errors."""
    with tempfile.TemporaryDirectory() as folder:
        streams = {1: Path(folder, "output"), 2: Path(folder, "errors")}
        process = _forks.Process(target=_become, args=([*map(str, command)], cwd, env, streams))
        process.start()
        process.join(timeout)
        return process.exitcode, *(path.read_text() for path in streams.values())


def _become(command, cwd, env, streams):
    for number, path in streams.items():
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = command
    try:
        runpy.run_path(command[0], run_name="__main__")
    finally:
        atexit._run_exitfuncs()  # multiprocessing leaves without them.
