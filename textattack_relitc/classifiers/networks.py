"""A transformers model with its tokenizer, which we run ourselves."""

from typing import Any

import torch

from textattack_relitc.classifiers.base import Wrapper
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


class TightBatchWrapper(Wrapper):
    """As TextAttack's wrapper, but padding to the longest text of a batch and not to 512 tokens.

    A model whose answers change with padding gets each text alone.
    """

    pipeline: Any = None  # that the model was taken from

    def __init__(self, model: Any, tokenizer: Any, most_tokens: int | None = None) -> None:
        network = without_adapter(model)
        kind = type(network).__name__
        if not hasattr(network, "config") or network.can_generate() or kind.endswith(_OTHER_TASKS):
            raise InputError(f"{kind} is not a text classifier.")
        self.model, self.tokenizer, longest = model, tokenizer, max_tokens(model, tokenizer)
        self.max_tokens = min(longest, most_tokens or longest)
        self.takes_batches = pads_safely(model, tokenizer)
        self._approximate = ApproximateBackend(ClassifierPass(model, tokenizer))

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
