"""The default search: grow an edit from one word upwards until the label flips, then prune it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from scipy.special import logit

from textattack_relitc.core.counterfactual.appraisal import Appraisal
from textattack_relitc.core.counterfactual.masking import Site, count_for
from textattack_relitc.core.counterfactual.plans import plans_for
from textattack_relitc.core.counterfactual.proposals import Proposal, propose
from textattack_relitc.core.counterfactual.pruning import one_undone, prune
from textattack_relitc.core.counterfactual.referee import Found, Referee, Verdict
from textattack_relitc.core.counterfactual.steering import Steering
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.changes import Changes
from textattack_relitc.core.text.document import Document

_WORDS_A_BATCH = 80  # a batch of queries holds about this many words, and two texts or more
SURE = 5.5  # log-odds of a flip at which no more candidates of its size are queried


def _sites(changes: Changes) -> set[Site]:
    return {Site(change.word, change.insert) for change in changes}


@dataclass
class Growth:
    """One text's search. `ranked` holds the words that may be edited, the most relevant first.

    A `screen` stands in for the `referee` until a flip is chosen.
    """

    document: Document
    ranked: Sequence[int]
    referee: Referee
    screen: Referee | None
    order: str
    max_fraction: float
    any_length: bool
    seek_confidence: bool
    found: list[Found] = field(default_factory=list)
    _verdicts: dict[Changes, Verdict] = field(default_factory=dict)
    # A flip is pruned to the level below it, so the closer they lie, the more of its edits stay.
    levels: ClassVar[Sequence[float]] = (0.9995, 0.999, 0.998, 0.995, 0.99, 0.98, 0.95, 0.9)
    sure_enough: ClassVar[float] = 0.999  # a bare flip usually reads as the text did
    tries_modifiers: ClassVar[bool] = False

    def __post_init__(self) -> None:
        self._appraisal = Appraisal(self.document)
        self._spent = False  # the query budget

    def run(self, attempts: Sequence[Steering], wanted: int) -> list[Found]:
        """Up to `wanted` counterfactuals, none of which edits all the places that another does."""
        for effort, steering in enumerate(attempts, start=1):
            while len(self.found) < wanted and not self._spent:
                flip = self._search(steering, effort)
                if not flip:
                    break
                if found := self._confirmed(flip):
                    self.found.append(found)
                else:
                    self._stop_screening()
        if self.screen and not self.found:  # it may be the screen that saw no flip
            self._stop_screening()
            return self.run(attempts, wanted)
        return self.found

    def _stop_screening(self) -> None:
        self.screen = None
        self._verdicts.clear()

    def _confirmed(self, flip: Changes) -> Found | None:
        """A flip that is minimal by the referee's own verdicts, unless the screen was wrong."""
        rung, changes = self._rung(flip), self._pruned(flip)
        if self.screen:
            verdict = self._exact_verdict(changes)
            if not (verdict and verdict.reached):
                return None
            rung = min(rung, self._level(verdict.margin))
            changes = self._exactly_pruned(changes, logit(rung))
        return Found(changes, len(changes) / len(self.document.words), rung)

    def _exact_verdict(self, changes: Changes) -> Verdict | None:
        """In one batch with what pruning will ask first."""
        return self.referee([changes, *one_undone(changes)])[0]

    def _exactly_pruned(self, changes: Changes, least_margin: float) -> Changes:
        return prune(changes, self.referee, least_margin)

    def _counts(self) -> Iterator[int]:
        """1, 2, 3, 4, 6, 9... words. A long text starts higher; pruning takes back the excess."""
        most = min(len(self.ranked), max(1, count_for(self.max_fraction, len(self.document.words))))
        count = self._first_count
        while count < most:
            yield count
            grown = count + max(1, count // 2)
            count = self._allowance if count < self._allowance < grown else grown
        yield most

    @property
    def _first_count(self) -> int:
        return max(1, len(self.ranked) // 40)

    def _search(self, steering: Steering, effort: int) -> Changes:
        """The best flip, or no changes if there is none."""
        kept: Changes = ()
        flips: list[Changes] = []
        for count in self._counts():
            if self._spent or flips and (count > self._allowance or self._will_do(flips[0])):
                break
            tried = self._try(self._proposals(steering, kept, count, effort), effort)
            flips += self._finalists(tried, steering)
            flips.sort(key=self._standing, reverse=True)
            kept = self._to_keep(tried, flips, effort) or kept
        return flips[0] if flips else ()

    def _to_keep(self, tried: list[Changes], flips: list[Changes], effort: int) -> Changes:
        """What the next round adds to."""
        return max(tried, key=self._margin, default=())

    def _finalists(self, tried: list[Changes], steering: Steering) -> list[Changes]:
        return [changes for changes in tried if self._verdicts[changes].reached]

    def _standing(self, flip: Changes) -> tuple[float, ...]:
        return self._rung(flip), self._merit(flip)

    def _will_do(self, flip: Changes) -> bool:
        return self._rung(flip) >= self.sure_enough

    @property
    def _allowance(self) -> int:
        """How many words may change for the sake of a better flip."""
        return 2 + len(self.document.words) // 8 if self.seek_confidence else 0

    def _rung(self, changes: Changes) -> float:
        """The highest level that a flip reaches within the allowance, or 0."""
        return self._level(self._margin(changes)) if len(changes) <= self._allowance else 0.0

    def _level(self, margin: float) -> float:
        return next((p for p in self.levels if margin >= logit(p)), 0.0)

    def _pruned(self, changes: Changes) -> Changes:
        return prune(changes, self._judge, logit(self._rung(changes)))

    def _proposals(
        self, steering: Steering, kept: Changes, count: int, effort: int
    ) -> list[Proposal]:
        barred = {self._barred_by(found.changes) for found in self.found}
        ranked = [word for word in self.ranked if word not in barred]
        plans = plans_for(ranked, kept, count, effort, self.any_length, self.tries_modifiers)
        return propose(steering, self.document, plans, self.order)

    def _barred_by(self, changes: Changes) -> int | None:
        """A word that later counterfactuals must leave, if they are to differ from this one."""
        return changes[0].word if len(changes) == 1 and not changes[0].insert else None

    def _try(self, proposals: list[Proposal], effort: int) -> list[Changes]:
        """Query the most promising first, and stop at a batch that holds a sure flip."""
        self._appraisal.note(proposals)
        proposals.sort(key=lambda p: (p.rank, -self._appraisal.promise(p.changes)))
        waiting = iter([c for c in dict.fromkeys(p.changes for p in proposals) if self._is_new(c)])
        size = max(2, _WORDS_A_BATCH // len(self.document.words))
        tried: list[Changes] = []
        for _ in range(3 * effort):
            batch = list(itertools.islice(waiting, size))
            try:
                verdicts = self._judge(batch)
            except BudgetSpent:
                break
            tried += [changes for changes, verdict in zip(batch, verdicts, strict=True) if verdict]
            if any(verdict and verdict.reached and verdict.margin >= SURE for verdict in verdicts):
                break
        return tried

    def _is_new(self, changes: Changes) -> bool:
        deleted = sum(not change.new for change in changes)
        repeats = any(_sites(found.changes) <= _sites(changes) for found in self.found)
        return bool(changes) and deleted < len(self.document.words) and not repeats

    def _judge(self, candidates: Sequence[Changes]) -> list[Verdict | None]:
        try:
            verdicts = (self.screen or self.referee)(candidates)
        except BudgetSpent:
            self._spent = True
            raise
        self._verdicts.update({c: v for c, v in zip(candidates, verdicts, strict=True) if v})
        return verdicts

    def _margin(self, changes: Changes) -> float:
        return self._verdicts[changes].margin

    def _merit(self, changes: Changes) -> float:
        return self._appraisal.promise(changes) + self._margin(changes)
