"""Records as CSV, and counterfactuals as training data."""

import csv
import io
import json
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, check_range
from textattack_relitc.core.results.records import Record, Text, text_fields
from textattack_relitc.core.text.display import spreadsheet_safe

Versions = list[dict[str, Any]]  # the counterfactuals of one record

_PLAIN = (
    "index",
    "task",
    "status",
    "reason",
    "label",
    "edited_label",
    "probability",
    "edited_probability",
)
# Columns that only some rows have, and that a column of the input must never fill.
_RESERVED = {"run", "edited", "target", "convincing", "hole", "similarity", "cosine", "noise"}


def outcome_of(record: Record) -> dict[str, Any]:
    return {key: getattr(record, key) for key in _PLAIN}


def _columns(text: Text | None, prefix: str) -> dict[str, str]:
    fields = text_fields(text or "")
    return (
        {f"{prefix}_{name}" if name else prefix: value for name, value in fields.items()}
        if text is not None
        else {}
    )


def to_csv(rows: Sequence[dict[str, Any]]) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    file = io.StringIO()
    writer = csv.writer(file)
    lines: list[Sequence[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
    for cells in lines:
        writer.writerow(
            [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells]
        )
    return file.getvalue()


def to_json_lines(rows: Sequence[dict[str, Any]]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def flat_rows(records: Iterable[Record]) -> list[dict[str, Any]]:
    rows = []
    for record in records:
        row = _run(record) | {"index": record.index} | _identity(record) | outcome_of(record)
        if "gold_label" in record.extra:
            row["misclassified"] = record.misclassified
        if replay := record.extra.get("replay"):
            was = {f"{key}_was": replay["was"][key] for key in ("status", "label", "edited_label")}
            row |= {"outcome": replay["outcome"]} | was
        row |= _columns(record.text, "text") | _columns(record.edited, "edited") | record.metrics
        row |= {"queries": record.queries, "seconds": record.seconds, "signature": record.signature}
        rows.append(_beside(row, record.extra.get("columns", {}), _RESERVED))
    return rows


def _run(record: Record) -> dict[str, Any]:
    """A record that was read beside those of other runs knows the name of its own."""
    return {"run": record.extra["run"]} if "run" in record.extra else {}


def _identity(record: Record) -> dict[str, Any]:
    return {key: record.extra[key] for key in ("id", "gold_label") if key in record.extra}


def _beside(
    row: dict[str, Any], columns: Mapping[str, Any], reserved: Container[str] = ()
) -> dict[str, Any]:
    """The row with the input's columns. One whose name is taken is called `source_` and that."""
    row = dict(row)
    for name, value in columns.items():
        while name in row or name in reserved:
            name = f"source_{name}"
        row[name] = value
    return row


def training_rows(
    records: Iterable[Record], originals: bool, min_convincing: float | None = None
) -> list[dict[str, Any]]:
    """Each edited text with the label that the classifier gives it, and where it came from."""
    successes = [(record, _versions(record)) for record in records if record.succeeded]
    if not successes:
        raise InputError("There is nothing to export: no record has the status succeeded.")
    if min_convincing is not None:
        successes = _convincing(successes, min_convincing)
    rows = []
    for record, versions in successes:
        texts = [(record.text, record.gold_label or record.label, False)] * originals
        for text, label, edited in texts + [
            (v["edited"], v["edited_label"], True) for v in versions
        ]:
            fields = {name or "text": value for name, value in text_fields(text).items()}
            row = fields | {"label": label, "source_index": record.index, "is_edited": edited}
            row |= {f"source_{key}": value for key, value in _identity(record).items()} | _run(
                record
            )
            rows.append(_beside(row, record.extra.get("columns", {})))
    return rows


def _versions(record: Record) -> Versions:
    return record.extra.get("counterfactuals") or [record.to_dict() | record.metrics]


def _convincing(
    successes: list[tuple[Record, Versions]], least: float
) -> list[tuple[Record, Versions]]:
    check_range("--min-convincing", least, 0, 1)
    estimates = [v.get("convincing") for _, versions in successes for v in versions]
    if unknown := estimates.count(None):
        log.warning(
            "%d edits are left out because they have no estimate of `convincing`. Only `relitc` "
            "gives one, for English texts, and not with min_confidence=0.",
            unknown,
        )
    kept = [
        (record, own)
        for record, versions in successes
        if (own := [v for v in versions if v.get("convincing", -1) >= least])
    ]
    if not kept:
        raise InputError(f"There is nothing to export: no edit has `convincing` {least} or more.")
    log.info("Keeping %d of %d edits.", sum(len(own) for _, own in kept), len(estimates))
    return kept
