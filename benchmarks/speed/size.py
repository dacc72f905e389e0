"""Measure one size. Django is set up once in a process, so each size has its own."""

import os
import traceback
from importlib import import_module
from pathlib import Path

import django

from benchmarks.speed import servers
from benchmarks.speed.options import Options
from benchmarks.speed.report import Figures, Report, progress
from tracker.runtime import database


def measure(options: Options, report: Report, folder: Path, copies: int) -> Figures:
    with servers.flyswat_redis(folder) as redis:
        if not options.has_model_at(copies):
            os.environ["FLYSWAT_MODEL"] = "off"
        django.setup()
        database.migrate()
        from benchmarks.speed.bench import Bench  # Which needs the models.

        bench = Bench(options, report, folder, copies, redis)
        figures = bench.figures
        report.say(f"## {figures.items:,} items")
        bench.require_index()
        for part in options.parts_at(copies):
            progress(f"Measuring: {part}")
            try:
                import_module(f"benchmarks.speed.parts.{part}").measure(bench)
            except Exception as error:  # The other parts are still worth having.
                traceback.print_exc()
                figures.faults.append(f"The {part} part failed: {error!r}")
    if figures.targets:
        report.table(
            "Targets",
            ("What", "Measured", "At most", "Met"),
            [(*each, "yes" if each.measured <= each.limit else "no") for each in figures.targets],
        )
    for fault in figures.faults:
        report.say(f"**{fault}**")
    return figures
