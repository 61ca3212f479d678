"""The record of one input row. docs/records.md describes the format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from textattack_relitc.core.errors import InputError

FORMAT = 1
STATUSES = ("succeeded", "failed", "no_candidates", "budget_exhausted", "skipped", "error")

Text = str | dict[str, str]
Self = TypeVar("Self", bound="Record")


@dataclass(kw_only=True)
class Record:
    """Keys read as attributes or as items: `record.status`, `record["status"]`."""

    format: int = FORMAT
    signature: str = ""
    index: int = 0
    task: str
    status: str
    reason: str | None = None
    text: Text
    edited: Text | None = None
    label: str | None = None
    edited_label: str | None = None
    probability: float | None = None
    edited_probability: float | None = None
    edits: list[dict[str, Any]] = field(default_factory=list)
    words: list[dict[str, Any]] = field(default_factory=list)
    metrics: dict[str, Any] = field(default_factory=dict)
    queries: int = 0
    seconds: float = 0.0
    extra: dict[str, Any] = field(default_factory=dict)  # keys that only some records have

    @property
    def succeeded(self) -> bool:
        return self.status == "succeeded"

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _KEYS} | self.extra

    @classmethod
    def from_dict(cls: type[Self], stored: dict[str, Any]) -> Self:
        extra = {key: value for key, value in stored.items() if key not in _KEYS}
        return cls(**{key: stored[key] for key in _KEYS if key in stored}, extra=extra)


_KEYS = [key.name for key in fields(Record) if key.name != "extra"]


def text_fields(text: Text) -> dict[str | None, str]:
    """A record's text by field; a single text has the field None, as its edits and words do."""
    return {None: text} if isinstance(text, str) else dict(text.items())


def joined(text: Text | None) -> str:
    return "\n".join(text_fields(text or "").values())


def parse_record(line: str | bytes, where: str) -> Record:
    try:
        stored = json.loads(line)
        version = stored.get("format", FORMAT)
        record = Record.from_dict(stored) if version == FORMAT else None
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{where} is not a results record: {error}") from error
    if record is None:
        raise InputError(
            f"{where} has format {version!r}; this release reads {FORMAT}. Upgrade it."
        )
    if record.status not in STATUSES or not isinstance(record.text, str | dict):
        raise InputError(f"{where} is not a results record: its status or its text is malformed.")
    return record


def iterate_records(path: str | Path) -> Iterator[Record]:
    try:
        with open(path, "rb") as file:
            for number, line in enumerate(file, start=1):
                if line.strip():
                    yield parse_record(line, f"Line {number} of {path}")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_records(path: str | Path) -> list[Record]:
    """All the records of a results file."""
    return list(iterate_records(path))
