"""Our wrappers as TextAttack's."""

from typing import Any

from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper

from textattack_relitc.classifiers.base import Wrapper
from textattack_relitc.classifiers.networks import TightBatchWrapper

ModelWrapper.register(Wrapper)


class _WithGradients(HuggingFaceModelWrapper):
    """It has `get_grad`, which TextAttack's own searches and transformations may ask for."""

    def __init__(self, own: TightBatchWrapper) -> None:
        self.own, self.model, self.tokenizer = own, own.model, own.tokenizer
        self.pipeline, self.max_length = own.pipeline, own.max_tokens

    def __call__(self, text_input_list: list[Any]) -> Any:
        return self.own(text_input_list)


def for_textattack(wrapper: Any) -> Any:
    return _WithGradients(wrapper) if isinstance(wrapper, TightBatchWrapper) else wrapper
