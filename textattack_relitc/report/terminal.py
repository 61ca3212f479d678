"""Records and tables for the terminal. Users' text is never read as markup or as escape codes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from textattack_relitc.core.results.holes import estimate_note, kind_of_flip
from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.core.results.records import Text as StoredText
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.scoring.scores import Scores
from textattack_relitc.core.text.display import diff_pieces, printable

# The brackets keep a diff readable where there is no colour.
_MARKS = {"same": ("{}", ""), "old": ("[-{}-]", "red"), "new": ("{{+{}+}}", "bold green")}


def _label(name: str | None, probability: float | None) -> str:
    return printable(name or "") + ("" if probability is None else f" {probability:.0%}")


def record_text(record: Record) -> Text:
    shown = Text()
    shown.append(f"{_row_name(record)}  ", "dim").append(
        _label(record.label, record.probability), "bold"
    )
    if record.misclassified:
        shown.append(printable(f" (should be {record.gold_label})"), "red")
    if not record.succeeded:
        shown.append(printable(f" {record.status}: {record.reason}"), "yellow")
    elif record.task == "explanation":
        measure = "centred " * (record.metrics.get("measure") == "centred-cosine") + "cosine"
        value = record.metrics[measure.replace(" ", "_")]
        shown.append(f" kept, explanation {measure} {value:.2f}", "bold")
    else:
        shown.append(f" -> {_label(record.edited_label, record.edited_probability)}", "bold")
    for version in record.extra.get("counterfactuals") or [
        record.metrics | {"edits": record.edits}
    ]:
        shown += diff_text(record.text, version["edits"], whole=record.edited is not None)
        is_flawed = kind_of_flip(version) not in (None, "convincing")
        shown.append(estimate_note(version), "yellow" if is_flawed else "dim")
    return shown


def replayed(records: Sequence[Record], quiet: bool) -> Iterator[RenderableType]:
    for record in [] if quiet else records:
        if record["replay"]["outcome"] not in ("unchanged", None):
            yield _replayed_text(record)
    yield table(Summary(records).rows())


def scored(scores: Scores) -> Iterator[RenderableType]:
    for path, figures in scores["runs"].items():
        groups = [figures["all"], *figures["by_class"].values()]
        rows = [
            [scores._named(path, metric), value.count, *(own.get(metric, "") for own in groups)]
            for metric, value in groups[0].items()
        ]
        classes = [f"from {name}" for name in figures["by_class"]]
        yield table(rows, ["", "rows", "all [95% interval]", *classes], path)
    for each in scores["comparisons"]:
        rows = [
            [metric, *("" if values[k] is None else f"{values[k]:.3g}" for k in ("p", "win_rate"))]
            for metric, values in each["metrics"].items()
        ]
        title = f"{each['first']} against {each['second']}"
        yield table(rows, ["", "p", "win rate of the first"], title)
    yield Text(printable(scores["signature"]))


def _replayed_text(record: Record) -> Text:
    """A replayed record: its outcome, the two models' answers, and the edit."""

    def answers(verdict: Mapping[str, Any]) -> str:
        sides = (("label", "probability"), ("edited_label", "edited_probability"))
        return " -> ".join(_label(verdict[a], verdict[b]) for a, b in sides if verdict[a])

    outcome, was = record["replay"]["outcome"], record["replay"]["was"]
    shown = Text().append(f"{_row_name(record)}  ", "dim")
    shown.append(outcome, "green" if outcome == "fixed" else "bold yellow")
    shown.append(f": was {answers(was)}, now {answers(record)}")
    return shown + diff_text(record.text, record.edits, whole=record.edited is not None)


def diff_text(original: StoredText, edits: list[dict[str, Any]], whole: bool = True) -> Text:
    """An indented line for each field."""
    shown = Text()
    for name, text in text_fields(original).items():
        shown.append("\n   " + (f"{printable(name)}: " if name else ""), "dim")
        for kind, piece in diff_pieces(text if whole else _cut(text), edits, name):
            form, style = _MARKS[kind]
            shown.append(form.format(printable(piece)), style)
    return shown


def _row_name(record: Record) -> str:
    return printable(f"{record.index}" + ("" if record.id is None else f" ({record.id})"))


def _cut(text: str, most: int = 300) -> str:
    return text if len(text) <= most else text[:most] + "..."


def table(rows: Iterable[Sequence[object]], header: Sequence[str] = (), title: str = "") -> Table:
    made = Table(
        title=Text(printable(title)) or None, show_header=bool(header), title_justify="left"
    )
    for name in header:
        made.add_column(Text(printable(name)), overflow="fold")
    for row in rows:
        made.add_row(*(Text(printable(str(cell))) for cell in row))
    return made
