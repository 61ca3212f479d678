"""The forward passes that a backend runs: tensors in, logits out, and no gradient."""

from typing import Any

import torch

from textattack_relitc.core.backends.attention import hidden
from textattack_relitc.core.backends.quirks import is_decoder
from textattack_relitc.core.backends.token_selection import first_token_only, logits_at

Inputs = dict[str, torch.Tensor]


class Pass(torch.nn.Module):
    """One way to run a transformers model. `forward` takes the tensors that `probe` names."""

    free_axes: dict[str, tuple[int, ...]] = {}  # of the inputs that are not (rows, tokens, ...)

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def probe(self, lengths: list[int]) -> Inputs:
        """Made-up rows of these lengths, to trace the pass and to check an export."""
        chance = torch.Generator().manual_seed(len(lengths))
        size = self.model.get_input_embeddings().num_embeddings
        ids = torch.randint(size // 20, size // 4, (len(lengths), max(lengths)), generator=chance)
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        padding = self.model.config.pad_token_id or 0
        return {"input_ids": ids.masked_fill(~mask, padding), "attention_mask": mask.long()}


class MaskedPass(Pass):
    """A masked language model's logits at the positions where `at` is set."""

    def probe(self, lengths: list[int]) -> Inputs:
        inputs = super().probe(lengths)
        return inputs | {"at": inputs["attention_mask"].bool() & (inputs["input_ids"] % 3 > 0)}

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor, at: Any) -> Any:
        return logits_at(self.model, input_ids, attention_mask, at)


class ClassifierPass(Pass):
    """A sequence classifier's logits."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__(model)
        self.has_types = "token_type_ids" in tokenizer.model_input_names

    def probe(self, lengths: list[int]) -> Inputs:
        inputs = super().probe(lengths)
        types = torch.zeros_like(inputs["input_ids"])
        return inputs | {"token_type_ids": types} if self.has_types else inputs

    def forward(
        self, input_ids: torch.Tensor, attention_mask: Any = None, token_type_ids: Any = None
    ) -> Any:
        offered = {"attention_mask": attention_mask, "token_type_ids": token_type_ids}
        given = {name: own for name, own in offered.items() if own is not None}
        if torch.jit.is_tracing() and is_decoder(self.model):
            given |= {"attention_mask": _causal(attention_mask), "use_cache": False}
        with first_token_only(self.model):
            return self.model(input_ids=input_ids, **given).logits


def _causal(attention_mask: torch.Tensor) -> torch.Tensor:
    """(rows, 1, tokens, tokens), to add to the scores. transformers' own cannot be traced."""
    places = torch.arange(attention_mask.shape[1])
    is_seen = (places[:, None] >= places) & attention_mask.bool()[:, None, None]
    return hidden(is_seen)
