"""Whether a model classifies at all. One that does not has no shortcut, and has fixed none."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import scipy.stats

from textattack_relitc.core.models.answers import Answers, asking
from textattack_relitc.core.models.meter import repeating
from textattack_relitc.core.text.document import Document

_MOST_WORDS = 200
_LEAST_TEXTS = 12
_REPEATED, _MOST_CHANGES = 32, 2  # a text at the boundary may tip with its place in a batch
_EXTREMES = (
    "This is good , great and wonderful , and I love it . Thank you !",
    "This is bad , awful and terrible , and I hate it . You idiot !",
)


def recalls(labels: Sequence[str], given: Sequence[str | None]) -> dict[str, float]:
    """For each of `labels`, the share of its texts to which the model gave it."""
    counts = Counter(labels)
    right = Counter(label for label, own in zip(labels, given, strict=True) if label == own)
    return {label: round(right[label] / counts[label], 4) for label in sorted(counts)}


def why_dead(answers: Answers, documents: Sequence[Document], given: set[str]) -> str | None:
    """`given` are the model's labels so far. As `documents` may be of one class, their words are
    also sent one at a time before the model is said to have a single answer.
    """
    if len(given) != 1:
        return None
    words = Counter(text.word(at) for text in documents for at in range(len(text.words)))
    probes = [*_EXTREMES, *(word for word, _ in words.most_common(_MOST_WORDS))]
    fields = len(documents[0].fields)
    pairs = zip(probes, itertools.cycle(documents))
    texts = [Document((*text.fields[: fields - 1], probe)) for probe, text in pairs]
    if len(set(answers.classes([documents[0], *texts]))) > 1:
        return None
    return (
        f"The model gives every text the label {min(given)}, as a dead model would. If it is "
        "sound, give texts of all the classes."
    )


def why_unsteady(answers: Answers, documents: Sequence[Document]) -> str | None:
    texts = documents[:_REPEATED]
    with asking(), repeating():
        again = answers.classifier.decide([text.model_input for text in texts])
    if (changes := int((answers.classes(texts) != again).sum())) > _MOST_CHANGES:
        return f"Asked twice, the model gave different answers for {changes} of {len(texts)} texts."
    return None


def why_guessing(shares: Mapping[str, float]) -> str | None:
    """`shares` are the model's recalls of gold labels."""
    if len(shares) > 1 and np.mean(list(shares.values())) < 1 / len(shares) + 0.05:
        return "The model agrees with the gold labels no more than chance would."
    return None


def why_worse(
    labels: Sequence[str], given: Sequence[str | None], earlier: Mapping[str, float]
) -> str | None:
    """Whether the model has lost half of one class, or half of the earlier one's lead on chance."""
    now, counts = recalls(labels, given), Counter(labels)
    for label, share in now.items():
        right = round(share * counts[label])
        if scipy.stats.binom.cdf(right, counts[label], earlier.get(label, 0) / 2) < 0.05:
            return f"The model gives only {right} of {counts[label]} {label} texts that label."
    if len(now) < 2 or len(labels) < _LEAST_TEXTS:
        return None
    was, kept = np.mean([earlier.get(label, 0) for label in now]), np.mean(list(now.values()))
    if kept < min(was, (was + 1 / len(now)) / 2):
        return (
            f"The model gives {kept:.0%} of the stored texts their label, as a mean over the "
            "classes, which is nearer to chance than to the earlier model."
        )
    return None
