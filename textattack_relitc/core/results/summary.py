"""The summary of a run, gathered record by record in constant memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from textattack_relitc.core.results.records import STATUSES, Record

# Label and metric of each mean over the successes.
_MEANS = {
    "counterfactual": {
        "Convincing (estimated)": "convincing",
        "Holes, of the flips": "hole",
        "Edit distance": "edit_distance",
        "Mask fraction": "mask_fraction",
    },
    "explanation": {
        "Words changed": "words_changed",
        "Semantic similarity": "similarity",
        "Explanation cosine": "cosine",
    },
}


class Summary:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.task = "counterfactual"
        self.statuses: Counter[str] = Counter()
        self._sums: defaultdict[str, float] = defaultdict(float)
        self._counts: Counter[str] = Counter()
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        self.task = record.task
        self.statuses[record.status] += 1
        if record.status == "skipped":
            return
        values = {"queries": record.queries, "seconds": record.seconds}
        values |= {
            k: record.metrics[k]
            for k in ("noise", "candidates", "label_changes")
            if k in record.metrics
        }
        for name, value in ((record.metrics if record.succeeded else {}) | values).items():
            if isinstance(value, int | float):
                self._sums[name] += value
                self._counts[name] += 1

    def mean(self, name: str) -> float | None:
        return self._sums[name] / self._counts[name] if self._counts[name] else None

    def share(self, status: str) -> float | None:
        """Of the rows that were not skipped."""
        attempted = self.statuses.total() - self.statuses["skipped"]
        return self.statuses[status] / attempted if attempted else None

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
        figures |= {"Queries a row": self.mean("queries"), "Seconds a row": self.mean("seconds")}
        known = [(label, round(value, 3)) for label, value in figures.items() if value is not None]
        return [("Rows", self.statuses.total()), *counts, *known]
