"""The loop of the jobs that make a record of each row: `explain`, `audit` and `compare`."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

from textattack_relitc.classifiers.classes import label_facts
from textattack_relitc.core.errors import RunError
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.records import Record
from textattack_relitc.runs.output import ResultsFile
from textattack_relitc.runs.resuming import stored_records
from textattack_relitc.runs.run import Run
from textattack_relitc.runs.workers import Workers
from textattack_relitc.tables.rows import Row

MOST_ERRORS_IN_A_ROW = 10

Texts = Mapping[str, str]


class RowJob(Protocol):
    """It is pickled for the workers, each of which is sent `rows_in_flight` rows at a time."""

    @property
    def classifier(self) -> Classifier: ...

    @property
    def provenance(self) -> dict[str, Any]: ...

    @property
    def rows_in_flight(self) -> int: ...

    @property
    def requests_a_row(self) -> int: ...

    def records(self, texts: Iterable[Texts]) -> Generator[Record, None, None]: ...

    def to(self, device: Any) -> None: ...


def run_rows(
    run: Run,
    job: RowJob,
    rows: Iterator[Row],
    total: int,
    path: Path | None,
    take: Callable[[Record, bool], object],
) -> None:
    """Hand each record to `take`, with whether it is new. With a `path` it is on disk by then.

    Raises `RunError` once rows keep failing. A row that failed in the earlier run may be faulty
    itself and does not count, or it would stop every resumption at the same place.
    """
    config, retried, done, streak = run.config, dict[int, Row](), 0, 0
    options, facts = config.stored(), label_facts(job.classifier, config.labels)
    with ResultsFile(path) if path else contextlib.nullcontext() as output:
        if output and config.resume:
            for record, row in stored_records(output, rows, job, options):
                if record.status == "error":
                    retried[row.position] = row
                else:
                    take(record, False)
                    done += 1
        elif output and not total:
            output.clear()
        run.foretell((total - done) * job.requests_a_row)
        run.progress("Rows", done, total)
        sent, waiting = itertools.tee(itertools.chain(retried.values(), rows))
        # The other columns of a row stay here, so that workers never see them.
        with contextlib.closing(_records(job, (row.fields for row in sent), run.workers)) as made:
            for record, row in zip(made, waiting, strict=True):
                record.index = row.position
                own = options | {"provenance": record.config["provenance"]}
                record.extra |= {**facts, **row.metadata, "config": own}
                if output:
                    output.write(record)
                take(record, True)
                run.progress("Rows", done := done + 1, total)
                if record.status != "skipped" and row.position not in retried:
                    streak = streak + 1 if record.status == "error" else 0
                if streak == MOST_ERRORS_IN_A_ROW:
                    raise RunError(
                        f"Stopped after {streak} rows in a row ended in error, the last with "
                        f"{record.reason}"
                    )


class _InGroups:
    def __init__(self, job: RowJob) -> None:
        self.job, self.to = job, job.to

    def __call__(self, texts: list[Texts]) -> list[Record]:
        return list(self.job.records(texts))


def _records(
    job: RowJob, texts: Iterator[Texts], workers: Workers
) -> Generator[Record, None, None]:
    if not workers.distributed:
        yield from job.records(texts)
        return
    groups = iter(lambda: list(itertools.islice(texts, job.rows_in_flight)), [])
    with contextlib.closing(workers.map(_InGroups(job), groups)) as done:
        yield from itertools.chain.from_iterable(done)
