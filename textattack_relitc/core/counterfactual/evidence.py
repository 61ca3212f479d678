"""Which words and sentences speak for a label when they stand alone."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import torch

from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.counterfactual.interfaces import EditRequest
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds


class WordScores:
    """The classifier's logits for words or sentences that stand alone. They settle no result."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self._memory: BatchCache[str, list[float]] = BatchCache(50_000)

    @property
    def is_free(self) -> bool:
        """Where the texts sent are capped or paid for, they are kept for candidates."""
        return self.classifier.allowance.cap is None and self.classifier.meter is None

    def __call__(self, words: Sequence[str]) -> torch.Tensor:
        # Counted whether remembered or not, so that a record does not depend on earlier rows.
        self.classifier.calls["steering"] += len(set(words))
        logits = self._memory.lookup(words, self._logits)
        return torch.tensor(logits).view(len(words), len(self.classifier.labels))

    def _logits(self, words: list[str]) -> list[list[float]]:
        return self.classifier.logits(words, approximate=True).round(decimals=3).tolist()

    def log_odds(self, words: Sequence[str], label: str) -> list[float]:
        return log_odds(self(words), self.classifier.labels.index(label)).tolist()


def scaled(values: Scores) -> Scores:
    """From 0 to 1. What speaks against the label counts as nothing."""
    positive = np.maximum(values, 0)
    return positive / max(1e-9, positive.max(initial=0))


def blended(request: EditRequest, word_scores: WordScores) -> EditRequest:
    """The request with a relevance that also counts what the classifier says of each word alone.

    Attributions often point at neutral words, whose edits move the classifier and not a reader.
    """
    if request.context is not None or not word_scores.is_free:
        return request
    odds = np.array(word_scores.log_odds([word.lower() for word in request.words], request.source))
    blend = request.relevance + scaled(odds - min(np.median(odds), odds.max() - 1)) ** 2
    return dataclasses.replace(request, relevance=tuple(scaled(blend).tolist()))
