"""scikit-learn classifiers, whose `predict` decides the label whatever their scores say."""

import itertools
from typing import Any

import numpy as np

from textattack_relitc.classifiers.functions import QueryWrapper
from textattack_relitc.classifiers.libraries import is_a
from textattack_relitc.core.errors import InputError


def is_estimator(model: Any) -> bool:
    """Whether the model is a fitted classifier in scikit-learn's manner. Refuses a regressor."""
    if is_a(model, "sklearn.base.BaseEstimator"):
        _refuse_regressor(model)
    return hasattr(model, "classes_") and hasattr(model, "predict")


def _refuse_regressor(model: Any) -> None:
    from sklearn.base import is_regressor

    if is_regressor(model):
        raise InputError(
            f"{type(_last_step(model)).__name__} is a regression model, and has no label to flip. "
            "Wrap it in a function that turns its value into classes."
        )


def _last_step(model: Any) -> Any:
    if is_a(model, "sklearn.pipeline.Pipeline"):
        return _last_step(model[-1])
    for name in ("best_estimator_", "final_estimator_", "estimator_"):
        if hasattr(model, name):
            return _last_step(getattr(model, name))
    return model


class EstimatorWrapper(QueryWrapper):
    """An estimator that takes texts, or the features that `vectorizer` makes of them."""

    def __init__(self, model: Any, vectorizer: Any = None) -> None:
        super().__init__(model)
        self.vectorizer, self.classes = vectorizer, list(model.classes_)
        if any(np.ndim(each) for each in self.classes):
            raise InputError(
                f"{type(_last_step(model)).__name__} has several outputs. Wrap it in a function "
                "that returns the scores of one."
            )
        self.multi_label = bool(getattr(_last_step(model), "multilabel_", False))
        shape = getattr(_last_step(model), "decision_function_shape", None)
        by_margin = self.method == "decision_function"
        self.pairwise = by_margin and shape == "ovo" and len(self.classes) > 2

    def __call__(self, text_input_list: list[Any]) -> Any:
        scores = getattr(self.model, self.method)(self._features(text_input_list))
        return self._by_class(scores) if self.pairwise else scores

    def own_classes(self, texts: list[Any]) -> list[int]:
        return [self.classes.index(label) for label in self.model.predict(self._features(texts))]

    def _features(self, texts: list[Any]) -> Any:
        if self.vectorizer is None:
            return list(texts)
        import pandas as pd

        features = self.vectorizer.transform(texts).toarray()  # dense, as TextAttack passes them
        names = getattr(self.model, "feature_names_in_", None)
        return features if names is None else pd.DataFrame(features, columns=names)

    def _by_class(self, margins: Any) -> Any:
        """Each class's mean margin over the others, from a column for each pair of classes."""
        unit = np.eye(len(self.classes))
        signs = np.array([first - second for first, second in itertools.combinations(unit, 2)])
        return margins @ signs / (len(self.classes) - 1)
