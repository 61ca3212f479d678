"""Models that give a label for each text, and no scores."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from textattack_relitc.classifiers.base import Wrapper
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.naming import spelling

OTHER = "(other)"


def labels_in(answers: Any) -> list[Any] | None:
    """The answers as Python values, if each is a name, a whole number or a truth value."""
    if not isinstance(answers, list | tuple) and not hasattr(answers, "tolist"):
        return None
    values = answers.tolist() if hasattr(answers, "tolist") else answers
    if not isinstance(values, list | tuple):
        return None
    values = [v.tolist() if isinstance(v, np.generic | torch.Tensor) else v for v in values]
    return values if all(isinstance(value, str | int) for value in values) else None


def usual_labels(rounds: list[list[Any]]) -> list[Any]:
    """Each text's commonest answer, in the plainest of the spellings that the model gave it."""
    plainest: dict[str, Any] = {}
    answers = [answer for answers in rounds for answer in answers]
    for answer, _ in sorted(Counter(answers).most_common(), key=lambda pair: len(str(pair[0]))):
        plainest.setdefault(spelling(answer), answer)
    by_text = zip(*rounds, strict=False)
    return [plainest[Counter(map(spelling, own)).most_common(1)[0][0]] for own in by_text]


class LabelWrapper(Wrapper):
    """Gives the label that `wrapper` answers a probability of 1.

    The classes are the model's `classes_`, or the user's `labels`, or those `seen` in its first
    answers. In the last case there may be more, and one further class stands for them all.
    An answer in another case, in quotation marks or with a full stop is the same label.
    """

    def __init__(self, wrapper: Wrapper, seen: list[Any], labels: Sequence[str] | None) -> None:
        self.wrapper, self.model = wrapper, getattr(wrapper, "model", wrapper)
        self.unlisted_label: str | None = None  # of the last text, if its class is the further one
        self.classes: list[Any]
        self._spellings: dict[str, str] = {}  # of each unlisted label, the first
        stated = getattr(self.model, "classes_", getattr(wrapper, "classes", None))
        self.is_open, given = False, set(map(spelling, labels or ()))
        if stated is not None:
            self.classes = np.asarray(stated).tolist()
        elif labels and set(map(spelling, seen)) <= given:
            self.classes = list(labels)
        elif labels and all(isinstance(each, int) and 0 <= each < len(labels) for each in seen):
            self.classes = list(range(len(labels)))
        elif labels:
            raise InputError(
                _unknown(next(each for each in seen if spelling(each) not in given), labels)
            )
        elif set(seen) == {0, 1} or all(isinstance(each, bool) for each in seen):
            self.classes = [0, 1]
        else:
            self.classes, self.is_open = (
                sorted(set(seen), key=lambda x: (len(str(x)), str(x))),
                True,
            )
        self.is_binary = stated is None and self.classes == [0, 1] and not self.is_open
        names = ["LABEL_0", "LABEL_1"] if self.is_binary else list(map(str, self.classes))
        self.label_names = names + [OTHER] * self.is_open

    def __call__(self, text_input_list: list[Any]) -> Any:
        return self.scores(self.wrapper(text_input_list))

    def scores(self, answers: Any) -> Any:
        answers = answers.tolist() if hasattr(answers, "tolist") else list(answers)
        return np.eye(len(self.label_names))[list(map(self._column, answers))]

    def _column(self, answer: Any) -> int:
        answer = answer.tolist() if hasattr(answer, "tolist") else answer
        self.unlisted_label = None
        for form in (answer, str(answer)):
            if form in self.classes:
                return self.classes.index(form)
        if not isinstance(answer, str | int):
            raise InputError(
                f"The model gave labels at first, and now {answer!r:.40}. Scores must be floats."
            )
        if (key := spelling(answer)) in (keys := list(map(spelling, self.classes))):
            return keys.index(key)
        if not self.is_open:
            raise InputError(_unknown(answer, self.classes))
        self.unlisted_label = self._spellings.setdefault(key, str(answer))
        return len(self.classes)


def _unknown(answer: Any, known: Sequence[Any]) -> str:
    return (
        f"The model answered {answer!r}, which is none of {', '.join(map(str, known))}. "
        "Name all of its classes with `labels`."
    )
