"""The default search: grow an edit from one word upwards until the label flips, then prune it."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scipy.special import logit

from textattack_relitc.core.changes import Change, Changes, ordered
from textattack_relitc.core.counterfactual.masking import Site, count_for
from textattack_relitc.core.counterfactual.proposals import Plan, Proposal, propose
from textattack_relitc.core.counterfactual.pruning import prune
from textattack_relitc.core.counterfactual.referee import BudgetSpent, Found, Referee, Verdict
from textattack_relitc.core.counterfactual.steering import Option, Steering
from textattack_relitc.core.text import Document

_WORDS_A_BATCH = 80  # a batch of queries holds about this many words, and two texts or more
_SURE = 5.5  # log-odds of a flip at which no more candidates of its size are queried
# What makes one flip better than another, in units of log-odds. Set on held-out training rows.
_FIT, _TYPICALITY = 0.6, 0.5
_INSERTION = 3.0  # it keeps all that the text said
_DELETION = -5.0  # the editor cannot say how well the rest reads
_CHANGE = -3.0
_GAPS = 2  # of the most relevant words, how many are offered a word in front
# A bare flip of a long text usually reads as the text did, so the search can go on to a surer one.
CONFIDENCES = (0.999, 0.998, 0.99, 0.9)
LONGER_TEXT = 15  # words


def _sites(changes: Changes) -> set[Site]:
    return {Site(change.word, change.insert) for change in changes}


@dataclass
class Growth:
    """One text's search. `ranked` holds the words that may be edited, the most relevant first."""

    document: Document
    ranked: Sequence[int]
    referee: Referee
    order: str
    max_fraction: float
    any_length: bool
    seek_confidence: bool
    found: list[Found] = field(default_factory=list)
    _written: dict[Change, Option] = field(default_factory=dict)
    _verdicts: dict[Changes, Verdict] = field(default_factory=dict)

    def run(self, attempts: Sequence[Steering], wanted: int) -> list[Found]:
        """Up to `wanted` counterfactuals, none of which edits all the places that another does."""
        with contextlib.suppress(BudgetSpent):
            for effort, steering in enumerate(attempts, start=1):
                while len(self.found) < wanted and self._search(steering, effort):
                    pass
        return self.found

    def _counts(self) -> Iterator[int]:
        """1, 2, 3, 4, 6, 9... words. A long text starts higher; pruning takes back the excess."""
        most = min(len(self.ranked), max(1, count_for(self.max_fraction, len(self.document.words))))
        count = max(1, len(self.ranked) // 40)
        while count < most:
            yield count
            grown = count + max(1, count // 2)
            count = self._allowance if count < self._allowance < grown else grown
        yield most

    def _search(self, steering: Steering, effort: int) -> bool:
        nearest: Changes = ()
        flips: list[Changes] = []
        for count in self._counts():
            if flips and (count > self._allowance or self._rung(flips[0]) == CONFIDENCES[0]):
                break
            plans = self._plans(nearest, count, effort)
            try:
                tried = self._try(propose(steering, self.document, plans, self.order), effort)
            except BudgetSpent:
                if flips:
                    break
                raise
            flips += [changes for changes in tried if self._verdicts[changes].reached]
            flips.sort(
                key=lambda changes: (self._rung(changes), self._merit(changes)), reverse=True
            )
            nearest = max(tried, key=self._margin, default=nearest)
        if flips:
            self.found.append(self._pruned(flips[0]))
        return bool(flips)

    @property
    def _allowance(self) -> int:
        """How many words may change for the sake of a surer flip."""
        words = len(self.document.words)
        return 2 + words // 8 if self.seek_confidence and words >= LONGER_TEXT else 0

    def _rung(self, changes: Changes) -> float:
        """The highest of `CONFIDENCES` that a flip reaches within the allowance, or 0."""
        if len(changes) > self._allowance:
            return 0.0
        return next((p for p in CONFIDENCES if self._margin(changes) >= logit(p)), 0.0)

    def _pruned(self, changes: Changes) -> Found:
        confidence = self._rung(changes)
        changes = prune(changes, self._judge, logit(confidence))
        return Found(changes, len(changes) / len(self.document.words), confidence)

    def _plans(self, kept: Changes, count: int, effort: int) -> list[Plan]:
        """Ways to change about `count` words: add to the nearest miss, or start afresh."""
        used = {change.word for change in kept}
        spent = {
            site.word
            for found in self.found
            if len(found.changes) == 1
            for site in _sites(found.changes)
            if not site.insert
        }
        fresh = [word for word in self.ranked if word not in used | spent]
        width, plans = 3 * effort, []
        if count > 1:
            plans.append(
                Plan(
                    (), tuple(map(Site, [w for w in self.ranked if w not in spent][:count])), width
                )
            )
        if count - len(kept) > 1 and count > 4:
            return [*plans, Plan(kept, tuple(map(Site, fresh[: count - len(kept)])), width)]
        for place, word in enumerate(fresh[: 1 + 2 * effort]):
            plans.append(Plan(kept, (Site(word),), width))
            if self.any_length:
                plans.append(Plan(ordered([*kept, Change(word, "")]), (), 1))
                if place < effort * _GAPS:
                    plans.append(Plan(kept, (Site(word, insert=True),), 2))
                if place < effort and count > 1 and word - 1 in fresh:
                    plans.append(Plan(ordered([*kept, Change(word - 1, "")]), (Site(word),), 2))
        return plans

    def _try(self, proposals: list[Proposal], effort: int) -> list[Changes]:
        """Query the most promising first, and stop at a batch that holds a sure flip."""
        for proposal in proposals:
            self._written.update(proposal.written)
        proposals.sort(key=lambda proposal: (proposal.rank, -self._promise(proposal.changes)))
        waiting = iter([c for c in dict.fromkeys(p.changes for p in proposals) if self._is_new(c)])
        size = max(2, _WORDS_A_BATCH // len(self.document.words))
        tried: list[Changes] = []
        for _ in range(3 * effort):
            batch = list(itertools.islice(waiting, size))
            try:
                verdicts = self._judge(batch)
            except BudgetSpent:
                if any(self._verdicts[changes].reached for changes in tried):
                    break
                raise
            tried += [changes for changes, verdict in zip(batch, verdicts, strict=True) if verdict]
            if any(verdict and verdict.reached and verdict.margin >= _SURE for verdict in verdicts):
                break
        return tried

    def _is_new(self, changes: Changes) -> bool:
        deleted = sum(not change.new for change in changes)
        repeats = any(_sites(found.changes) <= _sites(changes) for found in self.found)
        return bool(changes) and deleted < len(self.document.words) and not repeats

    def _judge(self, candidates: Sequence[Changes]) -> list[Verdict | None]:
        verdicts = self.referee(candidates)
        self._verdicts.update({c: v for c, v in zip(candidates, verdicts, strict=True) if v})
        return verdicts

    def _promise(self, changes: Changes) -> float:
        """How natural and how typical of the target the written words are, less a cost for each."""

        def worth(change: Change) -> float:
            if not change.new:
                return _DELETION
            _, fit, typicality = self._written[change]
            return _FIT * fit + _TYPICALITY * typicality + _INSERTION * change.insert

        return sum(map(worth, changes)) / max(1, len(changes)) + _CHANGE * len(changes)

    def _margin(self, changes: Changes) -> float:
        return self._verdicts[changes].margin

    def _merit(self, changes: Changes) -> float:
        return self._promise(changes) + self._margin(changes)
