"""Families of transformers that change themselves as they run, or that depend on the machine."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import torch


@contextlib.contextmanager
def without_side_effects(modules: list[torch.nn.Module]) -> Iterator[None]:
    """While entered, no pass through these modules compiles code or changes the next pass."""
    with contextlib.ExitStack() as stack:
        for module in modules:
            if (config := vars(module).get("config")) is None:
                continue
            # Where Triton is installed, ModernBERT compiles itself, which needs a C compiler.
            if (compiles := getattr(config, "reference_compile", False)) is not False:
                stack.callback(setattr, config, "reference_compile", compiles)
                config.reference_compile = False
            if vars(module).get("attention_type") == "block_sparse" and _reads_tokens(module):
                stack.enter_context(_keeping_sparse_attention(module))
        yield


def _reads_tokens(module: torch.nn.Module) -> bool:
    return type(module).__name__ in ("BigBirdModel", "BigBirdPegasusEncoder")


@contextlib.contextmanager
def _keeping_sparse_attention(encoder: torch.nn.Module) -> Iterator[None]:
    """Given one short text, BigBird replaces its attention layers by full ones, and keeps those."""
    parts = [part for part in encoder.modules() if "attention_type" in vars(part)]
    children = [dict(part.named_children()) for part in parts]

    def put_back(*_: Any) -> None:
        for part, own in zip(parts, children, strict=True):
            for name, value in (own | {"attention_type": "block_sparse"}).items():
                setattr(part, name, value)

    def is_news(entry: logging.LogRecord) -> bool:
        return "'block_sparse' is not possible" not in entry.getMessage()

    logger = logging.getLogger(type(encoder).__module__)
    logger.addFilter(is_news)
    try:
        with encoder.register_forward_hook(put_back, always_call=True):
            yield
    finally:
        logger.removeFilter(is_news)


def is_decoder(model: Any) -> bool:
    """Their classifiers have a head of this name, which reads the last token."""
    return hasattr(model, "score") and not model.config.is_encoder_decoder


def unpads(model: Any) -> bool:
    """With flash-attn, ModernBERT runs a batch as one long row, and only on a GPU."""
    config = model.config
    return config.model_type == "modernbert" and "flash" in str(config._attn_implementation)
