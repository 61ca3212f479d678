"""Which words and sentences speak for a label when they stand alone."""

from collections.abc import Sequence

import numpy as np
import torch

from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.models.memory import Memory
from textattack_relitc.core.models.zero_shot import ZeroShot

_STRONG = 12.0  # zero-shot log-odds of a word that settles the label by itself


class WordScores:
    """The classifier's logits for words or sentences that stand alone. They settle no result."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self._memory: Memory[str, list[float]] = Memory(50_000)

    @property
    def is_free(self) -> bool:
        """Under a cap on the texts sent, they are kept for candidates."""
        return self.classifier.allowance.cap is None

    def __call__(self, words: Sequence[str]) -> torch.Tensor:
        # Counted whether remembered or not, so that a record does not depend on earlier rows.
        self.classifier.calls["steering"] += len(set(words))
        logits = self._memory.recall(words, self._logits)
        return torch.tensor(logits).view(len(words), len(self.classifier.labels))

    def _logits(self, words: list[str]) -> list[list[float]]:
        return self.classifier.logits(words, approximate=True).round(decimals=3).tolist()

    def log_odds(self, words: Sequence[str], label: str) -> list[float]:
        return log_odds(self(words), self.classifier.labels.index(label)).tolist()


def _scaled(values: Sequence[float] | Scores, least: float = 1e-9) -> Scores:
    positive = np.maximum(np.asarray(values, dtype=float), 0)
    return positive / max(least, positive.max(initial=0))


def relevance(
    words: Sequence[str],
    attributions: Scores,
    source: str,
    target: str,
    alone: WordScores | None,
    zero_shot: ZeroShot | None,
) -> tuple[float, ...]:
    """From 0 to 1, how much each word speaks for `source`.

    Attributions alone often point at neutral words, whose edits move the classifier and not a
    reader. So the classifier and the zero-shot model are also asked about each word on its own.
    """
    lowered = [word.lower() for word in words]
    blend = _scaled(attributions)
    if alone is not None and alone.is_free:
        odds = np.array(alone.log_odds(lowered, source))
        blend = blend + _scaled(odds - min(np.median(odds), odds.max() - 1)) ** 2
    if zero_shot is not None:
        blend = blend + 3 * _scaled(zero_shot.log_odds(lowered, source, target), _STRONG)
    return tuple(_scaled(blend).tolist())
