"""The summary of a run, gathered record by record in constant memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from textattack_relitc.core.results.holes import kind_of_flip
from textattack_relitc.core.results.provenance import Provenance, differences
from textattack_relitc.core.results.records import OUTCOMES, STATUSES, UNTRIED, Record
from textattack_relitc.core.text.display import printable

# Label and metric of each mean over the successes.
_MEANS = {
    "counterfactual": {
        "Convincing (estimated)": "convincing",
        "Holes, of the flips": "hole_rate",
        "Garbled, of the flips": "garbled_rate",
        "Label unclear, of the flips": "unclear_rate",
        "Same meaning (estimated)": "same_meaning",
        "Edit distance": "edit_distance",
        "Mask fraction": "mask_fraction",
    },
    "explanation": {
        "Words changed": "words_changed",
        "Semantic similarity": "similarity",
        "Explanation cosine": "cosine",
        "Centred cosine": "centred_cosine",
    },
}
RATES = {"counterfactual": "flip_rate", "explanation": "shift_rate"}
MEANS = [name for means in _MEANS.values() for name in means.values()]
FIGURES = (
    *("rows", *STATUSES, *RATES.values(), *MEANS),
    *("misclassified", "accuracy", *OUTCOMES),
)


def _of_success(record: Record) -> dict[str, Any]:
    metrics = dict(record.metrics)
    if kind := kind_of_flip(metrics):
        # A record that has `hole` and no `garbled` is of a release that did not tell them apart.
        is_split = "garbled" in metrics or "hole" not in metrics
        flaws = ("hole", "garbled", "unclear") if is_split else ("hole",)
        metrics |= {f"{flaw}_rate": kind == flaw for flaw in flaws}
    if metrics.get("measure") != "centred-cosine":
        metrics.pop("centred_cosine", None)
    return metrics


class Summary:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.task = "counterfactual"
        self.statuses: Counter[str] = Counter()
        self.signatures: Counter[str] = Counter()
        self.provenances: dict[str, Provenance] = {}  # by signature
        self.last_error: str | None = None
        self._sums: defaultdict[str, float] = defaultdict(float)
        self._counts: Counter[str] = Counter()
        self._tasks: Counter[tuple[str, bool]] = Counter()  # by task and success
        self._mistakes: Counter[bool] = Counter()
        self._outcomes: Counter[str] = Counter()
        self.objections: dict[str, None] = {}  # a replay's, to the model itself
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        self.task = record.task
        self.statuses[record.status] += 1
        if record.signature not in self.signatures:
            self.provenances[record.signature] = record.config["provenance"]
        self.signatures[record.signature] += 1
        if record.status == "error":
            self.last_error = record.reason
        if record.misclassified is not None:
            self._mistakes[record.misclassified] += 1
        if replay := record.extra.get("replay"):
            self._outcomes.update(filter(None, [replay["outcome"]]))
            self.objections |= dict.fromkeys(filter(None, [replay.get("objection")]))
        if record.status in UNTRIED:
            return
        self._tasks[record.task, record.succeeded] += 1
        values = {"queries": record.queries, "seconds": record.seconds}
        values |= {
            k: record.metrics[k]
            for k in ("noise", "candidates", "label_changes", "texts_sent")
            if k in record.metrics
        }
        for name, value in ((_of_success(record) if record.succeeded else {}) | values).items():
            if isinstance(value, int | float):
                self._sums[name] += value
                self._counts[name] += 1

    def mean(self, name: str) -> float | None:
        return self._sums[name] / self._counts[name] if self._counts[name] else None

    def count(self, name: str) -> int:
        """The rows that `mean` is taken over."""
        return self._counts[name]

    @property
    def attempted(self) -> int:
        """The rows whose search came to an end."""
        return self.statuses.total() - sum(self.statuses[status] for status in UNTRIED)

    def share(self, status: str) -> float | None:
        """Of the rows that were neither skipped nor in error."""
        return self.statuses[status] / self.attempted if self.attempted else None

    def cautions(self) -> list[str]:
        """What a reader of the figures must know."""
        cautions = list(map(printable, self.objections))
        if len(self.signatures) > 1:
            counts = " and ".join(map(str, self.signatures.values()))
            cautions.append(
                f"The figures mix {counts} rows whose signatures differ in "
                f"{', '.join(differences([*self.provenances.values()])) or 'their form'}."
            )
        if errors := self.statuses["error"]:
            cautions.append(
                f"{errors} of {self.statuses.total()} rows ended in error and count in no rate; "
                f"--resume tries them again. The last error: {printable(self.last_error or '')}"
            )
        return cautions

    def figures(self) -> dict[str, float]:
        """Those of `FIGURES` that the run has."""
        figures: dict[str, float] = {"rows": self.statuses.total()}
        figures |= {status: self.statuses[status] for status in STATUSES}
        for task, name in RATES.items():
            if tried := self._tasks[task, True] + self._tasks[task, False]:
                figures[name] = self._tasks[task, True] / tried
        for name in MEANS:
            if (mean := self.mean(name)) is not None:
                figures[name] = mean
        if self._mistakes:
            figures["misclassified"] = self._mistakes[True]
            figures["accuracy"] = self._mistakes[False] / self._mistakes.total()
        if self._outcomes:
            figures |= {outcome: self._outcomes[outcome] for outcome in OUTCOMES}
        return figures

    def rows(self) -> list[tuple[str, int | float]]:
        counts = [
            (s.replace("_", " ").capitalize(), self.statuses[s])
            for s in STATUSES
            if self.statuses[s]
        ]
        figures = {"Flip rate": self.share("succeeded")}
        if self.task == "explanation":
            # A row with no candidates, or no budget left, shows nothing about robustness.
            figures = {
                "Shift rate": self.share("succeeded"),
                "Withstood the search": self.share("failed"),
            }
            if candidates := self._sums["candidates"]:
                figures["Candidates that changed the label"] = (
                    self._sums["label_changes"] / candidates
                )
            figures["Shift between two seeds, unedited"] = self.mean("noise")
        figures |= {label: self.mean(name) for label, name in _MEANS.get(self.task, {}).items()}
        if not self._outcomes:  # a replay searches for nothing
            figures |= {
                "Queries a row": self.mean("queries"),
                "Texts sent a row": self.mean("texts_sent"),
                "Seconds a row": self.mean("seconds"),
            }
        known = [(label, round(value, 3)) for label, value in figures.items() if value is not None]
        if instructions := self._counts["reads_as_instruction"]:
            counts.append(("Flips that read as an instruction", instructions))
        if self._mistakes:
            counts.append(("Misclassified", self._mistakes[True]))
        if self._outcomes:
            counts += [(outcome.capitalize(), self._outcomes[outcome]) for outcome in OUTCOMES[:3]]
            rare = {"lost": "Convincing edits now missed", "undecided": "Undecided"}
            counts += [
                (name, self._outcomes[key]) for key, name in rare.items() if self._outcomes[key]
            ]
        if len(self.signatures) > 1:
            counts.append(("Warning: mixed versions or settings", len(self.signatures)))
        return [("Rows", self.statuses.total()), *counts, *known]
