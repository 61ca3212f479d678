"""Reading tables of edits that other tools or people made."""

import csv
from pathlib import Path

from textattack_relitc.core.results.records import Record, edit_records
from textattack_relitc.tables import attack_logs
from textattack_relitc.tables.table import Table


def read_pairs(source: str, text: str, edited: str) -> list[tuple[str, str]]:
    return [(row.fields[text], row.fields[edited]) for row in Table(source, (text, edited))]


def read_edits(source: str, text: str | None, edited: str | None) -> list[Record]:
    """Of the named columns; by default `text` and `edited`, or those of a TextAttack log."""
    named = (text or attack_logs.ORIGINAL, edited or attack_logs.PERTURBED)
    if named == attack_logs.COLUMNS[:2] and attack_logs.is_log(_first_row(source)):
        return _log_records(source)
    return edit_records(read_pairs(source, text or "text", edited or "edited"))


def _first_row(source: str) -> list[str]:
    if not Path(source).is_file():
        return []
    with open(source, encoding="utf-8-sig", errors="replace") as file:
        return next(csv.reader([file.readline(1000).replace("\0", "")]), [])


def _log_records(source: str) -> list[Record]:
    """A failed attack's row shows its last attempt, which is no edit to measure."""
    rows = [row.fields for row in Table(source, attack_logs.COLUMNS)]
    texts = attack_logs.as_fields([row[name] for row in rows for name in attack_logs.COLUMNS[:2]])
    records = edit_records(zip(texts[::2], texts[1::2], strict=True))
    for record, row in zip(records, rows, strict=True):
        if row[attack_logs.OUTCOME] in ("Failed", "Skipped"):
            record.status, record.edited = row[attack_logs.OUTCOME].lower(), None
    return records
