"""The interface that every attribution method fills."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.text.document import Document, Span

Scores = NDArray[np.float64]


class Explainer(ABC):
    """Gives each word of a text a score for how much it speaks for a label.

    Subclass it and write `attribute`. Set `random` if two calls can differ, so that an audit
    measures that noise, and `needs_gradients` if it differentiates the classifier.
    """

    needs_gradients: ClassVar[bool] = False
    random: ClassVar[bool] = False

    @abstractmethod
    def attribute(
        self, classifier: Classifier, documents: Sequence[Document], labels: Sequence[int]
    ) -> list[Scores]:
        """Explain a batch of texts.

        Args:
            classifier: The model. `classifier.logits(texts)` queries it.
            documents: The texts. Each has its `text`, and the spans of its `words`.
            labels: For each text, the index of the class to explain.

        Returns:
            For each document, an array with one score for each of its words.
        """

    def rough(self) -> "Explainer":
        """A cheaper version that is good enough to screen candidates."""
        return self


@dataclass(frozen=True, repr=False)
class FunctionExplainer(Explainer):
    """The user's own `function(text, spans, label)`, which returns a score for each span."""

    function: Callable[[str, list[Span], int], Any]
    # Nothing says that the function is deterministic, so its noise is measured.
    random: ClassVar[bool] = True

    def attribute(
        self, classifier: Classifier, documents: Sequence[Document], labels: Sequence[int]
    ) -> list[Scores]:
        return [self._checked(d, label) for d, label in zip(documents, labels, strict=True)]

    def _checked(self, document: Document, label: int) -> Scores:
        scores = np.asarray(self.function(document.text, list(document.words), label), dtype=float)
        if scores.shape != (len(document.words),) or not np.isfinite(scores).all():
            raise InputError(
                f"The explainer must return {len(document.words)} finite scores, one for each "
                f"word; it returned an array shaped {scores.shape}."
            )
        return scores

    def __repr__(self) -> str:
        return f"function:{getattr(self.function, '__qualname__', type(self.function).__name__)}"
