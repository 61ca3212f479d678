"""The default search: rewrite a text, passage by passage, until it has the target label."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Sequence

from scipy.special import expit, logit

from textattack_relitc.core.counterfactual.oracle import Edits, Oracle, Outcome, Verdict
from textattack_relitc.core.counterfactual.search.passage import Parts, Revision
from textattack_relitc.core.counterfactual.search.passages import Passage, edits_of, passages_of
from textattack_relitc.core.counterfactual.search.pruning import prune
from textattack_relitc.core.counterfactual.search.reading import Rewrite
from textattack_relitc.core.counterfactual.search.task import Task
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.models.prompts import CriticPrompt
from textattack_relitc.core.text.alignment import words_changed

_SURE = 1.0  # a classifier's log-odds for a sentence of which a reader is as likely to agree as not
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
    if not draft.verdict.reached:
        return None
    outcome = draft.outcome()
    estimate = outcome.estimates.get("same_meaning" if task.keep_meaning else "convincing", 0)
    return outcome if estimate >= parts.floor else None


class _Draft:
    """The text as rewritten so far."""

    def __init__(
        self, task: Task, parts: Parts, oracle: Oracle, earlier: Sequence[Outcome]
    ) -> None:
        self.task, self.parts, self.oracle, self.settings = task, parts, oracle, parts.settings
        self.passages = passages_of(task.document, parts.settings)
        self.taken = [task.sites(outcome.edits) for outcome in earlier]
        self.rewrites: dict[Passage, Rewrite] = {}
        self.stepped: set[Passage] = set()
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
    def speaking(self) -> dict[Passage, float]:
        """Passages that speak for the old label, the clearest first, with their log-odds."""
        task, panel = self.task, self.parts.panel
        if not (self.is_cut and panel) or task.keep_meaning:
            return {}
        read = self.passages[: self.passages.index(max(self.by_relevance, key=_start)) + 1]
        if panel.critic and panel.by_names:
            prompts = [CriticPrompt(p.text, p.text, (task.source, task.target)) for p in read]
            odds = [logit(review.old_label) for review in panel.critic.reviews(prompts)]
        else:
            odds = [
                own - _SURE
                for own in task.word_scores.log_odds([p.text for p in read], task.source)
            ]
        ranked = sorted(zip(read, odds, strict=True), key=lambda each: -each[1])
        return {passage: own for passage, own in ranked if own >= self.settings.source_log_odds}

    def turn(self, passage: Passage) -> None:
        """Give a passage the target label on its own, or leave it out, unless both are worse."""
        revision = self._revision(passage, self._in_isolation)
        options = [revision.run(passage.text, falls_back=False)]
        others = [self.rewrites.get(other) for other in self.passages if other != passage]
        can_go = passage.is_whole and any(not other or other.text for other in others)
        if can_go and self._allowed(passage, [""])[0]:
            size, share = revision.size_of(""), self.settings.deletion_score
            score = math.log(share or 1e-300) - revision.token_penalty * size
            options.append(Rewrite("", Verdict(True, 0.0), size, score))
        best = max(filter(None, options), key=lambda option: option.score, default=None)
        if best and (not best.text or best.estimate > expit(-self.speaking[passage])):
            self.rewrites[passage] = best

    def ask(self) -> None:
        self.verdict = self.oracle([self._edits()])[0] or self.verdict

    def step(self, passage: Passage) -> None:
        """Rewrite a passage so that the whole text reaches the goal, or comes nearer to it."""
        now = self.rewrites[passage].text if passage in self.rewrites else passage.text
        if not now:
            return
        revision = self._revision(passage, self._in_text)
        # Only once each passage has had its turn is the fallback worth its loading.
        falls_back = len(self.by_relevance) == 1 or passage in self.stepped
        self.stepped.add(passage)
        if best := revision.run(now, falls_back) or revision.best_step(self.verdict.margin):
            self.rewrites[passage], self.verdict = best, best.verdict

    def outcome(self) -> Outcome:
        edits, document = self._edits(), self.task.document
        if not self.parts.panel or self.task.keep_meaning:  # else an edit can be for readers alone
            edits = prune(edits, self.oracle)
        share = words_changed(document, edits) / len(document.words)
        return Outcome(edits, min(1.0, share), self._estimates())

    def _estimates(self) -> dict[str, float | bool]:
        if not (panel := self.parts.panel):
            return {}
        written = {passage: own for passage, own in self.rewrites.items() if own.text}
        for passage, rewrite in written.items():
            panel.read(self.task.request(passage, passage.text), [rewrite])
        left = [odds for passage, odds in self.speaking.items() if passage not in self.rewrites]
        return panel.estimates(
            list(written.values()), left, self.task.keep_meaning, self.settings.hole_below
        )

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

    def _in_isolation(self, passage: Passage, texts: list[str]) -> list[Verdict | None]:
        """The classifier on the passage alone, which costs no more in a long text."""
        allowed = list(itertools.compress(texts, self._allowed(passage, texts)))
        margins = dict(
            zip(allowed, self.task.word_scores.log_odds(allowed, self.task.target), strict=True)
        )
        return [Verdict(margins[t] > 0, margins[t]) if t in margins else None for t in texts]

    def _in_text(self, passage: Passage, texts: list[str]) -> list[Verdict | None]:
        chosen = texts
        if self.is_cut:
            isolated = dict(zip(texts, self._in_isolation(passage, texts), strict=True))
            margins = {text: verdict.margin for text, verdict in isolated.items() if verdict}
            chosen = sorted(margins, key=lambda text: -margins[text])[:_QUERIED]
        candidates = self._candidates(passage, chosen)
        verdicts = dict(zip(candidates, self.oracle(list(candidates.values())), strict=True))
        return [verdicts.get(text) for text in texts]


def _start(passage: Passage) -> int:
    return passage.start
