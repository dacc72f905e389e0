"""A keystroke's time in each engine, as one panel for each size."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.speed.report import Figures

OURS, THEIRS = "#1f6feb", "#6e7781"


def draw(sizes: Sequence[Figures], path: Path) -> None:
    names = list(dict.fromkeys(name for size in sizes for name in size.engines))
    figure = Figure((1.2 + 3 * len(sizes), 1.3 + 0.45 * len(names)), layout="constrained")
    panels = figure.subplots(1, len(sizes), sharex=True, sharey=True, squeeze=False)[0]
    for panel, size in zip(panels, sizes, strict=True):
        for name, (median, p95) in size.engines.items():
            row, colour = names.index(name), OURS if name == "Flyswat" else THEIRS
            panel.plot((median, p95), (row, row), "o-", color=colour, markevery=[0])
            panel.plot(p95, row, "|", color=colour, markersize=9)
            label = " / ".join(f"{each:.{1 if each < 10 else 0}f}" for each in (median, p95))
            panel.text((median * p95) ** 0.5, row - 0.2, label, ha="center", fontsize=8)
        panel.set(title=f"{size.items:,} items", xscale="log", ylim=(len(names) - 0.5, -0.7))
        panel.set_yticks(range(len(names)), names)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.tick_params(which="minor", labelbottom=False)
        panel.margins(x=0.15)
        panel.grid(axis="x", alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Milliseconds a keystroke: median / 95th percentile", fontsize=10)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "flyswat"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
