"""The search within one passage: propose, ask the classifier, read, choose, restore."""

import contextlib
import dataclasses
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scipy.special import expit

from textattack_relitc.core.counterfactual.interfaces import (
    Candidate,
    EditRequest,
    Proposer,
    Reader,
)
from textattack_relitc.core.counterfactual.oracle import Verdict
from textattack_relitc.core.counterfactual.settings import SearchSettings
from textattack_relitc.core.errors import BudgetSpent, InputError
from textattack_relitc.core.text.alignment import diff
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.rewriting import repaired, tokens_changed

_SPARE_ROUNDS = 4
_READ_TOGETHER = 4
_LEAD = 0.12  # over the best score, without which a flip is not worth the next reader's time
# The effort of each round. 0 stands for a round at effort 1 on the best rewrite so far.
_EFFORTS = (1, 2, 0, 3, 0, 4)


@dataclass(frozen=True)
class Parts:
    """With no readers, the search looks for the smallest flip."""

    proposers: Sequence[Proposer]
    readers: Sequence[Reader]
    settings: SearchSettings


@dataclass
class Rewrite:
    text: str
    verdict: Verdict
    size: float  # tokens changed
    score: float  # falls with each reader that sees it
    convincing: float = 1.0
    readers: int = 0  # that have seen it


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
        self.best: Rewrite | None = None

    def run(self, start: str, rounds: int, persist: bool) -> Rewrite | None:
        """The best flip. With `persist`, further rounds follow for as long as there is none."""
        with contextlib.suppress(BudgetSpent):
            for done in range(rounds + _SPARE_ROUNDS * persist):
                if self.best and self._will_do(self.best, done - rounds):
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
            self._read(near[: self.settings.candidates_read])
        return self.best or nearest

    def _will_do(self, flip: Rewrite, spare_rounds_done: int) -> bool:
        if spare_rounds_done > 0:
            return True
        if not self.parts.readers:
            return flip.size <= 1
        least = self.settings.good_enough if spare_rounds_done else self.settings.hole_below
        is_clear = expit(flip.verdict.margin) >= self.settings.clear_probability
        return is_clear and flip.convincing >= least

    def _round(self, text: str, effort: int) -> None:
        request = self.request if text == self.request.text else self.request_for(text)
        for number, proposer in enumerate(self.parts.proposers):
            rejected = self.rejected[number]
            asked = dataclasses.replace(
                request, smallest=not self.parts.readers, effort=effort, rejected=tuple(rejected)
            )
            tried = self._tried(_offers(proposer, asked))
            rejected += [rewrite.text for rewrite in tried if not rewrite.verdict.reached]
            flips = [rewrite for rewrite in tried if rewrite.verdict.reached]
            self._read(flips if asked.smallest else flips[: self.settings.candidates_read])
            if asked.smallest and self.best and self.best.size <= 1:
                return

    def _restore(self) -> None:
        """Put back each edit of the best flip that it is no worse without."""
        original, restored = self.request._document, None
        while self.best is not restored and (restored := self.best):
            edits = diff(original, Document.of(restored.text))
            undone = [original.apply(e for e in edits if e != edit).text for edit in edits]
            self._read([rewrite for rewrite in self._tried(undone) if rewrite.verdict.reached])

    def _tried(self, texts: list[str]) -> list[Rewrite]:
        """Those that are new and allowed, with their verdicts."""
        articles = self.request.english and bool(self.parts.readers)  # one would cost a word
        texts = [repaired(self.request._document, text, articles) for text in texts]
        new = [t for t in dict.fromkeys(texts) if t not in self.rewrites and Document.of(t).words]
        for text, verdict in zip(new, self.judge(new), strict=True):
            self.rewrites[text] = self._rewrite(text, verdict) if verdict else None
        return [rewrite for text in new if (rewrite := self.rewrites[text])]

    def _rewrite(self, text: str, verdict: Verdict) -> Rewrite:
        size = self.size_of(text)
        short = max(0.0, self.settings.clear_probability - expit(verdict.margin))
        unclear = self.settings.unclear_penalty * short if self.parts.readers else 0.0
        return Rewrite(text, verdict, size, -self.token_penalty * size - unclear)

    def size_of(self, text: str) -> int:
        return tokens_changed(self.request.text, text)

    def _read(self, flips: list[Rewrite]) -> None:
        """Scores only fall, so a flip that is already behind the best is read no further."""
        waiting = sorted(flips, key=lambda flip: -flip.score)
        for start in range(0, len(waiting), _READ_TOGETHER):
            batch = waiting[start : start + _READ_TOGETHER]
            for number, reader in enumerate(self.parts.readers):
                least = self.best.score + _LEAD if self.best else -math.inf
                batch = [flip for flip in batch if flip.score >= least]
                due = [flip for flip in batch if flip.readers == number]
                for flip, share in zip(due, _scores(reader, self.request, due), strict=True):
                    flip.score += math.log(share) if share else -math.inf
                    flip.convincing *= share if reader.estimates_convincing else 1
                    flip.readers += 1
            self.best = max(filter(None, [self.best, *batch]), key=lambda flip: flip.score)


def _offers(proposer: Proposer, request: EditRequest) -> list[str]:
    offered = proposer.propose(request)
    texts = [] if offered is None or isinstance(offered, str) else list(offered)
    if offered is None or isinstance(offered, str) or not all(isinstance(t, str) for t in texts):
        raise InputError(f"{type(proposer).__name__}.propose must return or yield strings.")
    return [text.strip() for text in texts]


def _scores(reader: Reader, request: EditRequest, flips: list[Rewrite]) -> list[float]:
    candidates = [Candidate(flip.text, flip.verdict.margin) for flip in flips]
    scores = list(map(float, reader.read(request, candidates))) if flips else []
    if len(scores) != len(flips) or not all(0 <= score <= 1 for score in scores):
        raise InputError(
            f"{type(reader).__name__}.read must return a number from 0 to 1 for each candidate."
        )
    return scores
