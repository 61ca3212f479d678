"""Objects with scores and a `predict` but no `classes_`, such as SetFit's models."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

import numpy as np
import torch

from textattack_relitc.classifiers.functions import QueryWrapper
from textattack_relitc.classifiers.label_only import labels_in
from textattack_relitc.classifiers.libraries import class_named, is_a
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.naming import spelling


def is_few_shot(model: Any) -> bool:
    return hasattr(model, "model_head") and hasattr(model, "predict")


def stated_names(model: Any) -> list[Any] | None:
    """The names that an object lists for its classes."""
    for attribute in ("classes_", "id2label", "labels", "label_names", "classes"):
        names: Any = getattr(model, attribute, None)
        if isinstance(names, dict) and names and all(str(key).isdigit() for key in names):
            return [names[key] for key in sorted(names, key=int)]
        is_list = isinstance(names, list | tuple | np.ndarray) or is_a(names, "pandas.Index")
        if is_list and len(names):
            return list(names)
    return None


class FewShotWrapper(QueryWrapper):
    """SetFit's `labels` are in the user's order, and its scores in that of its head."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        head, names = model.model_head, stated_names(model)
        if not hasattr(head, "predict_proba"):
            self.method = "predict"
        self.multi_label = getattr(model, "multi_target_strategy", None) is not None
        classes = None if self.multi_label else getattr(head, "classes_", None)
        if classes is not None:
            own = np.asarray(classes).tolist()
            names = [c if isinstance(c, str) or not names else names[int(c)] for c in own]
        self.label_names = self.classes = names
        # These pick the best score, and to ask them would embed every text twice.
        is_logistic = type(head) is class_named("sklearn.linear_model.LogisticRegression")
        picks_best = is_logistic or isinstance(head, torch.nn.Module)
        if names and self.method != "predict" and not (picks_best or self.multi_label):
            self.own_classes = _OwnRule(model, names)


class PredictorWrapper(QueryWrapper):
    """Its `predict` decides the label, if that gives labels whose columns can be told."""

    def learn_names(self, texts: list[Any], scores: torch.Tensor, given: list[str] | None) -> None:
        answers, width = labels_in(self.model.predict(list(texts))), max(2, scores.shape[1])
        if not answers:
            return
        if scores.shape[1] == 1:
            scores = torch.cat([-scores, scores], dim=1)
        seen = {spelling(answer): answer for answer in answers}
        numbers = [False, True] if isinstance(answers[0], bool) else list(range(width))
        for names in (stated_names(self.model), given, numbers, list(seen.values())):
            if names and len(names) == width and seen.keys() <= set(map(spelling, names)):
                if names is not numbers:
                    names = self.label_names = _best_order(names, answers, scores)
                self.own_classes = _OwnRule(self.model, names)
                return


def _best_order(names: Sequence[Any], answers: list[Any], scores: torch.Tensor) -> list[Any]:
    """Of the orders that columns usually have, the one in which the answers score best."""
    rows: dict[str, list[int]] = {}
    for row, answer in enumerate(answers):
        rows.setdefault(spelling(answer), []).append(row)

    def fit(order: list[Any]) -> float:
        columns = list(map(spelling, order))
        return mean(float(scores[own, columns.index(name)].mean()) for name, own in rows.items())

    alphabetical = sorted(names, key=lambda name: (isinstance(name, str), name))
    return max([list(names), alphabetical, alphabetical[::-1]], key=fit)


class _OwnRule:
    def __init__(self, model: Any, names: Sequence[Any]) -> None:
        self.model, self.names = model, list(names)

    def __call__(self, texts: list[Any]) -> list[int]:
        columns = {spelling(name): column for column, name in enumerate(self.names)}
        answers = labels_in(self.model.predict(list(texts))) or [None]
        if unknown := [answer for answer in answers if spelling(answer) not in columns]:
            raise InputError(
                f"The model's `predict` answered {unknown[0]!r}, which is none of "
                f"{', '.join(map(str, self.names))}. Name its classes with `labels`."
            )
        return [columns[spelling(answer)] for answer in answers]
