"""Sparing DeBERTa the relative positions that a short text does not have."""

import contextlib
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def near_positions_only(model: Any, tokens: Any) -> Iterator[None]:
    """While entered, attention sees distances up to `tokens`. The logits are the same.

    Each layer would otherwise project 512 positions and copy them for every row, which takes
    longer than a sentence does. Only for a model of our own, since it is changed for the while.
    """
    layers = [m for m in model.modules() if getattr(m, "pos_ebd_size", 0) > 0]
    if model.config.model_type != "deberta-v2" or not layers:
        yield
        return
    whole = layers[0].pos_ebd_size
    # While a pass is traced its length is a tensor, and has to stay one.
    tokens = min(tokens, whole) if isinstance(tokens, int) else tokens.clamp_max(whole)

    def cut_down(_: Any, arguments: Any, options: dict[str, Any]) -> Any:
        near = options["rel_embeddings"][whole - tokens : whole + tokens]
        return arguments, options | {"rel_embeddings": near}

    with contextlib.ExitStack() as stack:
        for layer in layers:
            stack.enter_context(layer.register_forward_pre_hook(cut_down, with_kwargs=True))
            stack.callback(setattr, layer, "pos_ebd_size", whole)
            layer.pos_ebd_size = tokens
        yield
