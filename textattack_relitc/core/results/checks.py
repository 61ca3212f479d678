"""The verdict of `check`, and its file. docs/records.md describes the format."""

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack_relitc.core.errors import InputError, RequirementError, first_line
from textattack_relitc.core.results import requirements
from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.results.writing import write_whole
from textattack_relitc.core.shortcuts.change import CHANGES
from textattack_relitc.core.signoff import verdict

FORMAT = 1
TASK = "check"
FIGURES = (
    *("macro_f1", "accuracy", "agreement", "recall[TERM]", "group_accuracy[TERM]", "effect[TERM]"),
    *(
        f"{name}_drop"
        for name in ("macro_f1", "accuracy", "recall", "specificity", "group_accuracy")
    ),
    *CHANGES,
    *("findings", "shortcuts", "biases", "serious"),
)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    signature: str
    config: dict[str, Any] = dataclasses.field(repr=False)
    model: str
    baseline: str | None
    texts: int
    has_gold_labels: bool
    objections: list[str]  # to the model or the run, which no condition can lift
    cautions: list[str]
    quality: list[dict[str, Any]] = dataclasses.field(repr=False)
    findings: list[dict[str, Any]] = dataclasses.field(repr=False)
    effects: dict[str, float] = dataclasses.field(repr=False)  # of all that was measured, by name

    @property
    def passed(self) -> bool:
        """Whether the model may be released."""
        return not self._failures(self.config.get("require", ()))

    @property
    def reasons(self) -> list[str]:
        """Why it fails, the weightiest first. If it passes, what speaks for it."""
        failures = self._failures(self.config.get("require", ()))
        return failures or verdict.merits(self.quality, self.findings, self.has_gold_labels)

    def require(self, *conditions: str) -> None:
        """Raise unless the model passes.

        Args:
            *conditions: Such as `"accuracy>=0.8"`, on the figures of `summary`. One on a figure
                that has a rule of ours, such as `"new<=1"`, takes that rule's place.

        Raises:
            RequirementError: If it fails. The message gives the reasons.
            InputError: If a condition cannot be read, or names no figure.
        """
        if failures := self._failures([*self.config.get("require", ()), *conditions]):
            raise RequirementError(f"{self.model} fails the check. {' '.join(failures)}")

    def _failures(self, conditions: Sequence[str]) -> list[str]:
        asked = requirements.parse(dict.fromkeys(conditions), FIGURES)
        replaced = {each.name for each in asked}
        ours = verdict.objections(
            self.quality, self.findings, self.has_gold_labels, self.baseline is not None
        )
        kept = [reason for figure, reason in ours if figure not in replaced]
        return [*self.objections, *kept, *requirements.unmet(asked, self.summary())]

    def summary(self) -> dict[str, float]:
        """The figures that were measured, by the names that `require` takes."""
        figures = {f"effect[{name}]": size for name, size in self.effects.items()}
        for line in self.quality if self.has_gold_labels else ():
            name = line["figure"]
            figures[name if line["of"] is None else f"{name}[{line['of'].lower()}]"] = line["value"]
            if line["baseline"] is not None:
                fall = line["baseline"] - line["value"]
                figures[f"{name}_drop"] = max(fall, figures.get(f"{name}_drop", fall))
        for line in self.quality:
            if line["figure"] == "accuracy" and not self.has_gold_labels:
                figures["agreement"] = line["value"]
        found = [Finding.from_dict(each) for each in self.findings if each["stands_out"]]
        biases = sum(each.kind == "bias" for each in found)
        figures |= {"findings": len(found), "biases": biases, "shortcuts": len(found) - biases}
        figures["serious"] = sum(map(verdict.is_serious, found))
        if self.baseline is not None:
            figures |= {own: sum(e["change"] == own for e in self.findings) for own in CHANGES}
        return figures

    def to_dict(self) -> dict[str, Any]:
        """The content of its file."""
        outcome = {"format": FORMAT, "task": TASK, "passed": self.passed, "reasons": self.reasons}
        return outcome | dataclasses.asdict(self)

    def save(self, path: str | Path) -> Path:
        """Write the file that `report` reads, and return its path."""
        return write_whole(path, json.dumps(self.to_dict(), indent=1) + "\n")


def read_verdict(path: str | Path) -> Verdict:
    try:
        stored = json.loads(Path(path).read_bytes())
        if (stored["format"], stored["task"]) == (FORMAT, TASK):
            return Verdict(**{key.name: stored[key.name] for key in dataclasses.fields(Verdict)})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"Cannot read a check from {path}: {first_line(error)}") from error
    raise InputError(f"{path} holds no check of format {FORMAT}, which this release reads.")
