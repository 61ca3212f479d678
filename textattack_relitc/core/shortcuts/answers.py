"""The classifier's answers for many texts, each of which is sent once."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import scipy.special
import torch
from numpy.typing import NDArray

from textattack_relitc.core.errors import InputError, RunError, first_line
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.text.document import Document

Array = NDArray[np.float64]
Progress = Callable[[str, int, int], None]  # a stage's name, and the texts done of its total

_CHUNK = 128  # texts between two reports of progress
_SURE = 13.8  # the log-odds past which a probability may have been rounded to 0 or 1
_LEAST_MARGIN = 1e-4


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def in_chunks(texts: list[Document], stage: str, progress: Progress) -> Iterator[list[Document]]:
    """Texts of like length together, so that a batch holds little padding."""
    ordered = sorted(texts, key=lambda document: -len(document.text))
    for start in range(0, len(ordered), _CHUNK):
        progress(stage, start, len(ordered))
        yield ordered[start : start + _CHUNK]
        progress(stage, min(start + _CHUNK, len(ordered)), len(ordered))


@contextlib.contextmanager
def asking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the user's own code
        raise RunError(f"The model raised {type(error).__name__}: {first_line(error)}") from error


class Answers:
    def __init__(self, classifier: Classifier, progress: Progress = no_progress) -> None:
        self.classifier, self.progress = classifier, progress
        self._known: dict[Document, Array] = {}
        self._sharpness = 1.0

    def calibrate(self, documents: Sequence[Document]) -> None:
        """Scale an unsure model's logits up, until the label of the average text leads by 1.

        Dividing its logits by 60 changes none of a model's labels, and must hide no shortcut.
        """
        self.probabilities(documents, "Classifying")
        self._sharpness = 1.0
        second, first = np.sort(self._logits(documents), axis=1)[:, -2:].T
        self._sharpness = 1 / float(np.clip((first - second).mean(), _LEAST_MARGIN, 1))

    def log_odds(self, documents: Sequence[Document], stage: str = "Asking") -> Array:
        """(texts, classes): of each class against the rest, as `calibrate` scales them."""
        logits = self._logits(documents, stage)
        rest = [np.delete(logits, label, axis=1) for label in range(logits.shape[1])]
        odds = logits - np.stack([np.logaddexp.reduce(own, axis=1) for own in rest], axis=1)
        return odds if self.classifier.head.gives_logits else odds.clip(-_SURE, _SURE)

    def _logits(self, documents: Sequence[Document], stage: str = "Asking") -> Array:
        logits, head = (
            np.log(self.probabilities(documents, stage).clip(1e-300)),
            self.classifier.head,
        )
        if head.column is not None:
            logits[:, 1] -= scipy.special.logit(head.threshold)
        return self._sharpness * logits

    @property
    def is_scaled(self) -> bool:
        return self._sharpness > 1

    def labels_given(self) -> set[str]:
        """To all the texts so far."""
        return {self.classifier.labels[label] for label in set(self.classes(list(self._known)))}

    def probabilities(self, documents: Sequence[Document], stage: str = "Asking") -> Array:
        """(texts, classes)"""
        new = [each for each in dict.fromkeys(documents) if each not in self._known]
        for chunk in in_chunks(new, stage, self.progress):
            with asking():
                rows = self.classifier.probabilities([each.model_input for each in chunk])
            self._known.update(zip(chunk, rows.numpy(), strict=True))
        width = len(self.classifier.labels)
        return np.array([self._known[each] for each in documents]).reshape(-1, width)

    def classes(self, documents: Sequence[Document]) -> NDArray[np.int_]:
        rows = torch.from_numpy(self.probabilities(documents))
        return np.array([self.classifier.head.decide(row) for row in rows], dtype=int)

    def alone(self, document: Document) -> tuple[str, float, Array]:
        """An answer that may be quoted: the label, its probability, and those of all classes."""
        with asking():
            answer = self.classifier.unbatched(document.model_input)
        label = self.classifier.labels[self.classifier.head.decide(answer.probabilities)]
        return answer.unlisted_label or label, answer.probability, answer.probabilities.numpy()
