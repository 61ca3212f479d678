"""Putting back the words that a flip does not need."""

import contextlib

from textattack_relitc.core.counterfactual.oracle import Edits, Oracle
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.document import Edit


def prune(edits: Edits, oracle: Oracle) -> Edits:
    """Undo edits one at a time while the goal holds, until none can go or the budget is spent."""
    with contextlib.suppress(BudgetSpent):
        needed: set[Edit] = set()
        while len(edits) > 1 and (waiting := [edit for edit in edits if edit not in needed]):
            rest = tuple(edit for edit in edits if edit != waiting[0])
            [verdict] = oracle([rest])
            if verdict and verdict.reached:
                edits, needed = rest, set()  # one that was needed beside it may now be spare
            else:
                needed.add(waiting[0])
    return edits
