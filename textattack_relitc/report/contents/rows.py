"""A record as the page holds it: a short entry that is counted, and the texts that are shown.

Named tuples become JSON arrays, which keeps a large report small. `assets/data.js` names their
members again, in the same order. Positions count characters as Python does.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from textattack_relitc.core.results.records import Record, Text, text_fields
from textattack_relitc.core.text.alignment import diff
from textattack_relitc.core.text.display import printable
from textattack_relitc.core.text.document import Document
from textattack_relitc.report.contents.outcomes import outcome_key
from textattack_relitc.report.contents.values import number, shown

Edit = tuple[int, int, str]  # start, end, and what is written there


class Entry(NamedTuple):
    """What filters, lists and plots need. Every record has one, however large the run."""

    text_key: int  # the same for the same text in another run
    number: int
    id: str | None
    label: str | None
    gold: str | None
    outcome: str
    succeeded: int
    swaps: list[str]  # old, new, old, new and so on
    metrics: list[float | None]


class Field(NamedTuple):
    """One column of the input. Scores are flat lists of start, end and score."""

    name: str | None
    text: str
    scores: list[float]
    edited_scores: list[float]


class Version(NamedTuple):
    """One edited text, as its edits to each field."""

    label: str | None
    probability: float | None
    convincing: float | None
    edits: list[list[Edit]]


class Earlier(NamedTuple):
    """What the earlier classifier made of a replayed row."""

    label: str | None
    probability: float | None
    edited_label: str | None
    edited_probability: float | None


class Texts(NamedTuple):
    """What is needed only to show a row. A very large run has these for its first rows."""

    fields: list[Field]
    probability: float | None
    reason: str | None
    versions: list[Version]
    columns: dict[str, str | None]
    earlier: Earlier | None = None


def entry(record: Record, text_key: int, metrics: Sequence[str]) -> Entry:
    """The record's entry, with the values of the named metrics."""
    return Entry(
        text_key,
        int(record.index),
        shown(record.id),
        shown(record.label),
        shown(record.gold_label),
        outcome_key(record),
        int(record.succeeded),
        [printable(e[side].strip().lower()) for e in record.edits for side in ("old", "new")],
        [number(record.metrics.get(name)) for name in metrics],
    )


def texts(record: Record) -> Texts:
    """The record's text with its word scores, and each of its edited versions."""
    fields = [
        Field(
            shown(name),
            text,
            _scores(record.words, name, "span", "score"),
            _scores(record.words, name, "edited_span", "edited_score"),
        )
        for name, text in text_fields(record.text).items()
    ]
    stored = record.extra.get("counterfactuals") or []
    if not stored and record.edited is not None:
        stored = [vars(record) | {"convincing": record.metrics.get("convincing")}]
    return Texts(
        fields,
        number(record.probability),
        shown(record.reason),
        [version(record.text, each) for each in stored],
        {printable(key): shown(cell) for key, cell in record.extra.get("columns", {}).items()},
        _earlier(record.extra["replay"]["was"]) if "replay" in record.extra else None,
    )


def _earlier(was: Mapping[str, Any]) -> Earlier:
    return Earlier(
        shown(was["label"]),
        number(was["probability"]),
        shown(was["edited_label"]),
        number(was["edited_probability"]),
    )


def version(text: Text, stored: Mapping[str, Any]) -> Version:
    """One edited text, from the keys that records and their `counterfactuals` share."""
    edited, edits = text_fields(stored["edited"]), stored.get("edits") or []
    return Version(
        shown(stored.get("edited_label")),
        number(stored.get("edited_probability")),
        number(stored.get("convincing")),
        [
            [(e["start"], e["end"], e["new"]) for e in edits if e.get("field") == name]
            or _recovered(before, edited[name])
            for name, before in text_fields(text).items()
        ],
    )


def _recovered(before: str, after: str) -> list[Edit]:
    """The edits of a pair of texts that came with none."""
    if before == after:
        return []
    return list(diff(Document((before,)), Document((after,))))


def _scores(words: list[dict[str, Any]], field: str | None, span: str, score: str) -> list[float]:
    flat: list[float] = []
    for word in words:
        value = word.get(score)
        if value is not None and word.get("field") == field and math.isfinite(value):
            start, end = word[span]
            flat += start, end, _short(value)
    return flat


def _short(score: float) -> float:
    """Three digits, unless the page would then round it otherwise than the whole score."""
    short = float(f"{score:.3g}")
    is_alike = all(
        form.format(short * nudge) == form.format(score)
        for form in ("{:.2f}", "{:.1g}")
        for nudge in (1 - 1e-9, 1 + 1e-9)
    )
    return short if is_alike else score
