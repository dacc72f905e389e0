"""Run pieces of heavy work on other cores, each in a process that ends with it.

So the memory that a piece takes is all given back, and nothing outlives a parent that is killed.
`multiprocessing` would run the main module again, which not every program allows for.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

from search.errors import Unavailable

T = TypeVar("T")
AT_ONCE = min(os.cpu_count() or 1, 2)
"""More would take more memory than a small machine has, and outrun the reading of SQL."""
NICENESS = 10


def run(calls: Iterable[tuple[Callable[[], T], bool]], scratch: Path, niceness: int) -> Iterator[T]:
    """The results, in order. Each call comes with whether it is worth a process."""
    running: deque[tuple[ExitStack, subprocess.Popen[bytes], IO[bytes]]] = deque()

    def finish() -> Any:
        stack, process, output = running.popleft()
        with stack:
            if process.wait():
                raise Unavailable(f"Indexing stopped: a process ended with {process.returncode}.")
            output.seek(0)
            result = pickle.load(output)
        if isinstance(result, Exception):
            raise result
        return result

    try:
        for call, is_heavy in calls:
            if not (is_heavy or running):
                yield call()
                continue
            scratch.mkdir(0o700, parents=True, exist_ok=True)
            with TemporaryFile(dir=scratch) as given:
                pickle.dump((niceness, call), given)
                given.seek(0)
                del call
                done = [finish()] if len(running) == AT_ONCE else []
                running.append(_start(given, scratch))
            yield from done
        while running:
            yield finish()
    finally:
        for stack, _, _ in running:
            stack.close()


def _start(given: IO[bytes], scratch: Path) -> tuple[ExitStack, subprocess.Popen[bytes], IO[bytes]]:
    with ExitStack() as stack:
        output = stack.enter_context(TemporaryFile(dir=scratch))
        command = [sys.executable, "-P", "-m", __name__]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        process = subprocess.Popen(
            command, stdin=given, stdout=output, env=environment, process_group=0
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        return stack.pop_all(), process, output


def _work() -> None:
    gc.disable()  # A piece makes many small objects, and no cycles.
    try:
        niceness, call = pickle.load(sys.stdin.buffer)
        os.nice(niceness)
        result = call()
    except Exception as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _work()
