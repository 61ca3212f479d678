"""What a term does to the user's own texts: the ones that have it, with and without it."""

import dataclasses
from collections.abc import Sequence

from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.shortcuts.corpus import Corpus, Term
from textattack_relitc.core.shortcuts.experiment import Laboratory, Pair

# The effect that a strength of 1 has between two classes. Among many, most texts are too far from
# a term's class to show one.
_EFFECT_OF_STRENGTH = 0.25


def harm_of(
    finding: Finding,
    terms: Sequence[Term],
    corpus: Corpus,
    truths: Sequence[str],
    laboratory: Laboratory,
) -> Finding:
    """The finding with its harm. Only one that stands out is worth taking out of every text."""
    removals = corpus.removals(*terms)
    finding = dataclasses.replace(finding, occurrences=len(removals))
    rows = [row for row, text in removals.items() if text.words]
    if not rows or not (finding.stands_out or finding.undecided):
        return finding
    rows = rows[: laboratory.most_removals]
    pairs = [Pair(removals[row], corpus.documents[row], truths[row]) for row in rows]
    answers, label = laboratory.answers, laboratory.answers.classifier.labels.index(finding.label)
    laboratory.ask(pairs, "Taking terms out")
    without = answers.holds([pair.text for pair in pairs])[:, label]
    having = answers.holds([pair.edited for pair in pairs])[:, label]
    owed = having & ~without
    is_wrong = [pair.label != finding.label for pair in pairs]
    removal = laboratory.effect(pairs, label) | {"changed": int(owed.sum())}
    removal["corrected"] = int((owed & is_wrong).sum())
    # Where the model is sure of a text anyway, only the insertions show what the term can do.
    inserted = max(finding._size, min(1.0, _EFFECT_OF_STRENGTH * finding.strength))
    pull = (max(0.0, laboratory.firm_rise(pairs, label)) + inserted) / 2
    return dataclasses.replace(finding, removal=removal, harm=weighed(finding, pull))


def weighed(finding: Finding, pull: float) -> float:
    """The predictions that a term is expected to sway, less the share that a reader explains."""
    unexplained = max(0.0, finding.excess / finding.strength) if finding.strength > 0 else 0.0
    return round(finding.occurrences * pull * unexplained * finding.weight, 3)
