import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from search import upkeep
from tracker.notifications import run_mailer

SECONDS_TO_FINISH = 3


class Command(BaseCommand):
    help = "Keeps the search index whole and sends e-mail. `serve` runs this for you."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--until-eof", action="store_true", help="Stop when standard input is closed."
        )

    def handle(self, *, until_eof: bool, **options: Any) -> None:
        stop = threading.Event()
        signal.signal(signal.SIGTERM, signal.default_int_handler)

        def start(job: Callable[[], object]) -> threading.Thread:
            def run() -> None:
                try:
                    job()
                finally:
                    stop.set()  # Better to be restarted than to carry on with a job missing.

            thread = threading.Thread(target=run, daemon=True)
            thread.start()
            return thread

        jobs = [start(lambda: upkeep.run(stop))]
        if settings.EMAIL_ENABLED:
            jobs.append(start(lambda: run_mailer(stop)))
        if until_eof:
            start(lambda: os.read(sys.stdin.fileno(), 1))
        try:
            stop.wait()
        except KeyboardInterrupt:
            stop.set()
        # The jobs keep their state in SQL, so one that is cut short resumes at the next start.
        deadline = time.monotonic() + SECONDS_TO_FINISH
        for job in jobs:
            job.join(deadline - time.monotonic())
