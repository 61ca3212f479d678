"""Runs gathered record by record, so that no more than one record is in memory at a time."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.records import Record, Text, text_fields
from textattack_relitc.core.results.signatures import parts_of
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.display import printable
from textattack_relitc.report.contents import rows
from textattack_relitc.report.contents.axes import axes, plotted_metrics
from textattack_relitc.report.contents.figures import figures
from textattack_relitc.report.contents.outcomes import OUTCOMES
from textattack_relitc.report.contents.values import to_json

TEXT_BUDGET = 40_000_000  # bytes of texts and word scores in one page; more would open slowly

_TASK_NAMES = {"counterfactual": "counterfactuals", "explanation": "audit"}


class Run:
    """The records of one task in one results file.

    Attributes:
        name: What the page calls it.
        summary: Of all its records.
        entries: A line of JSON for each record.
        texts: A line of JSON for each of the first records, as far as the budget went.
    """

    def __init__(self, name: str, first: Record, text_keys: dict[tuple[int, int], int]) -> None:
        self.name = printable(name)
        self.summary = Summary()
        self.entries: list[str] = []
        self.texts: list[str] = []
        self._metrics = plotted_metrics(first)
        self._outcomes: Counter[str] = Counter()
        self._text_keys = text_keys
        self._times_seen: Counter[int] = Counter()

    def add(self, record: Record, room: int) -> int:
        """Count the record, and keep its texts if there is room. Returns the bytes that took."""
        entry = rows.entry(record, self._text_key(record.text), self._metrics)
        self.summary.add(record)
        self._outcomes[entry.outcome] += 1
        self.entries.append(to_json(entry))
        if room <= 0:
            return 0
        self.texts.append(to_json(rows.texts(record)))
        return len(self.texts[-1])

    def description(self) -> dict[str, Any]:
        """All that the page says of the run as a whole."""
        signatures = self.summary.signatures
        return {
            "name": self.name,
            "task": self.summary.task,
            "outcomes": [
                outcome._asdict() | {"key": key, "count": self._outcomes[key]}
                for key, outcome in OUTCOMES[self.summary.task].items()
                if self._outcomes[key]
            ],
            "figures": figures(self.summary, self._outcomes),
            "axes": axes(self._metrics, signatures),
            "cautions": self.summary.cautions(),
            "model": printable(parts_of(next(iter(signatures))).get("model", "")),
            "signatures": list(map(printable, signatures)),
        }

    def _text_key(self, text: Text) -> int:
        """A text's second appearance in one run is paired with its second in another."""
        digest = hash(tuple(text_fields(text).values()))
        self._times_seen[digest] += 1
        return self._text_keys.setdefault((digest, self._times_seen[digest]), len(self._text_keys))


def gather(files: Mapping[str, Iterable[Record]]) -> list[Run]:
    """One run for each task in each file. The files share `TEXT_BUDGET` equally.

    Raises:
        InputError: A file has no records, or one that cannot be shown.
    """
    runs: list[Run] = []
    text_keys: dict[tuple[int, int], int] = {}
    unspent = TEXT_BUDGET
    for place, (name, records) in enumerate(files.items()):
        share = unspent // (len(files) - place)
        own, spent = _split_by_task(name, records, share, text_keys)
        runs += own
        unspent -= spent
    for run in runs:
        for caution in run.summary.cautions():
            log.warning("%s: %s", run.name, caution)
        if len(run.texts) < len(run.entries):
            log.warning(
                "%s: the page shows the first %d of %d rows, and its figures cover them all. "
                "A report that ends in .csv has every row.",
                *(run.name, len(run.texts), len(run.entries)),
            )
    return runs


def _split_by_task(
    name: str, records: Iterable[Record], budget: int, text_keys: dict[tuple[int, int], int]
) -> tuple[list[Run], int]:
    by_task: dict[str, Run] = {}
    spent = 0
    for record in records:
        try:
            if record.task not in by_task:
                if record.task not in OUTCOMES:
                    raise ValueError(f"its task is {json.dumps(record.task)}")
                by_task[record.task] = Run(name, record, text_keys)
            spent += by_task[record.task].add(record, budget - spent)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            cause = f"it lacks the key {error}" if isinstance(error, KeyError) else error
            raise InputError(f"Row {record.index} of {name} is malformed: {cause}.") from error
    if not by_task:
        raise InputError(f"{name} has no records.")
    if len(by_task) > 1:
        for task, run in by_task.items():
            run.name += f" ({_TASK_NAMES[task]})"
    return list(by_task.values()), spent
