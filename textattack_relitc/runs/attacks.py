"""Building a recipe by name, and running it over rows."""

import contextlib
from collections.abc import Container, Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import textattack_relitc
from textattack_relitc.constraints.protected import EditableFields
from textattack_relitc.core.errors import RunError
from textattack_relitc.core.results.records import Record
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.host.devices import use_device
from textattack_relitc.runs.rows import Row
from textattack_relitc.runs.tables import Table
from textattack_relitc.runs.workers import Workers

MOST_ERRORS_IN_A_ROW = 10


def build_attack(
    recipe: str, model: Any, columns: Sequence[str], device: str | None, options: dict[str, Any]
) -> RecordingAttack:
    if options.get("fields") is not None and columns:
        EditableFields(options["fields"]).check(columns)
    if isinstance(source := options.get("examples"), str | Path):
        texts = [text for row in Table(str(source)) for text in row.fields.values()]
        options = options | {"examples": texts}
    use_device(device)
    attack = getattr(textattack_relitc, textattack_relitc._RECIPES[recipe]).build(model, **options)
    if device is not None:
        attack.cuda_()  # moves every model to TextAttack's device, whichever that is
    return attack


@dataclass(frozen=True)
class _Job:
    attack: RecordingAttack

    def __call__(self, row: Row) -> Record:
        record = self.attack.attack(row.fields, None).record
        record.index = row.position
        return record

    def to(self, _device: Any) -> None:
        self.attack.cuda_()


def run_attack(
    attack: RecordingAttack, rows: Iterable[Row], workers: Workers, retried: Container[int] = ()
) -> Generator[Record, None, None]:
    """One record for each row, in order. Raises `RunError` once rows keep failing.

    The rows at the positions in `retried` failed in an earlier run, and may be faulty themselves.
    They do not count, or they would stop every resumption at the same place.
    """
    finished, streak = [], 0
    with contextlib.closing(workers.map(_Job(attack), rows)) as records:
        for record in records:
            yield record
            if isinstance(rows, Sequence):  # only a streamed run must keep its memory small
                finished.append(record)
            if record.status != "skipped" and record.index not in retried:
                streak = streak + 1 if record.status == "error" else 0
            if streak == MOST_ERRORS_IN_A_ROW:
                error = RunError(
                    f"Stopped after {streak} rows in a row ended in error, the last with "
                    f"{record.reason}"
                )
                error.records = finished
                raise error
