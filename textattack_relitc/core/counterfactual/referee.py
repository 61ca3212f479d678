"""What a search needs to know about a candidate, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textattack_relitc.core.text.changes import Changes


class Verdict(NamedTuple):
    reached: bool  # the goal holds
    margin: float  # the log-odds of the target class


# None for a candidate that a constraint forbids, or that the query budget no longer covers.
Referee = Callable[[Sequence[Changes]], list[Verdict | None]]


@dataclass(frozen=True)
class Found:
    changes: Changes
    mask_fraction: float
    confidence: float = 0.0  # what the search held it to, beyond what the goal asks
