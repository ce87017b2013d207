"""The picture of a hop's time in docs/figures.md."""

from matplotlib import rc_context
from matplotlib.figure import Figure


def draw(whole_ms, ends_ms, machine, path):
    names = sorted(whole_ms, key=whole_ms.get, reverse=True)
    figure = Figure(figsize=(7, 2.6), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, [whole_ms[n] for n in names], color="#9ecae1", label="The whole hop")
    axes.barh(names, [ends_ms[n] for n in names], 0.4, color="#08519c", label="At the window's end")
    axes.bar_label(bars, fmt="%.1f ms", padding=4)
    axes.set(xlabel="Median time of a 5 s hop (ms)", xlim=(0, 1.15 * whole_ms[names[0]]))
    axes.set_title(machine, fontsize="small")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "affectd"}):
        figure.savefig(path, metadata={"Date": None})
