"""Functions, and any other object that can only be queried."""

from typing import Any

from textattack_relitc.classifiers.base import Wrapper
from textattack_relitc.core.errors import InputError


class QueryWrapper(Wrapper):
    """A function or an object that takes a list of texts, and gives scores or a label for each."""

    def __init__(self, model: Any) -> None:
        known = ("predict_proba", "decision_function", "__call__", "predict")
        methods = [method for method in known if hasattr(model, method)]
        if not methods:
            raise InputError(
                f"A {type(model).__name__} cannot be used as a model. Give a hub name, a folder, "
                "a transformers or scikit-learn pipeline, a function or a TextAttack ModelWrapper."
            )
        self.model, self.method = model, methods[0]

    def __call__(self, text_input_list: list[Any]) -> Any:
        return getattr(self.model, self.method)(list(text_input_list))
