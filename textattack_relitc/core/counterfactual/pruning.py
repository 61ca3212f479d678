"""Making a counterfactual minimal: no single word of it can be put back."""

import contextlib
import functools
import math
from collections.abc import Iterable

from textattack_relitc.core.counterfactual.referee import Referee, Verdict
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.changes import Change, Changes


def one_undone(changes: Changes) -> list[Changes]:
    """For each change, the others; nothing if it stands alone."""
    rests = (tuple(c for c in changes if c != undone) for undone in changes)
    return [rest for rest in rests if rest]


def _holds(least_margin: float, verdict: Verdict | None) -> bool:
    return verdict is not None and verdict.reached and verdict.margin >= least_margin


def thin(
    changes: Changes,
    turns: Iterable[Change],
    referee: Referee,
    least_margin: float,
    losses: dict[Change, float],
    again: bool = False,
) -> Changes:
    """Undo one change at a time, in `turns`, where the goal and the margin hold without it.

    `losses` learns how much margin each of the others is worth. One that was needed in its turn
    can be spare later, so the result is minimal only with `again`, which starts over after each
    undoing, from the least loss. For many changes, that takes fewer queries than `prune`.
    """
    waiting = list(turns)
    with contextlib.suppress(BudgetSpent):
        while waiting and len(changes) > 1:
            undone = waiting.pop(0)
            rest = tuple(c for c in changes if c != undone)
            whole, verdict = referee([changes, rest])
            if _holds(least_margin, verdict):
                changes = rest
                if again:
                    waiting = least_first(changes, losses)
            else:
                losses[undone] = whole.margin - verdict.margin if whole and verdict else math.inf
    return changes


def least_first(changes: Changes, losses: dict[Change, float]) -> list[Change]:
    return sorted(changes, key=lambda change: losses.get(change, 0.0))


def prune(changes: Changes, referee: Referee, least_margin: float) -> Changes:
    """Undo changes for as long as the goal and the margin hold, or until the budget is spent."""
    holds = functools.partial(_holds, least_margin)
    with contextlib.suppress(BudgetSpent):
        while len(changes) > 1:
            verdicts = referee(one_undone(changes))
            margins = {
                c: v.margin for c, v in zip(changes, verdicts, strict=True) if v and holds(v)
            }
            if not margins:
                break
            # Each spare change can go alone. Bisect for how many go together, least missed first.
            spare, before = sorted(margins, key=lambda change: -margins[change]), changes
            low, high = 1, min(len(spare), len(changes) - 1)
            changes = tuple(c for c in before if c != spare[0])
            while low < high:
                middle = (low + high + 1) // 2
                trial = tuple(c for c in before if c not in spare[:middle])
                if holds(referee([trial])[0]):
                    low, changes = middle, trial
                else:
                    high = middle - 1
    return changes
