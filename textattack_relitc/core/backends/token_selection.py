"""Skipping work whose result is never read: after the last attention, each token is on its own."""

import contextlib
import threading
from collections.abc import Callable
from typing import Any

import torch

from textattack_relitc.core.backends.quirks import unpads


def _last_to_mix_tokens(model: Any) -> torch.nn.Module | None:
    """The module that ends the last attention, in the families whose layers we know."""
    encoder, config = model.base_model, model.config
    if config.chunk_size_feed_forward:
        return None
    if config.model_type == "distilbert":
        return encoder.transformer.layer[-1].sa_layer_norm
    if config.model_type in ("bert", "roberta", "xlm-roberta"):
        return encoder.encoder.layer[-1].attention.output
    return None


def _selecting(module: torch.nn.Module, select: Callable[[torch.Tensor], torch.Tensor]) -> Any:
    """While entered, `module` passes on only what `select` picks of its hidden states."""
    thread = threading.get_ident()

    def hook(_module: Any, _arguments: Any, output: Any) -> Any:
        if threading.get_ident() != thread:  # the user's program, using its model meanwhile
            return output
        if isinstance(output, torch.Tensor):
            return select(output)
        output.last_hidden_state = select(output.last_hidden_state)
        return output

    return module.register_forward_hook(hook)


def logits_at(
    model: Any, ids: torch.Tensor, attention: torch.Tensor, at: torch.Tensor
) -> torch.Tensor:
    """A masked LM's (positions, vocabulary) logits, where the (rows, tokens) mask `at` is set."""
    if unpads(model):
        return model(input_ids=ids, attention_mask=attention).logits[at]
    with _selecting(_last_to_mix_tokens(model) or model.base_model, lambda x: x[at][None]):
        return model(input_ids=ids, attention_mask=attention).logits[0]


def first_token_only(model: Any) -> contextlib.AbstractContextManager[Any]:
    """For a stock classifier, whose head reads the first token. A subclass may pool them all."""
    head = getattr(model, "classifier", None)  # RoBERTa's is handed every token
    parts = [model, model.base_model, head, getattr(model.base_model, "pooler", None)]
    stock = all(part is None or _is_stock(part) for part in parts)
    module = _last_to_mix_tokens(model) if stock else None
    if module and type(model).__name__.endswith("ForSequenceClassification"):
        return _selecting(module, lambda x: x[:, :1])
    return contextlib.nullcontext()


def _is_stock(module: torch.nn.Module) -> bool:
    from_library = type(module).__module__.startswith(("transformers.models.", "torch.nn.modules."))
    return from_library and not ("forward" in vars(module) or module._forward_hooks)
