"""Training texts that teach a classifier that a term decides nothing."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textattack_relitc.core.results.findings import Finding, Study
from textattack_relitc.core.results.records import Text, text_fields
from textattack_relitc.core.shortcuts.corpus import Corpus, inserted, term_of
from textattack_relitc.core.shortcuts.experiment import document_of, text_of

_UNKNOWN = "(other)"  # what the files of 0.2.0 have for a class that its model had not yet shown
_MOST_TERMS = 4  # in one row


class Counterexample(NamedTuple):
    text: Text
    label: str
    term: str
    is_edited: bool


def counterexamples(
    findings: Sequence[Finding], study: Study, originals: bool, count: int | None
) -> Iterator[Counterexample]:
    for bias in (each for each in findings if each.kind == "bias"):
        for pair in (pair for pair in bias.pairs if pair["label"] != _UNKNOWN):
            yield Counterexample(pair["text"], pair["label"], bias.term, False)
            yield Counterexample(pair["edited"], pair["label"], bias.term, True)
    terms = [each.term for each in findings if each.kind != "bias"]
    yield from _with_terms(terms, study, originals, count or len(study.texts))


def _with_terms(
    terms: list[str], study: Study, originals: bool, count: int
) -> Iterator[Counterexample]:
    """Each term in `count` studied texts of all classes alike, so that it speaks for none.

    In the other classes alone it would become a shortcut for those. Many terms share rows, lest
    copies of the studied texts swamp a training set, but never always with the same partners.
    """
    corpus, chance = Corpus([document_of(text) for text, _ in study.texts]), random.Random(0)
    known = [row for row, (_, label) in enumerate(study.texts) if label != _UNKNOWN]
    if len({study.texts[row][1] for row in known}) < 2:
        return
    chance.shuffle(known)
    due = defaultdict(list)
    for term in terms:
        own = corpus.occurrences(term_of(term))
        for row in itertools.islice(itertools.cycle(r for r in known if r not in own), count):
            due[row].append(term)
    together = min(_MOST_TERMS, max(1, len(terms) // _MOST_TERMS))
    for row, waiting in due.items():
        text, label = study.texts[row]
        if originals:
            yield Counterexample(text, label, ", ".join(dict.fromkeys(waiting)), False)
        chance.shuffle(waiting)
        for at in range(0, len(waiting), together):
            edited, some = corpus.documents[row], waiting[at : at + together]
            for term in some:
                edited = inserted(edited, term, "training", at)
            fields = list(map(str, text_fields(text)))
            yield Counterexample(text_of(edited, fields), label, ", ".join(some), True)
