"""Explainers that need only predictions: they ask about the text with words left out."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import captum.attr
import numpy as np
import torch
from captum._utils.models.linear_model import SkLearnRidge
from captum.attr._core.lime import get_exp_kernel_similarity_function

from textattack_relitc.core.attribution.base import Explainer, Scores
from textattack_relitc.core.attribution.passages import MOST_WORDS_WHOLE, PASSAGE_WORDS, passages
from textattack_relitc.core.attribution.tipping import tipping_cost, tipping_scores
from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.seeds import generators
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import check_count
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.text.changes import Change, changed
from textattack_relitc.core.text.document import Document, ModelInput

Forward = Callable[[torch.Tensor], torch.Tensor]
_A_PASS = 32
_REMEMBERED = 1024
_KERNEL_WIDTH = 0.25  # in cosine distance, as Ribeiro et al. (2016) have it for texts
_SCREENING_LIME = 50  # samples


class QueryExplainer(Explainer):
    @abstractmethod
    def solve(self, forward: Forward, present: torch.Tensor) -> torch.Tensor:
        """Attributions shaped like `present`: (1, words), with 1 for a word that is kept."""

    def attribute(
        self, classifier: Classifier, documents: Sequence[Document], labels: Sequence[int]
    ) -> list[Scores]:
        return [self._one(classifier, d, label) for d, label in zip(documents, labels, strict=True)]

    def _one(self, classifier: Classifier, document: Document, label: int) -> Scores:
        # A network's length limit bounds the words that are left out in turn.
        if classifier.network is not None or len(document.words) <= MOST_WORDS_WHOLE:
            return self._scores(classifier, document, classifier.words_read(document), label)
        warn_once(
            f"A text of more than {MOST_WORDS_WHOLE} words is explained in passages of up to "
            f"{PASSAGE_WORDS}, each sent to the model without the rest."
        )
        scores = np.zeros(len(document.words))
        for passage, places in passages(document):
            own = self._scores(classifier, passage, list(places), label)
            for word, place in places.items():
                scores[place.start : place.stop] = own[word]
        return scores

    def _scores(
        self, classifier: Classifier, document: Document, words: list[int], label: int
    ) -> Scores:
        known: BatchCache[ModelInput, torch.Tensor] = BatchCache(_REMEMBERED)  # samples repeat

        def forward(present: torch.Tensor) -> torch.Tensor:
            gone = [
                [Change(word, "") for word, kept in zip(words, row, strict=True) if not kept]
                for row in present.tolist()
            ]
            inputs = [changed(document, changes).model_input for changes in gone]
            return torch.stack(known.lookup(inputs, ask))

        def ask(inputs: list[ModelInput]) -> torch.Tensor:
            logits = classifier.logits(inputs)
            classifier.calls["attribution"] += len(inputs)
            return log_odds(logits, label).float()

        scores = np.zeros(len(document.words))
        if words:
            # One word has one exact answer, and the samplers need two features or more.
            solver = self if len(words) > 1 else Occlusion()
            scores[words] = solver.solve(forward, torch.ones(1, len(words))).flatten().numpy()
        return scores


@dataclass(frozen=True)
class Occlusion(QueryExplainer):
    """The fall in log-odds when one word is left out.

    If a model gives only labels and no single word changes its answer, the score goes to the word
    with which the label appears, as the text is read from its start and from its end.
    """

    # In place of gradients, which would explain the model inside a wrapper and not the wrapper.
    _stands_in: bool = dataclasses.field(default=False, init=False, repr=False)

    def _scores(
        self, classifier: Classifier, document: Document, words: list[int], label: int
    ) -> Scores:
        if not classifier.gives_only_labels or len(words) < 2:
            return super()._scores(classifier, document, words, label)
        # Each way may take half of what a cap has left, since the search is still to come.
        allowance, scores = classifier.allowance, np.zeros(len(document.words))
        if allowance.covers(2 * len(words)):
            scores = super()._scores(classifier, document, words, label)
        if not scores.any() and allowance.covers(2 * allowance.repeats * tipping_cost(len(words))):
            return tipping_scores(classifier, document, words, label)
        return scores

    def solve(self, forward: Forward, present: torch.Tensor) -> torch.Tensor:
        return captum.attr.FeatureAblation(forward).attribute(
            present, perturbations_per_eval=_A_PASS
        )


def in_place_of_gradients() -> Occlusion:
    warn_once(
        "The wrapper answers otherwise than the model inside it, so gradients would not explain "
        "it. Words are scored by occlusion."
    )
    explainer = Occlusion()
    object.__setattr__(explainer, "_stands_in", True)
    return explainer


@dataclass(frozen=True)
class Shap(QueryExplainer):
    """Shapley values, estimated from random orders in which the words are put in.

    Args:
        samples: The number of orders. Each costs a query for every word.
    """

    samples: int = 8
    random: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_count("samples", self.samples)

    def solve(self, forward: Forward, present: torch.Tensor) -> torch.Tensor:
        method = captum.attr.ShapleyValueSampling(forward)
        method.permutation_generator = _orders
        return method.attribute(present, n_samples=self.samples, perturbations_per_eval=_A_PASS)


def _orders(words: int, samples: int) -> Iterator[list[int]]:
    for _ in range(samples):
        yield torch.randperm(words, generator=generators().torch).tolist()


@dataclass(frozen=True)
class Lime(QueryExplainer):
    """A ridge regression on random subsets of the words, in which those near the text count most.

    Args:
        samples: The number of subsets. Each costs a query.
    """

    samples: int = 200
    random: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_count("samples", self.samples, least=2)

    def rough(self) -> Explainer:
        return dataclasses.replace(self, samples=min(self.samples, _SCREENING_LIME))

    def solve(self, forward: Forward, present: torch.Tensor) -> torch.Tensor:
        nearness = get_exp_kernel_similarity_function("cosine", _KERNEL_WIDTH)
        method = captum.attr.Lime(forward, SkLearnRidge(alpha=1.0), nearness, _subset)
        return method.attribute(present, n_samples=self.samples, perturbations_per_eval=_A_PASS)


def _subset(present: torch.Tensor, **_: Any) -> torch.Tensor:
    """Of any size but 0 with the same chance. Captum's coin for each word keeps about half."""
    count = present.shape[1]
    return (torch.randperm(count) <= torch.randint(count, ())).long()[None]
