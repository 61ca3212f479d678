"""The default search: grow an edit from one word upwards until the label flips, then prune it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scipy.special import logit

from textattack_relitc.core.changes import Change, Changes, ordered
from textattack_relitc.core.counterfactual.appraisal import Appraisal
from textattack_relitc.core.counterfactual.masking import Site, count_for
from textattack_relitc.core.counterfactual.proposals import Plan, Proposal, propose
from textattack_relitc.core.counterfactual.pruning import prune
from textattack_relitc.core.counterfactual.referee import BudgetSpent, Found, Referee, Verdict
from textattack_relitc.core.counterfactual.steering import Steering
from textattack_relitc.core.text import Document

_WORDS_A_BATCH = 80  # a batch of queries holds about this many words, and two texts or more
_SURE = 5.5  # log-odds of a flip at which no more candidates of its size are queried
_GAPS = 2  # of the most relevant words, how many are offered a word in front
# A bare flip usually reads as the text did, so the search can go on to a surer one.
CONFIDENCES = (0.999, 0.998, 0.99, 0.9)
# In a text of fewer words, one that is out of place spoils the whole, so the editor reads it back.
LONGER_TEXT = 15
_FINALISTS = 4  # the flips of each size that it reads
_SMOOTH = 1.1  # the awkwardness up to which a sure flip ends the search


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
    _verdicts: dict[Changes, Verdict] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._appraisal = Appraisal(self.document)
        self._short = len(self.document.words) < LONGER_TEXT
        self._spent = False  # the query budget

    def run(self, attempts: Sequence[Steering], wanted: int) -> list[Found]:
        """Up to `wanted` counterfactuals, none of which edits all the places that another does."""
        for effort, steering in enumerate(attempts, start=1):
            while len(self.found) < wanted and not self._spent and self._search(steering, effort):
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
            if flips and (count > self._allowance or self._will_do(flips[0])):
                break
            plans = self._plans(nearest, count, effort)
            tried = self._try(propose(steering, self.document, plans, self.order), effort)
            flips += self._finalists([c for c in tried if self._verdicts[c].reached], steering)
            flips.sort(key=self._standing, reverse=True)
            if self._spent:
                break
            if self._short and flips:
                nearest = flips[0]
            else:
                natural = self._short and effort == 1  # a last resort minds only the classifier
                nearest = max(
                    tried, key=self._merit_a_word if natural else self._margin, default=nearest
                )
        if flips:
            changes = self._pruned(flips[0])
            fraction = len(changes) / len(self.document.words)
            self.found.append(Found(changes, fraction, self._rung(flips[0])))
        return bool(flips)

    def _finalists(self, flips: list[Changes], steering: Steering) -> list[Changes]:
        if not self._short:
            return flips
        best = list(map(self._pruned, sorted(flips, key=self._merit, reverse=True)[:_FINALISTS]))
        self._appraisal.read(steering, best)
        return best

    def _standing(self, flip: Changes) -> tuple[float, ...]:
        if self._short:
            return (self._margin(flip) + self._appraisal.quality(flip),)
        return self._rung(flip), self._merit(flip)

    def _will_do(self, flip: Changes) -> bool:
        if self._short:
            return self._margin(flip) >= _SURE and self._appraisal.awkwardness(flip) <= _SMOOTH
        return self._rung(flip) == CONFIDENCES[0]

    @property
    def _allowance(self) -> int:
        """How many words may change for the sake of a better flip."""
        return 2 + len(self.document.words) // 8 if self.seek_confidence else 0

    def _rung(self, changes: Changes) -> float:
        """The highest of `CONFIDENCES` that a flip reaches within the allowance, or 0."""
        if len(changes) > self._allowance:
            return 0.0
        return next((p for p in CONFIDENCES if self._margin(changes) >= logit(p)), 0.0)

    def _pruned(self, changes: Changes) -> Changes:
        return prune(changes, self._judge, logit(self._rung(changes)))

    def _plans(self, kept: Changes, count: int, effort: int) -> list[Plan]:
        """Ways to change about `count` words: add to those `kept`, or start afresh."""
        used = {change.word for change in kept}
        spent = {
            site.word
            for found in self.found
            if len(found.changes) == 1
            for site in _sites(found.changes)
            if not site.insert
        }
        unspent = [word for word in self.ranked if word not in spent]
        fresh = [word for word in unspent if word not in used]
        width, plans = 3 * effort, []
        if count > 1:
            plans.append(Plan((), tuple(map(Site, unspent[:count])), width))
        if count - len(kept) > 1 and count > 4:
            return [*plans, Plan(kept, tuple(map(Site, fresh[: count - len(kept)])), width)]
        first = fresh[: 1 + 2 * effort]
        for place, word in enumerate(first):
            plans.append(Plan(kept, (Site(word),), width))
            if (
                self._short and place == 0 and word - 1 in fresh[len(first) :]
            ):  # as in "highly recommend"
                plans.append(Plan(kept, (Site(word - 1),), 2))
            if self.any_length:
                plans.append(Plan(ordered([*kept, Change(word, "")]), (), 1))
                if place < effort * _GAPS:
                    plans.append(Plan(kept, (Site(word, insert=True),), 2))
                if place < effort and count > 1 and word - 1 in fresh:
                    plans.append(Plan(ordered([*kept, Change(word - 1, "")]), (Site(word),), 2))
        return plans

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
                self._spent = True
                break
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

    def _margin(self, changes: Changes) -> float:
        return self._verdicts[changes].margin

    def _merit(self, changes: Changes) -> float:
        return self._appraisal.promise(changes) + self._margin(changes)

    def _merit_a_word(self, changes: Changes) -> float:
        return self._appraisal.worth(changes) + self._margin(changes)
