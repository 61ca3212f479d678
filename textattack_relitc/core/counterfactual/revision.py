"""The search within one passage: propose, ask the classifier, read, choose, restore."""

import contextlib
import dataclasses
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scipy.special import expit

from textattack_relitc.core.counterfactual.contest import Contest, Rewrite
from textattack_relitc.core.counterfactual.interfaces import EditRequest, Proposer, Reader
from textattack_relitc.core.counterfactual.offers import Offers, stages_of
from textattack_relitc.core.counterfactual.oracle import Verdict
from textattack_relitc.core.counterfactual.settings import SearchSettings
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.alignment import diff
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.rewriting import repaired, tokens_changed

# The effort of each round. 0 stands for a round at effort 1 on the best rewrite so far.
_EFFORTS = (1, 2, 0, 3, 0, 4)


@dataclass(frozen=True)
class Parts:
    """With no readers, the search looks for the smallest flip."""

    proposers: Sequence[Proposer]
    readers: Sequence[Reader]
    settings: SearchSettings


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
        self.contest = Contest(parts.readers, request, parts.settings.candidates_read)

    @property
    def best(self) -> Rewrite | None:
        return self.contest.best

    def run(self, start: str, rounds: int, spare: int) -> Rewrite | None:
        """The best flip. The first `spare` round is for a hole, and the others for no flip."""
        with contextlib.suppress(BudgetSpent):
            for done in range(rounds + spare):
                least = self.settings.good_enough if done < rounds else self.settings.hole_below
                if self.best and (done > rounds or self._will_do(self.best, least)):
                    break
                effort = _EFFORTS[done % len(_EFFORTS)]
                furthest = None if effort else self.best or self.nearest_miss()
                self._round(furthest.text if furthest else start, effort or 1)
                self._restore()
        flips = [r for r in self.rewrites.values() if r and r.verdict.reached]
        return self.best or max(flips, key=lambda flip: flip.score, default=None)

    def nearest_miss(self) -> Rewrite | None:
        """Of equals the largest, since a classifier that gives only labels shows no progress."""
        misses = filter(None, self.rewrites.values())
        return max(misses, key=lambda r: (round(r.verdict.margin, 2), r.size), default=None)

    def best_step(self, margin: float) -> Rewrite | None:
        """Of the rewrites that come about as near to the goal from `margin` as any, the best."""
        nearest = self.nearest_miss()
        if nearest is None or nearest.verdict.margin < margin:
            return None
        least = (margin + 3 * nearest.verdict.margin) / 4
        near = [r for r in self.rewrites.values() if r and r.verdict.margin >= least]
        if nearest.verdict.margin > margin:
            self.contest.enter(near)
        return self.best or nearest

    def _will_do(self, flip: Rewrite, least: float) -> bool:
        if not self.parts.readers:
            return flip.size <= 1
        is_clear = expit(flip.verdict.margin) >= self.settings.clear_probability
        return is_clear and flip.convincing >= least

    def _round(self, text: str, effort: int) -> None:
        """Each proposer's next stage in turn, until the best flip will do."""
        request = self.request if text == self.request.text else self.request_for(text)
        request = dataclasses.replace(request, smallest=not self.parts.readers, effort=effort)
        stages = [
            stages_of(proposer, dataclasses.replace(request, rejected=tuple(self.rejected[number])))
            for number, proposer in enumerate(self.parts.proposers)
        ]
        for offers in itertools.zip_longest(*stages, fillvalue={}):
            tried = self._tried(*offers)
            for number, own in enumerate(tried):
                self.rejected[number] += [each.text for each in own if not each.verdict.reached]
            self.contest.enter([each for own in tried for each in own if each.verdict.reached])
            if self.best and self._will_do(self.best, self.settings.good_enough):
                return

    def _restore(self) -> None:
        """Put back each edit of the best flip that it is no worse without."""
        original, restored = self.request._document, None
        while self.best is not restored and (restored := self.best):
            edits = diff(original, Document.of(restored.text))
            undone = [original.apply(e for e in edits if e != edit).text for edit in edits]
            [tried] = self._tried(dict.fromkeys(undone, 0.0))
            self.contest.enter([rewrite for rewrite in tried if rewrite.verdict.reached])

    def _tried(self, *offers: Offers) -> list[list[Rewrite]]:
        """Of each lot of offers, those that are new, allowed and could win, with their verdicts."""
        articles = self.request.english and bool(self.parts.readers)  # one would cost a word
        new: dict[str, tuple[int, float]] = {}
        for lot, own in enumerate(offers):
            for offer, doubt in own.items():
                text = repaired(self.request._document, offer.strip(), articles)
                is_new = text not in self.rewrites and Document.of(text).words
                score = -self.token_penalty * self.size_of(text)
                if is_new and self.contest.could_win(score, doubt):
                    new.setdefault(text, (lot, doubt))
        tried: list[list[Rewrite]] = [[] for _ in offers]
        for (text, (lot, doubt)), verdict in zip(new.items(), self.judge(list(new)), strict=True):
            self.rewrites[text] = rewrite = verdict and self._rewrite(text, verdict, doubt)
            tried[lot] += [rewrite] if rewrite else []
        return tried

    def _rewrite(self, text: str, verdict: Verdict, doubt: float) -> Rewrite:
        size = self.size_of(text)
        short = max(0.0, self.settings.clear_probability - expit(verdict.margin))
        unclear = self.settings.unclear_penalty * short if self.parts.readers else 0.0
        return Rewrite(text, verdict, size, -self.token_penalty * size - unclear, doubt=doubt)

    def size_of(self, text: str) -> int:
        return tokens_changed(self.request.text, text)
