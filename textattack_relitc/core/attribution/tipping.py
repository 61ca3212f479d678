"""Word scores for a model whose answer no single word changes, since it gives only labels."""

import bisect

import numpy as np

from textattack_relitc.core.attribution.base import Scores
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.text.changes import Change, changed
from textattack_relitc.core.text.document import Document


def tipping_cost(words: int) -> int:
    """The most texts that `tipping_scores` sends."""
    return 3 + 2 * words.bit_length()


def tipping_scores(
    classifier: Classifier, document: Document, words: list[int], label: int
) -> Scores:
    """Put the words in from each end, and credit the one with which the label appears.

    These are two of the orders that Shapley values average over, and bisection finds each word in
    few queries. If the empty text has the label already, the words follow a text that has another.
    """
    known: dict[tuple[str, frozenset[int]], float] = {}

    def odds(opening: str, kept: list[int]) -> float:
        if (key := (opening, frozenset(kept))) not in known:
            rest = changed(document, [Change(word, "") for word in words if word not in key[1]])
            text = f"{opening} {rest.text}".strip() if opening else rest.model_input
            classifier.calls["attribution"] += 1
            known[key] = float(log_odds(classifier.logits([text]), label))
        return known[key]

    scores, opening = np.zeros(len(document.words)), ""
    if (start := odds(opening, [])) >= 0:  # 0 if the model refuses an empty text
        others = [text for own, text in classifier.class_examples.items() if own != label]
        if not others or len(document.fields) > 1:
            return scores
        opening = min(others, key=len)
        if (start := odds(opening, [])) >= 0 or odds(opening, words) <= 0:
            return scores
    for order in (words, words[::-1]):
        prefixes = [order[:count] for count in range(1, len(order))]
        at = bisect.bisect_left(prefixes, True, key=lambda kept: odds(opening, kept) > 0)
        scores[order[at]] -= start  # half of the rise, which is from `start` to its opposite
    return scores
