"""Loading Hugging Face models with clear errors, and what we need to know about them."""

import contextlib
import gc
import weakref
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import torch

from textattack_relitc.core.backends.compute import evaluating, exclusive
from textattack_relitc.core.backends.quirks import is_decoder, unpads
from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.models.adapters import (
    is_adapter,
    load_adapter,
    virtual_tokens,
    without_adapter,
)
from textattack_relitc.core.models.checkpoint import Checkpoint

_KINDS = {
    "text classifier": "AutoModelForSequenceClassification",
    "masked language model": "AutoModelForMaskedLM",
    "causal language model": "AutoModelForCausalLM",
}
_SHORT, _LONGER = "no", "it is a text that has a few more words than that one"
# An attack's parts refer to each other, so a finished one keeps its model until Python next
# collects cycles, which can be many jobs later. Loading a large model again is the time for that.
_LARGE = 10_000_000
_large: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    import transformers

    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


@exclusive()
def load_pretrained(name: str | Path | Checkpoint, kind: str) -> tuple[Any, Any]:
    """A model and its tokenizer, refused if the checkpoint lacks the head of that `kind`."""
    checkpoint = name if isinstance(name, Checkpoint) else Checkpoint(name)
    name = str(checkpoint.name)
    if (Path(name).is_absolute() or name.startswith(".")) and not Path(name).exists():
        raise InputError(f"Cannot load {name!r} as a {kind}: there is no such folder.")
    if name in _large:
        gc.collect()
    try:
        with quietly():  # missing weights are checked below
            model, tokenizer, missing = _load(checkpoint, kind)
            if unpads(model):  # ModernBERT's own choice, wherever flash-attn is installed
                model, tokenizer, missing = _load(checkpoint, kind, attn_implementation="sdpa")
    except Exception as error:  # the hub, json, safetensors and tokenizers each raise their own
        cause = first_line(error)
        if "trust_remote_code" in str(error):
            cause = "it needs code of its own. `trust_remote_code` lets a classifier's code run."
        raise InputError(f"Cannot load {name!r} as a {kind}: {cause}") from error
    if missing:
        raise InputError(f"{name!r} is not a {kind}: it has no weights for {min(missing)}.")
    if hasattr(model.config, "reference_compile"):  # it would need a C compiler
        model.config.reference_compile = False
    if model.num_parameters() > _LARGE:
        _large[name] = model
    return model.eval(), tokenizer


def _load(checkpoint: Checkpoint, kind: str, **options: Any) -> tuple[Any, Any, Collection[str]]:
    import transformers

    name, revision, trust = str(checkpoint.name), checkpoint.revision, checkpoint.trust_remote_code
    if kind == "text classifier" and is_adapter(name, revision):
        return load_adapter(name, revision, trust, **options)
    auto, how = (
        getattr(transformers, _KINDS[kind]),
        {"revision": revision, "trust_remote_code": trust},
    )
    model, report = auto.from_pretrained(name, output_loading_info=True, **how, **options)
    return model, transformers.AutoTokenizer.from_pretrained(name, **how), report["missing_keys"]


def input_device(model: Any) -> torch.device:
    """Where a model's inputs go. Weights that `device_map` offloaded have no device to tell it."""
    devices = (weights.device for weights in model.parameters() if not weights.is_meta)
    return next(devices, torch.device("cpu"))


def max_tokens(model: Any, tokenizer: Any) -> int:
    """The longest input that the model takes, also when its tokenizer does not say."""
    return _positions(without_adapter(model), tokenizer) - virtual_tokens(model)


def _positions(model: Any, tokenizer: Any) -> int:
    stated = tokenizer.model_max_length if tokenizer.model_max_length < 10**9 else 512
    positions = getattr(model.config, "max_position_embeddings", None)
    if not positions or positions < 0:
        return int(stated)
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)  # RoBERTa counts positions from past this index
    return int(min(stated, positions - (0 if padding is None else padding + 1)))


def takes_batches(model: Any, tokenizer: Any) -> bool:
    """Decoder-only classifiers find the last token by their padding id, and need to have one.

    XLNet reads the last position, whatever stands there.
    """
    padding = tokenizer.pad_token_id
    if (
        padding is None
        or getattr(getattr(model, "sequence_summary", None), "summary_type", "") == "last"
    ):
        return False
    return not is_decoder(model) or model.config.pad_token_id == padding


def pads_safely(model: Any, tokenizer: Any) -> bool:
    """Whether a classifier gives a text the same logits alone and padded beside a longer one."""
    if not takes_batches(model, tokenizer):
        return False

    def logits(*texts: str) -> torch.Tensor:
        inputs = tokenizer(list(texts), padding=True, padding_side="right", return_tensors="pt")
        with torch.no_grad(), evaluating(model):
            return model(**inputs.to(input_device(model))).logits[0].float()

    try:
        padded = logits(_SHORT, _LONGER)
    except Exception as error:  # the model's own code
        raise InputError(
            f"{type(model).__name__} failed on the output of its tokenizer: {first_line(error)}"
        ) from error
    try:
        alone = logits(_SHORT)
    except RuntimeError:  # a model that pools tokens can need more of them
        return False
    rounding = max(1e-4, 8 * torch.finfo(model.dtype).eps)
    return torch.allclose(alone, padded, rtol=rounding, atol=rounding)


def short_name(name: str | Path) -> str:
    """A hub name as it is; of a folder only its last part, which is the same on any machine."""
    return Path(name).resolve().name if str(name) and Path(name).is_dir() else str(name)
