"""Whatever a user calls a model, as a TextAttack `ModelWrapper`."""

from pathlib import Path
from typing import Any

import torch
import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper

from textattack_relitc.core.backends.compute import evaluating
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.backends.narrowing import first_token_only
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import load_pretrained, max_tokens, takes_batches
from textattack_relitc.host.devices import current_device


class TightBatchWrapper(HuggingFaceModelWrapper):
    """TextAttack's wrapper, but padding to the longest text of a batch and not to 512 tokens."""

    def __call__(self, text_input_list: list[Any]) -> torch.Tensor:
        if len(text_input_list) > 1 and not takes_batches(self.model, self.tokenizer):
            return torch.cat([self([text]) for text in text_input_list])
        inputs = self.tokenizer(
            list(text_input_list),
            padding=len(text_input_list) > 1,
            padding_side="right",
            truncation=True,
            max_length=max_tokens(self.model, self.tokenizer),
            return_tensors="pt",
        )
        model = self.model
        with torch.no_grad(), evaluating(model), fast_linear(model.device), first_token_only(model):
            return model(**inputs.to(model.device)).logits.float()


class QueryWrapper(ModelWrapper):
    """A scikit-learn pipeline, or a function from a list of texts to a row of scores for each."""

    def __init__(self, model: Any) -> None:
        methods = [
            m for m in ("predict_proba", "decision_function", "__call__") if hasattr(model, m)
        ]
        if not methods:
            raise InputError(
                f"A {type(model).__name__} cannot be used as a model. Give a hub name, a folder, "
                "a transformers or scikit-learn pipeline, a function or a TextAttack ModelWrapper."
            )
        self.model, self.method = model, methods[0]

    def __call__(self, text_input_list: list[Any]) -> Any:
        return getattr(self.model, self.method)(list(text_input_list))


def as_wrapper(model: Any) -> ModelWrapper:
    if isinstance(model, str | Path):
        network, tokenizer = load_pretrained(model, "text classifier")
        return TightBatchWrapper(network.to(current_device()), tokenizer)
    if isinstance(model, transformers.Pipeline) or type(model) is HuggingFaceModelWrapper:
        if model.model.can_generate() or type(model.model).__name__.endswith("ForMaskedLM"):
            raise InputError(f"{type(model.model).__name__} is not a text classifier.")
        return TightBatchWrapper(model.model, model.tokenizer)
    if isinstance(model, transformers.PreTrainedModel):
        raise InputError("A transformers model needs its tokenizer: pass a pipeline, or its name.")
    return model if isinstance(model, ModelWrapper) else QueryWrapper(model)
