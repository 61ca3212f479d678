"""Building a recipe by name, and running it over rows."""

import contextlib
import itertools
from collections.abc import Container, Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import textattack_relitc
from textattack_relitc.constraints.protected import EditableFields
from textattack_relitc.core.errors import RunError, check_count
from textattack_relitc.core.results.records import Record
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.host.devices import current_device, use_device
from textattack_relitc.runs.rows import Row
from textattack_relitc.runs.tables import Table
from textattack_relitc.runs.workers import Workers

MOST_ERRORS_IN_A_ROW = 10
_ROWS_ON_A_GPU = 32
_SHARED_BATCH_SIZE = 256


def build_attack(
    recipe: str, model: Any, columns: Sequence[str], device: str | None, options: dict[str, Any]
) -> RecordingAttack:
    if options.get("fields") is not None and columns:
        EditableFields(options["fields"]).check(columns)
    if isinstance(source := options.get("examples"), str | Path):
        texts = [text for row in Table(str(source)) for text in row.fields.values()]
        options = options | {"examples": texts}
    width, options = options.get("rows_in_flight"), options.copy()
    options.pop("rows_in_flight", None)
    if width is not None:
        check_count("rows_in_flight", width)
    use_device(device)
    if width is None:
        width = _ROWS_ON_A_GPU if current_device().type != "cpu" and "relitc" in recipe else 1
    if width > 1 and options.get("batch_size") is None:
        options["batch_size"] = _SHARED_BATCH_SIZE
    attack = getattr(textattack_relitc, textattack_relitc._RECIPES[recipe]).build(model, **options)
    attack._rows_in_flight = int(width)
    if device is not None:
        attack.cuda_()  # moves every model to TextAttack's device, whichever that is
    return attack


@dataclass(frozen=True)
class _Job:
    attack: RecordingAttack

    def __call__(self, rows: list[Row]) -> list[Record]:
        return list(self.records(rows))

    def records(self, rows: Iterable[Row]) -> Generator[Record, None, None]:
        sent, returned = itertools.tee(rows)
        with contextlib.closing(self.attack._records(row.fields for row in sent)) as records:
            for record, row in zip(records, returned, strict=True):
                record.index = row.position
                yield record

    def to(self, _device: Any) -> None:
        self.attack.cuda_()


def _records(job: _Job, rows: Iterable[Row], workers: Workers) -> Generator[Record, None, None]:
    """A worker is sent as many rows at a time as it keeps in flight."""
    if not workers.distributed:
        yield from job.records(rows)
        return
    waiting, width = iter(rows), job.attack._rows_in_flight
    groups = iter(lambda: list(itertools.islice(waiting, width)), [])
    with contextlib.closing(workers.map(job, groups)) as done:
        yield from itertools.chain.from_iterable(done)


def run_attack(
    attack: RecordingAttack, rows: Iterable[Row], workers: Workers, retried: Container[int] = ()
) -> Generator[Record, None, None]:
    """One record for each row, in order. Raises `RunError` once rows keep failing.

    The rows at the positions in `retried` failed in an earlier run, and may be faulty themselves.
    They do not count, or they would stop every resumption at the same place.
    """
    streak = 0
    with contextlib.closing(_records(_Job(attack), rows, workers)) as records:
        for record in records:
            yield record
            if record.status != "skipped" and record.index not in retried:
                streak = streak + 1 if record.status == "error" else 0
            if streak == MOST_ERRORS_IN_A_ROW:
                raise RunError(
                    f"Stopped after {streak} rows in a row ended in error, the last with "
                    f"{record.reason}"
                )
