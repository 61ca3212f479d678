"""Sorting a search's candidates with the classifier in lower precision."""

import itertools
from collections.abc import Sequence

import torch

from textattack_relitc.core.counterfactual.oracle import Edits, Oracle, Verdict
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.text.document import Document, ModelInput

_ROUNDING = 1.5  # in logits, what lower precision may add to a class or take from it


class ScreeningOracle:
    """An `Oracle` that puts only the candidates near the boundary to the `exact` one.

    Its verdicts guide a search. The result still has to be confirmed.
    """

    def __init__(
        self, exact: Oracle, classifier: Classifier, document: Document, target: int
    ) -> None:
        self.exact, self.classifier = exact, classifier
        self.document, self.target = document, target
        self.verdicts: dict[Edits, Verdict | None] = {(): exact([()])[0]}  # known already

    def __call__(self, candidates: Sequence[Edits]) -> list[Verdict | None]:
        new = [edits for edits in dict.fromkeys(candidates) if edits not in self.verdicts]
        allowed = list(itertools.compress(new, self.allows(new)))
        texts = [self.document.apply(edits).model_input for edits in allowed]
        clear = dict(zip(allowed, screen(self.classifier, texts, self.target), strict=True))
        near = [edits for edits, verdict in clear.items() if verdict is None]
        self.verdicts |= dict.fromkeys(new) | clear | dict(zip(near, self.exact(near), strict=True))
        return [self.verdicts[edits] for edits in candidates]

    def allows(self, candidates: Sequence[Edits]) -> list[bool]:
        return self.exact.allows(candidates)

    @property
    def nearest(self) -> Edits | None:
        """The candidate that came nearest to the goal."""
        margins = {edits: own.margin for edits, own in self.verdicts.items() if edits and own}
        return max(margins, key=margins.__getitem__, default=None)


def screen(classifier: Classifier, texts: list[ModelInput], label: int) -> list[Verdict | None]:
    """Whether each text has the label, or None where rounding could decide it."""
    classifier.calls["steering"] += len(texts)
    logits = classifier.logits(texts, approximate=True).round(decimals=3)
    slack = _ROUNDING * (torch.arange(logits.shape[1]) == label)
    found = []
    for row, margin in zip(logits, log_odds(logits, label).tolist(), strict=True):
        low, high = (classifier.head.decide((row + by).softmax(0)) for by in (-slack, slack))
        is_clear = (low == label) == (high == label)
        found.append(Verdict(low == label, margin) if is_clear else None)
    return found
