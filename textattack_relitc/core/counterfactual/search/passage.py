"""The search within one passage: propose, ask the classifier, read, choose, restore."""

import contextlib
import dataclasses
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from scipy.special import expit

from textattack_relitc.core.counterfactual.interfaces import EditRequest, Proposer
from textattack_relitc.core.counterfactual.oracle import Verdict
from textattack_relitc.core.counterfactual.proposers.offers import stages_of
from textattack_relitc.core.counterfactual.search.reading import Panel, Rewrite
from textattack_relitc.core.counterfactual.search.settings import SearchSettings
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.alignment import diff
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.rewriting import repaired, tokens_changed

_MOST_EFFORT = 4
_READ_TOGETHER = 2
_SURE = math.log(0.8)  # about the most that the critic's reading leaves of a score
# For a paid model: the offers of a stage that are read, those that it is asked about, and the most
# that it is asked about one passage.
_READ_FIRST, _PAID_A_STAGE, _MOST_PAID = 16, 6, 60
_UNASKED = Verdict(False, -math.inf)


@dataclass(frozen=True)
class Parts:
    proposers: Sequence[Proposer]
    fallback: Sequence[Proposer]  # for a passage on which none of their offers flips
    panel: Panel | None  # with none, the search looks for the smallest flip
    settings: SearchSettings
    floor: float = 0.0  # a rewrite with a lower estimate is no result
    is_frugal: bool = False  # the readers go first, since each query is paid for


def _score(rewrite: Rewrite) -> float:
    return rewrite.score


class Revision:
    """`judge` gives verdicts on rewrites of `request.text`, and `request_for` builds on one."""

    def __init__(
        self,
        parts: Parts,
        request: EditRequest,
        request_for: Callable[[str], EditRequest],
        judge: Callable[[list[str]], list[Verdict | None]],
        words: int,
    ) -> None:
        self.parts, self.settings, self.request = parts, parts.settings, request
        self.request_for, self.judge = request_for, judge
        self.token_penalty = self.settings.size_penalty / math.sqrt(words)
        self.rewrites: dict[str, Rewrite | None] = {request.text: None}
        self.rejected: defaultdict[int, list[str]] = defaultdict(list)
        self.asked: set[tuple[int, str, int]] = set()
        self.best: Rewrite | None = None
        self.paid = 0

    def run(self, start: str, falls_back: bool) -> Rewrite | None:
        """The best flip."""
        with contextlib.suppress(BudgetSpent):
            for effort in range(1, self.settings.rounds + 1):
                if not self._will_do(self.settings.good_enough):
                    self._round(self.parts.proposers, start, effort)
            if not self.best or self.best.estimate < self.settings.hole_below:
                self._build_on_furthest(self.parts.proposers)
            for effort in range(1, _MOST_EFFORT + 1):
                if falls_back and not self.best:
                    self._round(self.parts.fallback, start, effort)
                if falls_back and not self.best:
                    self._build_on_furthest(self.parts.fallback)
        return self.best

    def best_step(self, margin: float) -> Rewrite | None:
        """Of the rewrites that come about as near to the goal from `margin` as any, the best."""
        nearest = self._nearest_miss()
        if nearest is None or nearest.verdict.margin < margin:
            return None
        least = (margin + 3 * nearest.verdict.margin) / 4
        if nearest.verdict.margin > margin:
            self._choose(miss for miss in self._misses() if miss.verdict.margin >= least)
        return self.best or nearest

    def _misses(self) -> list[Rewrite]:
        """The nearest first. Of equals the largest, since mere labels show no progress."""
        misses = (r for r in self.rewrites.values() if r and not r.verdict.reached)
        return sorted(misses, key=lambda r: (-round(r.verdict.margin, 2), -r.size))

    def _nearest_miss(self) -> Rewrite | None:
        for miss in self._misses()[: 2 * self.settings.candidates_read]:
            if self.parts.panel and self.request.keep_meaning:
                self.parts.panel.read(self.request, [miss])
            if not miss.is_read or miss.estimate >= self.parts.floor:
                return miss
        return None

    def _build_on_furthest(self, proposers: Sequence[Proposer]) -> None:
        if furthest := self.best or self._nearest_miss():
            self._round(proposers, furthest.text, 1)

    def _will_do(self, least: float) -> bool:
        if self.best is None or self.parts.panel is None:
            return self.best is not None and self.best.size <= 1
        is_clear = expit(self.best.verdict.margin) >= self.settings.clear_probability
        return (is_clear or self.request.keep_meaning) and self.best.estimate >= least

    def _round(self, proposers: Sequence[Proposer], text: str, effort: int) -> None:
        """Each proposer's next stage in turn, until the best flip will do."""
        request = self.request if text == self.request.text else self.request_for(text)
        request = dataclasses.replace(request, smallest=not self.parts.panel, effort=effort)
        due = [each for each in proposers if (id(each), text, effort) not in self.asked]
        self.asked |= {(id(each), text, effort) for each in due}
        stages = [
            stages_of(each, dataclasses.replace(request, rejected=tuple(self.rejected[id(each)])))
            for each in due
        ]
        for offers in itertools.zip_longest(*stages, fillvalue=[]):
            tried = self._tried(*offers)
            for proposer, own in zip(due, tried, strict=True):
                self.rejected[id(proposer)] += [r.text for r in own if not r.verdict.reached]
            self._choose(r for own in tried for r in own if r.verdict.reached)
            if self._will_do(self.settings.good_enough):
                break
        self._restore()

    def _restore(self) -> None:
        """Put back each edit of the best flip that it is no worse without."""
        original, restored = self.request._document, None
        while self.best is not restored and (restored := self.best):
            edits = diff(original, Document.of(restored.text))
            texts = [original.apply(set(edits) - {edit}).text for edit in edits]
            [tried] = self._tried(texts, prior=restored.prior)
            self._choose(rewrite for rewrite in tried if rewrite.verdict.reached)

    def _choose(self, rewrites: Iterable[Rewrite]) -> None:
        """Reading only lowers a score, so one that already lags behind the best is not read."""
        waiting = sorted(rewrites, key=lambda rewrite: -rewrite.score)
        for at in range(0, self.settings.candidates_read, _READ_TOGETHER):
            due = [r for r in waiting[at : at + _READ_TOGETHER] if self._is_worth_reading(r)]
            if self.parts.panel:
                self.parts.panel.read(self.request, due)
            for rewrite in due:
                if rewrite.estimate >= self.parts.floor and self._could_win(rewrite.score):
                    self.best = rewrite

    def _is_worth_reading(self, rewrite: Rewrite) -> bool:
        """Once the critic is sure of the best, only a rewrite with lower penalties is."""
        is_open = self.parts.panel and self.parts.panel.critic and not rewrite.is_read
        return self._could_win(rewrite.score + (_SURE if is_open else 0.0))

    def _could_win(self, score: float) -> bool:
        return self.best is None or score > self.best.score

    def _tried(self, *offers: list[str], prior: float = 0.0) -> list[list[Rewrite]]:
        """Of each lot of offers, those that are new, allowed and could win, with their verdicts."""
        articles = self.request.english and bool(self.parts.panel)  # one would cost a word
        new: dict[str, tuple[int, float]] = {}
        for lot, own in enumerate(offers):
            for offer in own:
                text = repaired(self.request._document, offer.strip(), articles)
                bias = prior + self.settings.likelihood_weight * getattr(offer, "log_likelihood", 0)
                is_new = text not in self.rewrites and Document.of(text).words
                if is_new and self._could_win(bias - self.token_penalty * self.size_of(text)):
                    new.setdefault(text, (lot, bias))
        rewrites = [
            Rewrite(text, _UNASKED, size, bias - self.token_penalty * size, bias)
            for text, (_, bias) in new.items()
            for size in [self.size_of(text)]
        ]
        tried: list[list[Rewrite]] = [[] for _ in offers]
        for rewrite in self._best_few(rewrites) if self.parts.is_frugal else self._asked(rewrites):
            tried[new[rewrite.text][0]].append(rewrite)
        return tried

    def _asked(self, rewrites: list[Rewrite]) -> list[Rewrite]:
        """Those that are allowed, with their verdicts."""
        needs_clarity = self.parts.panel and not self.request.keep_meaning
        for rewrite, verdict in zip(rewrites, self.judge([r.text for r in rewrites]), strict=True):
            self.rewrites[rewrite.text] = verdict and rewrite
            if verdict:
                short = max(0.0, self.settings.clear_probability - expit(verdict.margin))
                rewrite.verdict = verdict
                rewrite.score -= self.settings.unclear_penalty * short if needs_clarity else 0.0
        return [rewrite for rewrite in rewrites if rewrite.verdict is not _UNASKED]

    def _best_few(self, rewrites: list[Rewrite]) -> list[Rewrite]:
        """As `_asked`, for the best by their readers, until none of the rest could beat a flip."""
        if self.paid >= _MOST_PAID:
            raise BudgetSpent
        waiting, asked = sorted(rewrites, key=_score)[-_READ_FIRST:], list[Rewrite]()
        if self.parts.panel:
            self.parts.panel.read(self.request, waiting)
        waiting.sort(key=_score, reverse=True)
        for at in range(0, _PAID_A_STAGE, _READ_TOGETHER):
            bar = max((r.score for r in asked if r.verdict.reached), default=-math.inf)
            due = [
                r
                for r in waiting[at : at + _READ_TOGETHER]
                if r.score > bar and self._could_win(r.score) and r.estimate >= self.parts.floor
            ]
            asked += self._asked(due)
        self.paid += len(asked)
        return asked

    def size_of(self, text: str) -> int:
        return tokens_changed(self.request.text, text)
