"""A comparison of explainers as a figure: each metric with its interval, beside its control."""

import io
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from textattack_relitc.core.comparison.figures import Entry, Figures
from textattack_relitc.core.text.display import printable

_OWN, _CONTROL = "#0b5cad", "#b4561b"


class _Panel(NamedTuple):
    title: str
    entries: list[Entry]
    metric: str
    control: str


def draw(figures: Figures, kind: str) -> bytes:
    by_attack = {
        attack: [entry for entry in figures.table if entry["attack"] == attack]
        for attack in figures.settings["attacks"]
    }
    entries = next(iter(by_attack.values()))
    panels = [
        _Panel(f"Shift rate, {attack}\n(lower is better)", own, "shift_rate", "control_shift_rate")
        for attack, own in by_attack.items()
    ] + [
        _Panel(f"{metric.capitalize()}\n({better} is better)", entries, metric, f"random_{metric}")
        for metric, better in (("comprehensiveness", "higher"), ("sufficiency", "lower"))
    ]
    figure = Figure((1.6 + 2.5 * len(panels), 1.6 + 0.4 * len(entries)), layout="constrained")
    axes = figure.subplots(1, len(panels), sharey=True)
    for own, panel in zip(axes, panels, strict=True):
        _draw_panel(own, panel)
    names = [printable(entry["explainer"]) for entry in entries]
    axes[0].set_yticks(range(len(names)), names, parse_math=False)
    axes[0].set_ylim(len(names) - 0.5, -0.5)
    labels = (
        f"the explainer, with its 95% interval over {figures.rows['compared']} rows",
        "random edits, or a random ranking",
    )
    handles = axes[-1].get_lines()
    figure.legend(handles, labels, loc="outside lower center", ncols=2, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=150)
    return picture.getvalue()


def _draw_panel(axes: Axes, panel: _Panel) -> None:
    def column(name: str) -> list[float]:
        return [float("nan") if entry[name] is None else entry[name] for entry in panel.entries]

    places = range(len(panel.entries))
    axes.hlines(places, column(f"{panel.metric}_low"), column(f"{panel.metric}_high"), _OWN)
    axes.plot(column(panel.metric), places, "o", color=_OWN)
    axes.plot(column(panel.control), places, "x", color=_CONTROL)
    if panel.metric == "shift_rate":
        axes.set_xlim(-0.05, 1.05)
    axes.set_title(panel.title, fontsize=10)
    axes.grid(axis="x", color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
