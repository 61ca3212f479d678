"""How a row ended, in the words that the page uses for it."""

from typing import NamedTuple

from textattack_relitc.core.results.holes import kind_of_flip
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
_SEARCHED = {
    "counterfactual": {
        "convincing": Outcome("Convincing edit", "good"),
        "hole": Outcome("Hole", "bad"),
        "garbled": Outcome("Garbled edit", "garbled"),
        "unclear": Outcome("Label unclear", "unclear"),
        "succeeded": Outcome("Label flipped", "plain"),
        "failed": Outcome("No flip found", "neutral"),
    },
    "explanation": {
        "succeeded": Outcome("Explanation moved", "bad"),
        "failed": Outcome("Withstood the search", "good"),
    },
}
REPLAYED = {
    "fixed": Outcome("Fixed", "good"),
    "remains": Outcome("Remains", "bad"),
    "new": Outcome("New", "error"),
    "lost": Outcome("Now missed", "garbled"),
    "undecided": Outcome("Undecided", "unclear"),
    "unchanged": Outcome("Unchanged", "neutral"),
}


def outcomes_of(task: str, is_replay: bool) -> dict[str, Outcome]:
    """The ways in which a run's rows can end, by their keys."""
    return (REPLAYED if is_replay else _SEARCHED[task]) | _UNFINISHED


def outcome_key(record: Record) -> str:
    """What a replay made of the row; else what kind of flip it is; else its status."""
    if "replay" in record.extra:
        return record.extra["replay"]["outcome"] or record.status
    if record.succeeded and record.task == "counterfactual":
        return kind_of_flip(record.metrics) or record.status
    return record.status
