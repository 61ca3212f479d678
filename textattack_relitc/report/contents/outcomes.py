"""How a row ended, in the words that the page uses for it."""

from typing import NamedTuple

from textattack_relitc.core.results.records import Record


class Outcome(NamedTuple):
    """One way for a row to end.

    Attributes:
        name: What the page calls it.
        tone: The colour that it has in bars, badges and plots.
    """

    name: str
    tone: str


_UNFINISHED = {
    "no_candidates": Outcome("No edit to try", "faint"),
    "budget_exhausted": Outcome("Out of budget", "dim"),
    "skipped": Outcome("Skipped", "blank"),
    "error": Outcome("Error", "error"),
}
OUTCOMES = {
    "counterfactual": {
        "convincing": Outcome("Convincing edit", "good"),
        "hole": Outcome("Hole", "bad"),
        "succeeded": Outcome("Label flipped", "plain"),
        "failed": Outcome("No flip found", "neutral"),
        **_UNFINISHED,
    },
    "explanation": {
        "succeeded": Outcome("Explanation moved", "bad"),
        "failed": Outcome("Withstood the search", "good"),
        **_UNFINISHED,
    },
}


def outcome_key(record: Record) -> str:
    """The record's status, except that a flip with an estimate is convincing or a hole."""
    if record.succeeded and record.task == "counterfactual" and "convincing" in record.metrics:
        return "hole" if record.metrics.get("hole") else "convincing"
    return record.status
