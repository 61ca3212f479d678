"""Whether a word can stand for another in one sentence.

Three models are asked. A sentence encoder says how alike the two words are, a masked language
model how well the new one fits the place, and an NLI model whether the phrase with either word
entails the phrase with the other.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.models.nli import NLI_MODEL, NliModel
from textattack_relitc.core.scoring.content import embed
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.sentences import as_written

ENTAILMENT_MODEL = NLI_MODEL

# A logistic regression for whether people accept a substitute, fitted to SWORDS' development set.
_INTERCEPT, _LIKENESS, _FIT, _ENTAILMENT = -2.8, 5.1, 0.18, 0.23
WORST_FIT = -16.0  # the log-probability of a word that is rarer, or has several tokens
_LEAST_ENTAILMENT, _MOST_ENTAILMENT = 3.0, 6.0  # in log-odds
_MARGIN = 0.25  # below the best substitute, since a search will pick the worst one on offer
_PHRASE_WORDS = 4  # on each side
_MOST_CHECKED = 4  # substitutes of one word that are put to the NLI model


class SenseCheck(torch.nn.Module):
    def __init__(self, encoder: Any, entailment_model: str) -> None:
        super().__init__()
        self.encoder = encoder
        self.nli = NliModel(entailment_model, approximate=False).to(encoder.device)
        self.name, self._column = self.nli.name, self.nli.column("entailment")
        self._vectors: BatchCache[str, Any] = BatchCache(20_000)

    def likeness(self, lemma: str, others: Sequence[str]) -> list[float]:
        own, *vectors = self._vectors.lookup(
            [lemma, *others], lambda new: embed(self.encoder, new, approximate=True)
        )
        return [float(own @ vector) for vector in vectors]

    def accepted(
        self,
        document: Document,
        word: int,
        evidence: Mapping[str, tuple[float, float]],
        least_odds: float,
    ) -> list[str]:
        """The substitutes that pass, the best first. `evidence` has each one's likeness and fit."""
        odds = {
            new: _INTERCEPT + _LIKENESS * likeness + _FIT * max(fit, WORST_FIT)
            for new, (likeness, fit) in evidence.items()
        }
        entailment = dict.fromkeys(sorted(odds, key=lambda new: -odds[new]), _MOST_ENTAILMENT)

        def total(new: str) -> float:
            return odds[new] + _ENTAILMENT * entailment[new]

        def passes(new: str) -> bool:
            return entailment[new] > _LEAST_ENTAILMENT and total(new) > least_odds

        left = list(filter(passes, entailment))[:_MOST_CHECKED]
        original = _phrase(document, word, document.word(word))
        for direction in (1, -1):  # the second is asked only of those that pass the first
            pairs = [(original, _phrase(document, word, new))[::direction] for new in left]
            with torch.no_grad(), fast_linear(self.encoder.device, approximate=True):
                entailed = log_odds(self.nli.logits(pairs), self._column).tolist()
            for new, value in zip(left, entailed, strict=True):
                entailment[new] = min(entailment[new], value)
            left = list(filter(passes, left))
        left.sort(key=lambda new: -total(new))
        return [new for new in left if total(new) >= total(left[0]) - _MARGIN]


def _phrase(document: Document, word: int, new: str) -> str:
    """The few words around a place, in its own field, with `new` in it."""
    start, end = document.words[word]
    near = document.words[max(0, word - _PHRASE_WORDS) : word + _PHRASE_WORDS + 1]
    near = [span for span in near if document.field_at(span[0]) == document.field_at(start)]
    return as_written(document.text[near[0][0] : start] + new + document.text[end : near[-1][1]])
