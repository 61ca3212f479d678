"""Edits as training rows: only those whose label can be trusted, and each exactly as it is."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, check_range
from textattack_relitc.core.results.holes import CONVINCING, kind_of_flip
from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.report.exports import beside, identity_of, run_of, to_csv

_FLAWS = {
    "hole": "holes",
    "garbled": "garbled edits",
    "unclear": "edits whose label is unclear",
    None: "edits with no estimate of `convincing`",
}
# What a spreadsheet would run. It shows "@ann hello" or "- too salty" as text, or as an error.
_FORMULA = re.compile(r"\s*(=\s*[\w(\"'{+@-]|[=+@-].*(\w\(|\|.*!))", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


def typed_label(name: str, label_type: str | None) -> Any:
    """The class as the model itself has it, so that rows can join its training set."""
    written = name.removeprefix("LABEL_")
    try:
        if label_type == "bool":
            return written in ("True", "1")
        return {"int": int, "float": float}[label_type](written) if label_type else name
    except (KeyError, ValueError):
        raise InputError(f"The label {name!r} is not of the stored type {label_type!r}.") from None


def training_rows(
    records: Iterable[Record], originals: bool, min_convincing: float | None = None
) -> list[dict[str, Any]]:
    """Each edited text with its label, and where it came from."""
    if min_convincing is not None:
        check_range("--min-convincing", min_convincing, 0, 1)
    rows: list[dict[str, Any]] = []
    flaws: Counter[str] = Counter()
    for record in (record for record in records if record.succeeded):
        own, edits = record.gold_label or record.label, []
        # An edit that means the same has the text's label, whatever the classifier makes of it.
        keeps_label = record.task == "explanation" or record.metrics.get("keep_meaning")
        for version in record.extra.get("counterfactuals") or [record.to_dict() | record.metrics]:
            if flaw := _flaw(record, version, min_convincing):
                flaws[flaw] += 1
            else:
                edits.append((version["edited"], own if keeps_label else version["edited_label"]))
        if edits and originals:
            rows.append(_row(record, record.text, own, is_edited=False))
        rows += [_row(record, text, label, is_edited=True) for text, label in edits]
    left_out = "; ".join(f"{flaw}: {count}" for flaw, count in flaws.items())
    remedy = "--min-convincing 0 keeps them, with labels that may be wrong."
    if not rows and not flaws:
        raise InputError("There is nothing to export: no record has the status succeeded.")
    if not rows:
        raise InputError(f"There is nothing to export. Left out are {left_out}. {remedy}")
    if flaws:
        log.warning("Left out are %s. %s", left_out, remedy)
    return rows


def _flaw(record: Record, version: dict[str, Any], least: float | None) -> str | None:
    """Why this edit is left out, if it is."""
    if least == 0 or record.task == "explanation":
        return None
    if record.metrics.get("keep_meaning"):
        is_same = (version.get("same_meaning") or 0) >= (least or CONVINCING)
        return None if is_same else "edits that may not keep the meaning"
    kind = kind_of_flip(version)
    if least is None or kind is None:
        return _FLAWS.get(kind)
    return None if version["convincing"] >= least else f"edits with `convincing` under {least}"


def _row(record: Record, text: Any, label: Any, is_edited: bool) -> dict[str, Any]:
    row: dict[str, Any] = {name or "text": value for name, value in text_fields(text).items()}
    label = typed_label(label, record.extra.get("label_type")) if label else label
    row |= {"label": label, "source_index": record.index, "is_edited": is_edited}
    row |= {f"source_{key}": value for key, value in identity_of(record).items()} | run_of(record)
    return beside(row, record.extra.get("columns", {}))


def to_training_csv(rows: Sequence[dict[str, Any]]) -> str:
    """A mark against formulas would be trained on, so a cell is exact or the file is refused."""

    def exact(cell: str) -> str:
        if _FORMULA.match(cell) or _SURROGATE.search(cell):
            fault = "a spreadsheet would run" if _FORMULA.match(cell) else "UTF-8 cannot hold"
            raise InputError(
                f"A training file must be exact, and {fault} the cell {cell!a:.60}. "
                "Choose an output that ends in .jsonl."
            )
        return cell

    return to_csv(rows, exact)
