"""A comparison of explainers as tables for the terminal, Markdown and LaTeX."""

import re
from collections.abc import Callable
from typing import NamedTuple

from textattack_relitc.core.comparison.figures import Entry, Figures
from textattack_relitc.core.comparison.verdict import LEVEL, beating_random, measure_name
from textattack_relitc.core.text.display import printable

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \\ it would open an optional argument
    "]": "{]}",
    "*": "{*}",
} | {character: "\\" + character for character in "&%$#_{}"}


class Sheet(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{round(value, 2) + 0:.2f}"  # adding 0 drops a minus sign


def _interval(entry: Entry, name: str) -> str:
    value, low, high = (_number(entry[name + end]) for end in ("", "_low", "_high"))
    return value if entry[f"{name}_low"] is None else f"{value} [{low}, {high}]"


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def sheets(figures: Figures) -> list[Sheet]:
    differences = _differences(figures)
    return [_robustness(figures), _faithfulness(figures), *[differences] * bool(differences.rows)]


def _robustness(figures: Figures) -> Sheet:
    settings = figures.settings
    columns: dict[str, Callable[[Entry], str]] = {
        "Explainer": lambda entry: entry["explainer"],
        "Attack": lambda entry: entry["attack"],
        "Shift rate": lambda entry: _interval(entry, "shift_rate"),
        "Rate, random edits": lambda entry: _interval(entry, "control_shift_rate"),
        "p": lambda entry: _p(entry["control_p"]),
        "Mean shift": lambda entry: _number(entry["shift"]),
        "Mean, random edits": lambda entry: _number(entry["control_shift"]),
        "Inconclusive": lambda entry: str(entry["inconclusive"]),
    }
    for name in ("Shift rate", "p", "Mean shift", "Inconclusive") if settings["quick"] else ():
        del columns[name]
    caption = (
        f"Robustness on {figures.rows['compared']} rows, with 95% intervals. The shift rate is the "
        f"share of rows in which an edit that keeps the label takes the {measure_name(settings)} "
        f"of the two explanations past {settings['threshold']:g}. Lower is better."
    )
    rows = [[cell(entry) for cell in columns.values()] for entry in figures.table]
    return Sheet(caption, list(columns), rows)


def _faithfulness(figures: Figures) -> Sheet:
    entries = list({entry["explainer"]: entry for entry in figures.table}.values())
    metrics = ("comprehensiveness", "sufficiency")
    rows = [
        [
            entry["explainer"],
            *(cell for m in metrics for cell in (_interval(entry, m), _p(entry[f"{m}_p"]))),
            _number(entry["agreement"]),
            f"{entry['seconds']:.2g}",
        ]
        for entry in entries
    ]
    chance = [_number(entries[0][f"random_{metric}"]) for metric in metrics]
    caption = (
        "Faithfulness: the fall in the label's probability without the top words "
        "(comprehensiveness; higher is better) and with only them (sufficiency; lower is better). "
        f"Each p is against a random ranking, which scores {chance[0]} and {chance[1]}. "
        + _verdict(figures)
    )
    header = ["Explainer", "Comprehensiveness", "p", "Sufficiency", "p", "Agreement", "Seconds"]
    return Sheet(caption, header, rows)


def _verdict(figures: Figures) -> str:
    if sound := beating_random(figures.table):
        return f"Shown to beat it, and so fit to use: {', '.join(sound)}."
    return "No explainer is shown to beat it, so these rows cannot decide which to use."


def _differences(figures: Figures) -> Sheet:
    rows = [
        [
            test["metric"].replace("_", " ") + (f", {test['attack']}" if test["attack"] else ""),
            *([test["first"], test["second"]][:: 1 if test["difference"] > 0 else -1]),
            _number(abs(test["difference"])),
            _p(test["p_holm"]),
        ]
        for test in figures.tests
        if test["p_holm"] < LEVEL
    ]
    caption = (
        f"The {len(rows)} of {len(figures.tests)} differences between explainers that a paired "
        f"test finds at p < {LEVEL}, after Holm's correction within each metric."
    )
    return Sheet(caption, ["Metric", "Higher", "Lower", "By", "p"], rows)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def as_markdown(figures: Figures) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_|&$~]|<(?![\d ])|\](?=[(\[])", r"\\\g<0>", _one_line(text))

    def block(sheet: Sheet) -> str:
        lines = [sheet.header, ["---"] * len(sheet.header), *sheet.rows]
        table = "".join(f"| {' | '.join(map(escaped, cells))} |\n" for cells in lines)
        return f"{escaped(sheet.caption)}\n\n{table}"

    return "\n".join(map(block, sheets(figures)))


def as_latex(figures: Figures) -> str:
    def escaped(text: str) -> str:
        return _one_line(text).translate(str.maketrans(_LATEX))

    def line(cells: list[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    def block(sheet: Sheet) -> str:
        lines = [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escaped(sheet.caption)}}}",
            rf"\begin{{tabular}}{{{'l' * len(sheet.header)}}}",
            r"\toprule",
            line(sheet.header),
            r"\midrule",
            *map(line, sheet.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    return "\n".join(["% Needs \\usepackage{booktabs}.", *map(block, sheets(figures))])
