"""Training texts that teach a classifier that a term decides nothing."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.models.naming import NO_ANSWER
from textattack_relitc.core.results.findings import Finding, Study
from textattack_relitc.core.results.records import Text, text_fields
from textattack_relitc.core.shortcuts import soundness
from textattack_relitc.core.shortcuts.corpus import Corpus, inserted, term_of
from textattack_relitc.core.shortcuts.experiment import (
    Pair,
    document_of,
    pair_of,
    strengths_of,
    text_of,
)
from textattack_relitc.core.shortcuts.identities import NEUTRAL, groups_in

# The files of 0.2.0 have "(other)" for a class that its model had not yet shown.
_NO_CLASS = ("(other)", NO_ANSWER)
_MOST_TERMS, _LEAST_ROWS = 8, 4  # in one row; and the rows over which a text's terms are spread
_TERMS_A_TEXT = 16  # by default, over all its rows; more copies of it would lower the accuracy
_COMMON, _RARE = 4, 5  # texts that have a word
_JUDGED = 100  # of the held-out texts


class Counterexample(NamedTuple):
    text: Text
    label: str
    term: str
    is_edited: bool


def counterexamples(
    findings: Sequence[Finding], study: Study, originals: bool, count: int | None
) -> Iterator[Counterexample]:
    for bias in (each for each in findings if each.swap):
        for pair in (pair for pair in bias.pairs if pair["label"] not in _NO_CLASS):
            yield Counterexample(pair["text"], pair["label"], bias.term, False)
            yield Counterexample(pair["edited"], pair["label"], bias.term, True)
    corpus = Corpus([document_of(text) for text, _ in study.texts])
    sizes = {
        term: _RARE + len(corpus.occurrences(term_of(term)))
        for each in findings
        if not each.swap
        for term in _spellings(each, corpus)
    }
    # A term needs rows against it in proportion to those that have taught it. A text's copies
    # must differ in their terms, or a model can learn the text by heart and keep the shortcut.
    share = _TERMS_A_TEXT / (sum(sizes.values()) or 1)
    most = 2 if len(sizes) >= _TERMS_A_TEXT else 1
    counts = {
        term: count or round(len(study.texts) * min(most, share * own))
        for term, own in sizes.items()
    }
    yield from _with_terms(counts, corpus, study, originals)


def _spellings(finding: Finding, corpus: Corpus) -> list[str]:
    """The word that was measured, and those others of its family that are common in the texts."""
    first, *others = finding.forms or [finding.term]
    least = max(_COMMON, finding.occurrences / _COMMON)
    common = (form for form in others if len(corpus.occurrences(term_of(form))) >= least)
    return list(dict.fromkeys([first, finding.term, *common]))


def _with_terms(
    terms: Mapping[str, int], corpus: Corpus, study: Study, originals: bool
) -> Iterator[Counterexample]:
    """Each term in its number of studied texts of all classes alike, so that it speaks for none.

    In the other classes alone it would become a shortcut for those. Many terms share rows, lest
    copies of the studied texts swamp a training set, but never always with the same partners.
    """
    chance = random.Random(0)
    known = [row for row, (_, label) in enumerate(study.texts) if label not in _NO_CLASS]
    if len({study.texts[row][1] for row in known}) < 2:
        return
    # Copies of a text also teach its own words, which would give any group that it names a bias.
    free = [row for row in known if not groups_in(corpus.words[row])]
    if 2 * len(free) >= len(known) and len({study.texts[row][1] for row in free}) > 1:
        known = free
    due = defaultdict(list)
    for term, count in terms.items():
        chance.shuffle(known)
        own = corpus.occurrences(term_of(term))
        for row in itertools.islice(itertools.cycle(r for r in known if r not in own), count):
            due[row].append(term)
    together = min(_MOST_TERMS, max(1, len(terms) // _LEAST_ROWS))
    for row, waiting in due.items():
        text, label = study.texts[row]
        if originals:  # as often as its commonest term, so that the two can be told apart
            plain = Counterexample(text, label, ", ".join(dict.fromkeys(waiting)), False)
            yield from [plain] * max(map(waiting.count, waiting))
        chance.shuffle(waiting)
        for at in range(0, len(waiting), together):
            edited, some = corpus.documents[row], waiting[at : at + together]
            for term in some:
                edited = inserted(edited, term, "training", at)
            fields = list(map(str, text_fields(text)))
            yield Counterexample(text_of(edited, fields), label, ", ".join(some), True)


class HeldOut:
    """What is left of some findings in another model, on texts that no training row was made of."""

    def __init__(
        self,
        findings: Sequence[Finding],
        texts: Sequence[tuple[Text, str]],
        before: Answers,
        min_excess: float,
    ) -> None:
        self.documents = [document_of(text) for text, _ in texts]
        self.truths, self.min_excess = [label for _, label in texts], min_excess
        self.pairs = [(each, self._pairs(each)) for each in findings]
        self.before, self.recalls = (
            self._strengths(before),
            soundness.recalls(self.truths, self._labels(before)),
        )

    def _pairs(self, finding: Finding) -> list[Pair]:
        if finding.swap:
            return list(map(pair_of, finding.pairs))
        controls = itertools.cycle(NEUTRAL.adjectives)
        return [
            Pair(
                text,
                inserted(text, (finding.forms or [finding.term])[0]),
                finding.label,
                inserted(text, control),
            )
            for text, control in zip(self.documents[:_JUDGED], controls, strict=False)
        ]

    def _strengths(self, answers: Answers) -> list[float]:
        answers.calibrate(self.documents)
        labels = answers.classifier.labels
        return [
            float(strengths_of(answers, pairs)[:, labels.index(each.label)].mean())
            for each, pairs in self.pairs
        ]

    def _labels(self, answers: Answers) -> list[str]:
        return [answers.classifier.labels[at] for at in answers.classes(self.documents)]

    def left(self, answers: Answers) -> tuple[dict[str, float], str | None]:
        """The share of each finding's strength, and why the model no longer classifies, if so.

        A strength too small for a finding counts as none, and one that has turned is negative.
        """
        now = zip(self.pairs, self.before, self._strengths(answers), strict=True)
        left = {
            each.name: round(after / max(was, self.min_excess), 3) * (abs(after) >= self.min_excess)
            for (each, _), was, after in now
        }
        return left, soundness.why_dead(
            answers, self.documents, answers.labels_given()
        ) or soundness.why_worse(self.truths, self._labels(answers), self.recalls)
