"""Sorting a user's example texts by the class that the classifier gives them."""

import random
from collections.abc import Iterable

from textattack_relitc.core.counterfactual.proposers.borrowing import lendable
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.classifier import Classifier

MAX_EXAMPLES = 5_000  # sentences; each is one text sent to the classifier


def labelled_examples(texts: Iterable[str], classifier: Classifier) -> dict[str, list[str]]:
    """For each label, the sentences of `texts` that have it and may be borrowed from."""
    given = [] if isinstance(texts, str) or not isinstance(texts, Iterable) else list(texts)
    if isinstance(texts, str) or not all(isinstance(text, str) for text in given):
        raise InputError("examples must be a file of texts, or a list of strings.")
    sentences = lendable(given)
    if given and not sentences:
        raise InputError("Every example holds a number, an address, a link or a name.")
    if len(sentences) > MAX_EXAMPLES:
        log.info("Borrowing from %d of the %d example sentences.", MAX_EXAMPLES, len(sentences))
        sentences = random.Random(0).sample(sentences, MAX_EXAMPLES)
    sentences.sort(key=len)
    examples: dict[str, list[str]] = {}
    for sentence, label in zip(sentences, classifier.decide(sentences), strict=True):
        examples.setdefault(classifier.labels[label], []).append(sentence)
    return examples
