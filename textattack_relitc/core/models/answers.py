"""The classifier's answers for many texts, each of which is sent once."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.special
import torch
from numpy.typing import NDArray

from textattack_relitc.core.backends.compute import modules_of
from textattack_relitc.core.errors import InputError, OutOfRequests, RunError, first_line
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.journal import Journal
from textattack_relitc.core.text.document import Document, ModelInput

Array = NDArray[np.float64]
Progress = Callable[[str, int, int], None]  # a stage's name, and the texts done of its total

_SURE = 13.8  # the log-odds past which a probability may have been rounded to 0 or 1
_LEAST_MARGIN = 1e-4


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def like_lengths(texts: list[Document], size: int) -> list[list[Document]]:
    """Batches that hold little padding."""
    ordered = sorted(texts, key=lambda document: -len(document.text))
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


@contextlib.contextmanager
def asking() -> Iterator[None]:
    try:
        yield
    except (InputError, OutOfRequests):
        raise
    except Exception as error:  # the user's own code
        raise RunError(f"The model raised {type(error).__name__}: {first_line(error)}") from error


def _each_by_itself(logits: Array) -> Array:
    """The log-odds of each label of a multi-label head against its threshold, and of none."""
    odds = logits[:, :-1] - logits[:, -1:]
    return np.column_stack([odds, -odds.max(1, initial=-np.inf)])


class _Asker(NamedTuple):
    """A job for workers: the probabilities and the class of each text of a batch."""

    classifier: Classifier

    def __call__(self, inputs: list[ModelInput]) -> list[tuple[list[float], int]]:
        with asking():
            rows = self.classifier.probabilities(inputs)
        return [(row.tolist(), self.classifier.head.decide(row)) for row in rows]

    def to(self, device: torch.device) -> None:
        for module in modules_of(self.classifier.predict):
            module.to(device)


class Answers:
    """`journal` keeps what the classifier says, and `mapper` spreads the batches over workers.

    `number` tells the classifier from others that share the journal.
    """

    def __init__(
        self,
        classifier: Classifier,
        progress: Progress = no_progress,
        journal: Journal | None = None,
        mapper: Callable[[Any, Iterable[Any]], Iterable[Any]] = map,
        number: int = 0,
    ) -> None:
        self.classifier, self.progress = classifier, progress
        self.journal, self.mapper = journal or Journal(), mapper
        self._asker, self._number = _Asker(classifier), number
        self._known: dict[Document, tuple[Array, int]] = {}
        self._sharpness = 1.0

    def calibrate(self, documents: Sequence[Document]) -> None:
        """Scale an unsure model's logits up, until the label of the average text leads by 1.

        Dividing its logits by 60 changes none of a model's labels, and must hide no shortcut.
        """
        self._ask(documents, "Classifying")
        self._sharpness = 1.0
        second, first = np.sort(self._logits(documents), axis=1)[:, -2:].T
        lead = np.abs(self.log_odds(documents)) if self._is_multi_label else first - second
        self._sharpness = 1 / float(np.clip(lead.mean(), _LEAST_MARGIN, 1))

    @property
    def _is_multi_label(self) -> bool:
        return self.classifier.head.is_multi_label

    def log_odds(self, documents: Sequence[Document], stage: str = "Asking") -> Array:
        """(texts, classes): of each class against the rest, as `calibrate` scales them."""
        logits = self._logits(documents, stage)
        if self._is_multi_label:
            odds = _each_by_itself(logits)
        else:
            rest = [np.delete(logits, label, axis=1) for label in range(logits.shape[1])]
            odds = logits - np.stack([np.logaddexp.reduce(own, axis=1) for own in rest], axis=1)
        return odds if self.classifier.head.gives_logits else odds.clip(-_SURE, _SURE)

    def _logits(self, documents: Sequence[Document], stage: str = "Asking") -> Array:
        logits, head = np.log(self._shares(documents, stage).clip(1e-300)), self.classifier.head
        if head.column is not None:
            logits[:, 1] -= scipy.special.logit(head.threshold)
        return self._sharpness * logits

    @property
    def is_scaled(self) -> bool:
        return self._sharpness > 1

    def labels_given(self) -> set[str]:
        """To all the texts so far."""
        return {self.classifier.labels[label] for _, label in self._known.values()}

    def probabilities(self, documents: Sequence[Document], stage: str = "Asking") -> Array:
        """(texts, classes)"""
        shares = self._shares(documents, stage)
        if not self._is_multi_label:
            return shares
        bar = scipy.special.logit(self.classifier.head.threshold)
        return scipy.special.expit(_each_by_itself(np.log(shares.clip(1e-300))) + bar)

    def _shares(self, documents: Sequence[Document], stage: str) -> Array:
        self._ask(documents, stage)
        rows = [self._known[each][0] for each in documents]
        return np.array(rows).reshape(-1, len(self.classifier.labels))

    def classes(self, documents: Sequence[Document], stage: str = "Asking") -> NDArray[np.int_]:
        self._ask(documents, stage)
        return np.array([self._known[each][1] for each in documents], dtype=int)

    def holds(self, documents: Sequence[Document]) -> NDArray[np.bool_]:
        """(texts, classes): whether the classifier gives the text that label."""
        if self._is_multi_label:
            return self.log_odds(documents) >= 0
        return self.classes(documents)[:, None] == np.arange(len(self.classifier.labels))

    def _ask(self, documents: Sequence[Document], stage: str) -> None:
        new = [each for each in dict.fromkeys(documents) if each not in self._known]
        kind = f"batch {self._number}"
        answers = {each: self.journal.stored.get((kind, *each.fields)) for each in new}
        batches = like_lengths([e for e in new if not answers[e]], self.classifier.batch_size)
        inputs = ([each.model_input for each in batch] for batch in batches)
        done = len(new) - sum(map(len, batches))
        for batch, own in zip(batches, batches and self.mapper(self._asker, inputs), strict=True):
            answers.update(zip(batch, own, strict=True))
            self.journal.keep({(kind, *each.fields): answers[each] for each in batch})
            self.progress(stage, done := done + len(batch), len(new))
        self._known |= {each: (np.array(own[0]), own[1]) for each, own in answers.items() if own}

    def unbatched(self, document: Document) -> tuple[str, float, Array]:
        """An answer that may be quoted: the label, its probability, and those of all classes."""

        def ask() -> list[Any]:
            with asking():
                answer = self.classifier.unbatched(document.model_input)
            label = self.classifier.labels[self.classifier.head.decide(answer.probabilities)]
            own = answer.probabilities.tolist()
            return [answer.unlisted_label or label, answer.probability, own]

        key = (f"text {self._number}", *document.fields)
        label, probability, probabilities = self.journal.recall(key, ask)
        if self._is_multi_label:
            return label, probability, self.probabilities([document])[0]
        return label, probability, np.array(probabilities)
