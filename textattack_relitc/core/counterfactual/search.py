"""The default search: rewrite a text, passage by passage, until it has the target label."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Sequence

from scipy.special import expit

from textattack_relitc.core.counterfactual.contest import Rewrite
from textattack_relitc.core.counterfactual.oracle import Edits, Oracle, Outcome, Verdict
from textattack_relitc.core.counterfactual.passages import Passage, edits_of, passages_of
from textattack_relitc.core.counterfactual.pruning import prune
from textattack_relitc.core.counterfactual.revision import Parts, Revision
from textattack_relitc.core.counterfactual.task import Task
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.alignment import words_changed

_SPARE_ROUNDS = 4  # for a short text
_QUERIED = 6  # of a sentence's rewrites, those that are put to the goal within the whole text

Judge = Callable[[Passage, list[str]], list[Verdict | None]]


def search(
    task: Task, parts: Parts, oracle: Oracle, earlier: Sequence[Outcome] = ()
) -> Outcome | None:
    """The best counterfactual found that leaves alone some place of each `earlier` one."""
    draft = _Draft(task, parts, oracle, earlier)
    with contextlib.suppress(BudgetSpent):
        for passage in draft.speaking:
            draft.turn(passage)
        draft.ask()
        for passage in itertools.islice(itertools.cycle(draft.by_relevance), draft.steps):
            if draft.verdict.reached:
                break
            draft.step(passage)
    return draft.outcome() if draft.verdict.reached else None


class _Draft:
    """The text as rewritten so far."""

    def __init__(
        self, task: Task, parts: Parts, oracle: Oracle, earlier: Sequence[Outcome]
    ) -> None:
        self.task, self.parts, self.oracle, self.settings = task, parts, oracle, parts.settings
        self.passages = passages_of(task.document, parts.settings)
        self.taken = [task.sites(outcome.edits) for outcome in earlier]
        self.rewrites: dict[Passage, Rewrite] = {}
        self.verdict = Verdict(False, -math.inf)
        self.is_cut = len(self.passages) > 1 and not task.is_pair
        weights = {
            passage: max(task.attributions[word] for word in own)
            for passage in self.passages
            if (own := task.editable.intersection(passage.words))
        }
        self.by_relevance = sorted(weights, key=lambda passage: -weights[passage])
        self.steps = min(self.settings.max_steps, 3 * len(weights)) if len(weights) > 1 else 1

    @functools.cached_property
    def speaking(self) -> list[Passage]:
        """The passages that a reader would hold against the new label, the clearest first."""
        if not (self.is_cut and self.parts.readers):
            return []
        read = self.passages[: self.passages.index(max(self.by_relevance, key=_start)) + 1]
        odds = dict(zip(read, self.task.source_odds(read), strict=True))
        clear = [passage for passage in read if odds[passage] >= self.settings.source_log_odds]
        return sorted(clear, key=lambda passage: -odds[passage])

    def turn(self, passage: Passage) -> None:
        """Give a passage the target label on its own, or else leave it out."""
        revision = self._revision(passage, self._alone)
        options = [revision.run(passage.text, rounds=1, spare=1)]
        others = [self.rewrites.get(other) for other in self.passages if other != passage]
        can_go = passage.is_whole and any(not other or other.text for other in others)
        if can_go and self._allowed(passage, [""])[0]:
            size, share = revision.size_of(""), self.settings.deletion_score
            score = math.log(share or 1e-300) - revision.token_penalty * size
            options.append(
                Rewrite("", Verdict(True, 0.0), size, score, share, len(self.parts.readers))
            )
        if best := max(filter(None, options), key=lambda option: option.score, default=None):
            self.rewrites[passage] = best

    def ask(self) -> None:
        self.verdict = self.oracle([self._edits()])[0] or self.verdict

    def step(self, passage: Passage) -> None:
        """Rewrite a passage so that the whole text reaches the goal, or comes nearer to it."""
        now = self.rewrites[passage].text if passage in self.rewrites else passage.text
        if not now:
            return
        revision = self._revision(passage, self._in_text)
        rounds, spare = (1, 0) if self.is_cut else (self.settings.rounds, _SPARE_ROUNDS)
        if best := revision.run(now, rounds, spare) or revision.best_step(self.verdict.margin):
            self.rewrites[passage], self.verdict = best, best.verdict

    def outcome(self) -> Outcome:
        edits, document = self._edits(), self.task.document
        if not self.parts.readers:  # with readers, an edit can be for their sake alone
            edits = prune(edits, self.oracle)
        share = words_changed(document, edits) / len(document.words)
        return Outcome(edits, min(1.0, share), self._convincing())

    def _convincing(self) -> float | None:
        readers = [reader for reader in self.parts.readers if reader.estimates_convincing]
        unread = any(r.readers < len(self.parts.readers) for r in self.rewrites.values())
        if not readers or unread or not self.task.english and any(r.english_only for r in readers):
            return None
        left = [passage for passage in self.speaking if passage not in self.rewrites]
        shares = [rewrite.convincing for rewrite in self.rewrites.values()]
        shares += [float(expit(-odds / 4)) for odds in self.task.source_odds(left)]
        # A reader of a long text forgives a slip or two.
        return math.prod(shares) ** (1 / math.sqrt(len(shares)))

    def _revision(self, passage: Passage, judge: Judge) -> Revision:
        return Revision(
            self.parts,
            self.task.request(passage, passage.text),
            functools.partial(self.task.request, passage),
            functools.partial(judge, passage),
            len(self.task.document.words),
        )

    def _edits(self, changed: dict[Passage, str] | None = None) -> Edits:
        texts = {passage: rewrite.text for passage, rewrite in self.rewrites.items()}
        return edits_of(self.passages, texts | (changed or {}))

    def _candidates(self, passage: Passage, texts: Sequence[str]) -> dict[str, Edits]:
        """Of these rewrites, those that the task allows, as edits to the whole text."""
        candidates = {text: self._edits({passage: text}) for text in texts}
        return {
            text: edits
            for text, edits in candidates.items()
            if self.task.may_make(edits)
            and not any(sites <= self.task.sites(edits) for sites in self.taken)
        }

    def _allowed(self, passage: Passage, texts: Sequence[str]) -> list[bool]:
        candidates = self._candidates(passage, texts)
        said = dict(zip(candidates, self.oracle.allows(list(candidates.values())), strict=True))
        return [said.get(text, False) for text in texts]

    def _alone(self, passage: Passage, texts: list[str]) -> list[Verdict | None]:
        """The classifier on the passage alone, which costs no more in a long text."""
        allowed = list(itertools.compress(texts, self._allowed(passage, texts)))
        margins = dict(
            zip(allowed, self.task.alone.log_odds(allowed, self.task.target), strict=True)
        )
        return [Verdict(margins[t] > 0, margins[t]) if t in margins else None for t in texts]

    def _in_text(self, passage: Passage, texts: list[str]) -> list[Verdict | None]:
        chosen = texts
        if self.is_cut:
            alone = dict(zip(texts, self._alone(passage, texts), strict=True))
            margins = {text: verdict.margin for text, verdict in alone.items() if verdict}
            chosen = sorted(margins, key=lambda text: -margins[text])[:_QUERIED]
        candidates = self._candidates(passage, chosen)
        verdicts = dict(zip(candidates, self.oracle(list(candidates.values())), strict=True))
        return [verdicts.get(text) for text in texts]


def _start(passage: Passage) -> int:
    return passage.start
