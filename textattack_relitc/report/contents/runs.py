"""Runs gathered record by record, so that no more than one record is in memory at a time."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.records import Record, Text, text_fields
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.display import printable
from textattack_relitc.report.contents import rows
from textattack_relitc.report.contents.axes import axes, plotted_metrics
from textattack_relitc.report.contents.figures import figures, replay_figures
from textattack_relitc.report.contents.outcomes import outcomes_of
from textattack_relitc.report.contents.values import (
    MALFORMED,
    model_of,
    refusal,
    shown_signature,
    to_json,
)

TEXT_BUDGET = 30_000_000  # bytes of texts and word scores in one page; more would open slowly

_TASK_NAMES = {"counterfactual": "counterfactuals", "explanation": "audit"}


class Run:
    """The records of one task in one results file, either all searched or all replayed.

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
        replay = first.extra.get("replay")
        self._earlier_model = replay and model_of(first.config, "earlier_model")
        self._model = model_of(first.config)
        self._is_replay = replay is not None
        self._outcomes = outcomes_of(first.task, self._is_replay)
        self._counts: Counter[str] = Counter()
        self._text_keys = text_keys
        self._times_seen: Counter[int] = Counter()

    def add(self, record: Record, room: int) -> int:
        """Count the record, and keep its texts if there is room. Returns the bytes that took."""
        entry = rows.entry(record, self._text_key(record.text), self._metrics)
        if entry.outcome not in self._outcomes:
            raise ValueError(f"its outcome is {json.dumps(entry.outcome)}")
        self.summary.add(record)
        self._counts[entry.outcome] += 1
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
            "earlierModel": self._earlier_model,
            "outcomes": [
                outcome._asdict() | {"key": key, "count": self._counts[key]}
                for key, outcome in self._outcomes.items()
                if self._counts[key]
            ],
            "figures": (replay_figures if self._is_replay else figures)(self.summary, self._counts),
            "axes": axes(self._metrics, self.summary.provenances.values()),
            "cautions": self.summary.cautions(),
            "model": self._model,
            "signatures": list(map(shown_signature, signatures)),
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
        own, spent = _split_by_kind(name, records, share, text_keys)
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


def _split_by_kind(
    name: str, records: Iterable[Record], budget: int, text_keys: dict[tuple[int, int], int]
) -> tuple[list[Run], int]:
    by_kind: dict[str, Run] = {}
    spent = 0
    for record in records:
        try:
            if record.task not in _TASK_NAMES:
                raise ValueError(f"its task is {json.dumps(record.task)}")
            kind = "replayed " * ("replay" in record.extra) + _TASK_NAMES[record.task]
            if kind not in by_kind:
                by_kind[kind] = Run(name, record, text_keys)
            spent += by_kind[kind].add(record, budget - spent)
        except MALFORMED as error:
            raise refusal(f"Row {record.index} of {name}", error) from error
    if not by_kind:
        raise InputError(f"{name} has no records.")
    if len(by_kind) > 1:
        for kind, run in by_kind.items():
            run.name += f" ({kind})"
    return list(by_kind.values()), spent
