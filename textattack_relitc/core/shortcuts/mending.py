"""Training texts that teach a classifier that a term decides nothing."""

import itertools
from collections.abc import Iterator

from textattack_relitc.core.results.findings import Finding, Study
from textattack_relitc.core.results.records import Text, text_fields
from textattack_relitc.core.shortcuts.corpus import Corpus, inserted, term_of
from textattack_relitc.core.shortcuts.experiment import document_of, text_of

_UNKNOWN = "(other)"  # what the files of 0.2.0 have for a class that its model had not yet shown


def counterexamples(
    finding: Finding, study: Study, originals: bool, count: int | None
) -> Iterator[tuple[Text, str, bool]]:
    """Each text, its label, and whether it has the term.

    The few pairs of an experiment cannot outweigh a training set. So a shortcut goes into the
    studied texts of the other classes in turn, at new places, until there are `count` of them.
    """
    if finding.kind == "bias":
        for pair in (pair for pair in finding.pairs if pair["label"] != _UNKNOWN):
            yield pair["text"], pair["label"], False
            yield pair["edited"], pair["label"], True
        return
    corpus = Corpus([document_of(text) for text, _ in study.texts])
    own = corpus.occurrences(term_of(finding.term))
    rows = [
        row
        for row, (_, label) in enumerate(study.texts)
        if row not in own and label not in (finding.label, _UNKNOWN)
    ]
    for made, row in zip(range(count or len(study.texts)), itertools.cycle(rows), strict=False):
        text, label = study.texts[row]
        if originals and made < len(rows):
            yield text, label, False
        edited = inserted(corpus.documents[row], finding.term, "training", made)
        yield text_of(edited, list(map(str, text_fields(text)))), label, True
