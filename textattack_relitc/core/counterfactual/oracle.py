"""What a search needs to know about a candidate, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from textattack_relitc.core.text.document import Edit

Edits = tuple[Edit, ...]


class Verdict(NamedTuple):
    reached: bool  # the goal holds
    margin: float  # the log-odds of the target class


class Oracle(Protocol):
    """An attack's constraints and goal function, for edits to one text."""

    def __call__(self, candidates: Sequence[Edits]) -> list[Verdict | None]:
        """None for a candidate that a constraint forbids, or that the budget no longer covers."""

    def allows(self, candidates: Sequence[Edits]) -> list[bool]:
        """What the constraints say, with no query."""


@dataclass(frozen=True)
class Outcome:
    """A counterfactual, with what the readers made of it if they could judge it."""

    edits: Edits
    mask_fraction: float
    estimates: Mapping[str, float | bool] = field(default_factory=dict)
