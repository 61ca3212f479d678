"""Algorithm 2 of the paper: bisect for the smallest share of words that has to be masked."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textattack_relitc.core.counterfactual.oracle import Edits, Oracle, Outcome
from textattack_relitc.core.counterfactual.paper.masking import count_for
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.document import Document, edit_distance

# Draws so many rewrites of the text with those words masked.
Sample = Callable[[Sequence[int], int], list[Edits]]
_FIRST_DRAW = 3


@dataclass
class Level:
    """The samples for one mask fraction.

    The search needs to know only whether any of them flips, except at the level that it ends on.
    Samples are independent, so drawing and judging them only when needed changes no outcome.
    """

    document: Document
    fraction: float
    words: Sequence[int]
    sample: Sample
    oracle: Oracle
    undrawn: int
    closest: Edits | None = None

    def flips(self) -> bool:
        for count in (_FIRST_DRAW, self.undrawn):
            if self.closest is None:
                self._draw(count)
        return self.closest is not None

    def best(self) -> Outcome:
        """The flip with the lowest edit distance; of equals, the one drawn first."""
        with contextlib.suppress(BudgetSpent):
            self._draw(self.undrawn)
        assert self.closest is not None
        return Outcome(self.closest, self.fraction)

    def _distance(self, edits: Edits) -> float:
        return edit_distance(self.document.text, self.document.apply(edits).text)

    def _draw(self, count: int) -> None:
        count = min(count, self.undrawn)
        self.undrawn -= count
        drawn = self.sample(self.words, count) if count else []
        if self.closest is not None:
            bound = self._distance(self.closest)
            drawn = [edits for edits in drawn if self._distance(edits) < bound]
        drawn.sort(key=self._distance)
        for edits, verdict in zip(drawn, self.oracle(drawn), strict=True):
            if verdict and verdict.reached:
                self.closest = edits
                return


def bisect(
    level_at: Callable[[float, int], Level], words: int, max_fraction: float, levels: int
) -> Outcome | None:
    """Algorithm 2. `level_at(fraction, count)` masks the `count` most relevant of `words` words."""
    low, high, masked, best = 0.0, max_fraction, 0, None
    with contextlib.suppress(BudgetSpent):
        for _ in range(levels):
            fraction = (low + high) / 2
            if count_for(fraction, words) == masked:
                break
            masked = count_for(fraction, words)
            level = level_at(fraction, masked)
            if level.flips():
                high, best = fraction, level
            else:
                low = fraction
    return best.best() if best else None
