"""Choosing among the flips of one passage, with as little reading as will settle it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from textattack_relitc.core.counterfactual.interfaces import Candidate, EditRequest, Reader
from textattack_relitc.core.counterfactual.oracle import Verdict
from textattack_relitc.core.errors import InputError

# Flips that a reader sees at once: few at first, and more as fewer are likely to be spared.
_LEAST_TOGETHER, _MOST_TOGETHER = 2, 8
_LEAD = 0.12  # of the log score, what the readers take from even the best of rewrites


@dataclass(eq=False)
class Rewrite:
    text: str
    verdict: Verdict
    size: float  # tokens changed
    score: float  # falls with each reader that sees it
    convincing: float = 1.0
    readers: int = 0  # that have seen it
    doubt: float = 0.0  # its proposer's


class Contest:
    """Holds the best flip of `request.text` so far. With no readers, that is the smallest."""

    def __init__(self, readers: Sequence[Reader], request: EditRequest, most_read: int) -> None:
        self.readers, self.request, self.most_read = readers, request, most_read
        self.best: Rewrite | None = None
        self._finished = 0  # flips that every reader has seen

    def could_win(self, score: float, doubt: float) -> bool:
        lead = _LEAD + doubt if self.readers else 0.0
        return self.best is None or score - lead > self.best.score

    def enter(self, flips: Sequence[Rewrite]) -> None:
        """Read the likeliest winners first, and no more than `most_read` of them in full.

        Scores only fall, so a flip that lags behind the best is read no further.
        """
        waiting, last = list(flips), self._finished + self.most_read
        while self._finished < last and (waiting := self._hopeful(waiting)):
            count = min(max(_LEAST_TOGETHER, self._finished), _MOST_TOGETHER, last - self._finished)
            number = waiting[0].readers
            due = [flip for flip in waiting[:count] if flip.readers == number]
            if number < len(self.readers):
                self._show(self.readers[number], due)
            for flip in due:
                if flip.readers == len(self.readers):
                    waiting.remove(flip)
                    self._finished += 1
                    self.best = max(self.best or flip, flip, key=lambda own: own.score)

    def _hopeful(self, flips: list[Rewrite]) -> list[Rewrite]:
        """Those that could win, the likeliest first."""
        left = [flip for flip in flips if self.could_win(flip.score, flip.doubt)]
        return sorted(left, key=lambda flip: flip.doubt * bool(self.readers) - flip.score)

    def _show(self, reader: Reader, flips: list[Rewrite]) -> None:
        candidates = [Candidate(flip.text, flip.verdict.margin) for flip in flips]
        shares = list(map(float, reader.read(self.request, candidates)))
        if len(shares) != len(flips) or not all(0 <= share <= 1 for share in shares):
            raise InputError(
                f"{type(reader).__name__}.read must return a number from 0 to 1 for each candidate."
            )
        for flip, share in zip(flips, shares, strict=True):
            flip.score += math.log(share) if share else -math.inf
            flip.convincing *= share if reader.estimates_convincing else 1
            flip.readers += 1
