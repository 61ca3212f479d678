"""TextAttack `ModelWrapper`s for a transformers model and for a plain function."""

from typing import Any

import torch
from textattack.models.wrappers import HuggingFaceModelWrapper, ModelWrapper

from textattack_relitc.core.backends.compute import evaluating
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.backends.passes import ClassifierPass
from textattack_relitc.core.backends.runners import ApproximateBackend
from textattack_relitc.core.backends.token_selection import first_token_only
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.adapters import without_adapter
from textattack_relitc.core.models.pretrained import input_device, max_tokens, pads_safely

_OTHER_TASKS = (
    "ForMaskedLM",
    "ForTokenClassification",
    "ForQuestionAnswering",
    "ForMultipleChoice",
)


class TightBatchWrapper(HuggingFaceModelWrapper):
    """TextAttack's wrapper, but padding to the longest text of a batch and not to 512 tokens.

    A model whose answers change with padding gets each text alone.
    """

    def __init__(self, model: Any, tokenizer: Any, most_tokens: int | None = None) -> None:
        network = without_adapter(model)
        kind = type(network).__name__
        if not hasattr(network, "config") or network.can_generate() or kind.endswith(_OTHER_TASKS):
            raise InputError(f"{kind} is not a text classifier.")
        super().__init__(network, tokenizer)  # which would refuse a PEFT model
        self.model, longest = model, max_tokens(model, tokenizer)
        self.max_tokens = min(longest, most_tokens or longest)
        self.takes_batches = pads_safely(model, tokenizer)
        run = ClassifierPass(model, tokenizer, is_ours=False)
        self._approximate = ApproximateBackend(run)

    def __call__(self, text_input_list: list[Any]) -> torch.Tensor:
        if len(text_input_list) > 1 and not self.takes_batches:
            return torch.cat([self([text]) for text in text_input_list])
        with torch.no_grad(), fast_linear(input_device(self.model)), first_token_only(self.model):
            return self.plainly(text_input_list)

    def plainly(self, texts: list[Any]) -> torch.Tensor:
        """The model's own forward pass."""
        inputs = self._inputs(texts)
        with torch.no_grad(), evaluating(self.model):
            return self.model(**inputs.to(input_device(self.model))).logits.float()

    def approximately(self, texts: list[Any]) -> torch.Tensor:
        """In lower precision, where the model allows it."""
        return self._approximate(dict(self._inputs(texts))) if self._is_usual else self(texts)

    @property
    def _is_usual(self) -> bool:
        """Whether the model takes the usual inputs, in batches."""
        names = set(self.tokenizer.model_input_names) - {"token_type_ids"}
        return self.takes_batches and names == {"input_ids", "attention_mask"}

    def _inputs(self, texts: list[Any]) -> Any:
        return self.tokenizer(
            list(texts),
            padding=len(texts) > 1,
            padding_side="right",
            truncation=True,
            max_length=self.max_tokens,
            return_tensors="pt",
        )


class QueryWrapper(ModelWrapper):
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
