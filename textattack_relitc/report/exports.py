"""Records as flat rows, and rows as CSV or JSON Lines."""

import csv
import functools
import io
import json
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any

from textattack_relitc.core.results.credentials import without_secrets
from textattack_relitc.core.results.records import Record, Text, text_fields
from textattack_relitc.core.text.display import spreadsheet_safe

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
_RESERVED = {
    *("run", "edited", "target", "convincing", "hole", "garbled", "same_meaning", "keep_meaning"),
    *("similarity", "cosine", "centred_cosine", "noise"),
}


def outcome_of(record: Record) -> dict[str, Any]:
    return {key: getattr(record, key) for key in _PLAIN}


def _columns(text: Text | None, prefix: str) -> dict[str, str]:
    fields = text_fields(text or "")
    return (
        {f"{prefix}_{name}" if name else prefix: value for name, value in fields.items()}
        if text is not None
        else {}
    )


def to_csv(rows: Sequence[dict[str, Any]], written: Callable[[str], str] = spreadsheet_safe) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    file = io.StringIO()
    writer = csv.writer(file)
    lines: list[Sequence[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
    for cells in lines:
        writer.writerow([written(cell) if isinstance(cell, str) else cell for cell in cells])
    return file.getvalue()


def to_json_lines(rows: Sequence[dict[str, Any]]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def flat_rows(records: Iterable[Record]) -> list[dict[str, Any]]:
    rows, scrubbed = [], functools.cache(without_secrets)
    for record in records:
        row = run_of(record) | {"index": record.index} | identity_of(record) | outcome_of(record)
        if "gold_label" in record.extra:
            row["misclassified"] = record.misclassified
        if replay := record.extra.get("replay"):
            was = {f"{key}_was": replay["was"][key] for key in ("status", "label", "edited_label")}
            row |= {"outcome": replay["outcome"]} | was
        row |= _columns(record.text, "text") | _columns(record.edited, "edited") | record.metrics
        row |= {"queries": record.queries, "seconds": record.seconds}
        row["signature"] = scrubbed(record.signature)
        rows.append(beside(row, record.extra.get("columns", {}), _RESERVED))
    return rows


def run_of(record: Record) -> dict[str, Any]:
    """A record that was read beside those of other runs knows the name of its own."""
    return {"run": record.extra["run"]} if "run" in record.extra else {}


def identity_of(record: Record) -> dict[str, Any]:
    return {key: record.extra[key] for key in ("id", "gold_label") if key in record.extra}


def beside(
    row: dict[str, Any], columns: Mapping[str, Any], reserved: Container[str] = ()
) -> dict[str, Any]:
    """The row with the input's columns. One whose name is taken is called `source_` and that."""
    row = dict(row)
    for name, value in columns.items():
        while name in row or name in reserved:
            name = f"source_{name}"
        row[name] = value
    return row
