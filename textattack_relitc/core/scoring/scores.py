"""The figures of scored runs, and their comparisons."""

import dataclasses
import itertools
import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RequirementError, check_choice
from textattack_relitc.core.results import requirements
from textattack_relitc.core.results.evidence import evidence
from textattack_relitc.core.results.records import Record
from textattack_relitc.core.results.summary import FIGURES, Summary
from textattack_relitc.core.results.writing import write_whole

if TYPE_CHECKING:
    import pandas


def figure_names(metrics: Collection[str]) -> list[str]:
    """What a requirement may name, of a run that is scored by these metrics."""
    return list(dict.fromkeys([*metrics, *FIGURES]))


class Scores(dict[str, Any]):
    """What `score` returns: a dict with the keys `runs`, `comparisons`, `signature` and `config`.

    `scores["runs"][name]["all"][metric]` has a `mean`, the `low` and `high` ends of its 95%
    interval, and a `count`. `by_class` has the same for each original label.

    Args:
        runs: The records of each run, by its name.
        values: For each run and metric, each row's value.
        signature: The versions and models that made the values.
        config: The options that rebuild the run.
    """

    def __init__(
        self,
        runs: Mapping[str, Sequence[Record]],
        values: Mapping[str, Any],
        signature: str,
        config: dict[str, Any],
    ) -> None:
        from textattack_relitc.core.scoring.scorer import compare, estimates

        super().__init__(runs={}, comparisons=[], signature=signature, config=config)
        self._records = runs
        self._tasks = {name: records[0].task for name, records in runs.items()}
        self._metrics = {name: list(own) for name, own in values.items()}
        self._summaries = {name: Summary(records) for name, records in runs.items()}
        for name, records in runs.items():
            by_class = {
                label: estimates(values[name], {r.index for r in records if r.label == label})
                for label in sorted({record.label for record in records if record.label})
            }
            self["runs"][name] = {"all": estimates(values[name]), "by_class": by_class}
            if cautions := self._summaries[name].cautions():
                self["runs"][name]["warnings"] = cautions
        for first, second in itertools.combinations(runs, 2):
            texts = {record.index: record.text for record in runs[first]}
            compared = compare(values[first], values[second])
            if any(texts.get(record.index, record.text) != record.text for record in runs[second]):
                log.warning(
                    "%s and %s hold different texts, so they have no win rates.", first, second
                )
                compared = {metric: own | {"win_rate": None} for metric, own in compared.items()}
            self["comparisons"].append({"first": first, "second": second, "metrics": compared})

    def _named(self, run: str, metric: str) -> str:
        is_audit = self._tasks[run] == "explanation"
        return "shift_rate" if metric == "flip_rate" and is_audit else metric

    def summary(self, run: str | None = None) -> dict[str, float]:
        """The means of one run, by the names that `require` takes.

        Args:
            run: Its name, which is needed only if there are several.
        """
        if run is None and len(self["runs"]) > 1:
            raise InputError(f"Name one of the runs: {', '.join(self['runs'])}.")
        run = next(iter(self["runs"])) if run is None else run
        check_choice("run", run, self["runs"])
        figures = self._summaries[run].figures()
        if not any(signature for signature in self._summaries[run].signatures):
            figures.pop("flip_rate", None)  # a table of pairs has one only if a model was asked
        if not any(record.label for record in self._records[run]):
            del figures["succeeded"], figures["failed"]
        return figures | {self._named(run, m): e.mean for m, e in self["runs"][run]["all"].items()}

    def require(self, *conditions: str) -> None:
        """Check a release gate, which every run must pass.

        Args:
            *conditions: Such as `"flip_rate<=0.2"`, on the figures of `summary`.

        Raises:
            RequirementError: If a condition does not hold, or a run does not show that it does.
            InputError: If a condition cannot be read, or names no figure.
        """
        parsed = requirements.parse(conditions, figure_names(sum(self._metrics.values(), [])))
        if failures := [
            f"{run}: {failure}"
            for run in self["runs"]
            for failure in requirements.unmet(parsed, self._evidence(run))
        ]:
            raise RequirementError(" ".join(failures))

    def _evidence(self, run: str) -> requirements.Figures:
        counts = {metric: value.count for metric, value in self["runs"][run]["all"].items()}
        return evidence(self._records[run], self.summary(run), counts)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each run, metric and original label; `label` is None for all labels at once."""
        import pandas

        return pandas.DataFrame(
            {"run": run, "label": label, "metric": self._named(run, metric)}
            | dataclasses.asdict(value)
            for run, figures in self["runs"].items()
            for label, own in {None: figures["all"], **figures["by_class"]}.items()
            for metric, value in own.items()
        )

    def save(self, path: str | Path) -> Path:
        """Write the figures as JSON, and return the file's path."""
        return write_whole(path, json.dumps(self, indent=2, default=dataclasses.asdict))
