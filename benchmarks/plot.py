"""Draws how many times faster gtm is than each rival."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

# Mid tones on a clear background can be read on both light and dark pages.
INK = "#7d8590"
FASTER = "#2f81f7"
SLOWER = "#db6d28"
STYLE = {
    "font.size": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    "svg.hashsalt": "gtm",  # The same figures then give the same file.
}
TICKS = (0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200)


def plot_ratios(ratios: dict[str, float], path: Path) -> None:
    values = list(ratios.values())
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(9, 0.8 + 0.24 * len(values)), layout="constrained")
        axes = figure.subplots()
        colours = [FASTER if value >= 1 else SLOWER for value in values]
        bars = axes.barh(list(ratios), [value - 1 for value in values], left=1, color=colours)
        axes.bar_label(bars, [f"{value:.1f}×" for value in values], padding=3)
        axes.axvline(1, color=INK)
        axes.set_xscale("log")
        axes.set_xticks(TICKS, [f"{tick}×" for tick in TICKS])
        axes.minorticks_off()
        axes.set_xlim(min(1, *values) / 1.5, max(1, *values) * 1.5)
        axes.set_ylim(len(values) - 0.4, -0.6)
        axes.set_xlabel("gtm's speed over the fastest rival's")
        axes.tick_params(length=0)
        axes.grid(axis="x", color=INK, alpha=0.2)
        axes.set_axisbelow(True)
        axes.spines[:].set_visible(False)
        figure.savefig(path, transparent=True, metadata={"Date": None})
