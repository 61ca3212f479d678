"""The record of one input row. docs/records.md describes the format."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.migration import config_of

FORMAT = 1
STATUSES = ("succeeded", "failed", "no_candidates", "budget_exhausted", "skipped", "error")
UNTRIED = ("skipped", "error")  # such a row says nothing about the classifier, and is in no rate
METADATA = ("id", "gold_label", "columns")  # from the input's other columns
OUTCOMES = ("fixed", "remains", "new", "lost", "undecided", "unchanged")  # of a replay

Text = str | dict[str, str]
Self = TypeVar("Self", bound="Record")


@dataclass(kw_only=True)
class Record(Mapping[str, Any]):
    """The result for one input row.

    It is a mapping whose keys also read as attributes: `record["status"]` is `record.status`.

    Attributes:
        format: The version of the results format.
        signature: The versions, models, seed and settings of the run.
        index: The row's position in the input, from 0.
        task: `counterfactual` or `explanation`.
        status: `succeeded`, `failed`, `no_candidates`, `budget_exhausted`, `skipped` or `error`.
        reason: Why the row did not succeed.
        text: The input as it was read. A pair is a dict from column to text.
        edited: The text after the edits, if there is a result.
        label: The classifier's label for `text`.
        edited_label: Its label for `edited`.
        probability: The probability of `label`.
        edited_probability: The probability of `edited_label`.
        edits: Each with `start`, `end`, `old` and `new`, in characters of `text`.
        words: Each word's `span` and attribution `score`.
        metrics: The row's figures, such as `edit_distance` and `convincing`.
        queries: The texts that were put to the goal function.
        seconds: The time that the row took.
        extra: The keys that only some records have, such as `counterfactuals` and `id`.
    """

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
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def succeeded(self) -> bool:
        """Whether `status` is `succeeded`."""
        return self.status == "succeeded"

    @property
    def config(self) -> dict[str, Any]:
        """The options that rebuild the run, and under `provenance` its versions and method."""
        return config_of(self.extra | {"signature": self.signature})

    @property
    def id(self) -> Any:
        """The value in the input's id column, or None if the run named none."""
        return self.extra.get("id")

    @property
    def gold_label(self) -> str | None:
        """The row's true class, by the classifier's name for it, or None if it is not known."""
        return self.extra.get("gold_label")

    @property
    def misclassified(self) -> bool | None:
        """Whether `label` differs from `gold_label`, or None if either is not known."""
        return None if None in (self.label, self.gold_label) else self.label != self.gold_label

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.to_dict())

    def __len__(self) -> int:
        return len(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """The record as a line of a results file holds it."""
        return {name: getattr(self, name) for name in _KEYS} | self.extra

    @classmethod
    def from_dict(cls: type[Self], stored: dict[str, Any]) -> Self:
        """The record that `to_dict` gave. Unknown keys are kept in `extra`."""
        extra = {key: value for key, value in stored.items() if key not in _KEYS}
        return cls(**{key: stored[key] for key in _KEYS if key in stored}, extra=extra)


_KEYS = [key.name for key in fields(Record) if key.name != "extra"]


def text_fields(text: Text) -> dict[str | None, str]:
    """A record's text by field; a single text has the field None, as its edits and words do."""
    return {None: text} if isinstance(text, str) else dict(text.items())


def joined(text: Text | None) -> str:
    return "\n".join(text_fields(text or "").values())


def edit_records(pairs: Iterable[tuple[Text, Text]]) -> list[Record]:
    """Of texts and someone's edits of them, with no labels yet. An empty edit is a failure."""
    records = []
    for index, (text, edited) in enumerate(pairs):
        record = Record(index=index, task="counterfactual", status="failed", text=text)
        if not joined(text).strip():
            record.status = "skipped"
        elif joined(edited).strip():
            record.status, record.edited = "succeeded", edited
        records.append(record)
    return records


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


def is_cut_off(line: bytes) -> bool:
    """Whether this is what a kill or a power cut leaves of a file's last record."""
    return not line.endswith(b"\n") and b'{"format":'.startswith(line.rstrip(b"\0")[:10])


def holds_records(path: str | Path) -> bool:
    """Whether the file begins as a results file does, whatever its name."""
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        first = next(filter(bytes.strip, file), b"")
    try:
        stored = json.loads(first)
    except ValueError:
        return first.startswith(b'{"format":')
    return isinstance(stored, dict) and (
        {"task", "status"} <= stored.keys() or {"format", "signature"} <= stored.keys()
    )


def iterate_records(path: str | Path) -> Iterator[Record]:
    try:
        with open(path, "rb") as file:
            for number, line in enumerate(file, start=1):
                try:
                    if line.strip():
                        yield parse_record(line, f"Line {number} of {path}")
                except InputError as error:
                    if not (is_cut_off(line) and isinstance(error.__cause__, ValueError)):
                        raise
                    log.warning(
                        "The last line of %s is cut short, and is left out. "
                        "--resume finishes a run that was stopped.",
                        path,
                    )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_records(path: str | Path) -> list[Record]:
    """Read a results file of this or any earlier release.

    Args:
        path: The file. A last line that a kill cut short is left out, with a warning.

    Returns:
        Its records, in order.

    Raises:
        InputError: If the file cannot be read, or a line is not a record.

    Example:
        >>> [record.status for record in read_records("results.jsonl")]
        ['succeeded']
    """
    return list(iterate_records(path))
