"""Loading Hugging Face models with clear errors, and what we need to know about them."""

import hashlib
from pathlib import Path
from typing import Any

import transformers

from textattack_relitc.core.errors import InputError, first_line

_KINDS = {
    "text classifier": "AutoModelForSequenceClassification",
    "masked language model": "AutoModelForMaskedLM",
    "causal language model": "AutoModelForCausalLM",
}


def load_pretrained(name: str | Path, kind: str) -> tuple[Any, Any]:
    """A model and its tokenizer, refused if the checkpoint lacks the head of that `kind`."""
    if (Path(name).is_absolute() or str(name).startswith(".")) and not Path(name).exists():
        raise InputError(f"Cannot load {str(name)!r} as a {kind}: there is no such folder.")
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # missing weights are checked below
    try:
        auto = getattr(transformers, _KINDS[kind])
        model, report = auto.from_pretrained(str(name), output_loading_info=True)
        tokenizer = transformers.AutoTokenizer.from_pretrained(str(name))
    except Exception as error:  # the hub, json, safetensors and tokenizers each raise their own
        raise InputError(f"Cannot load {str(name)!r} as a {kind}: {first_line(error)}") from error
    finally:
        transformers.logging.set_verbosity(verbosity)
    if missing := report["missing_keys"]:
        raise InputError(f"{str(name)!r} is not a {kind}: it has no weights for {min(missing)}.")
    return model.eval(), tokenizer


def max_tokens(model: Any, tokenizer: Any) -> int:
    """The longest input that the model takes, also when its tokenizer does not say."""
    stated = tokenizer.model_max_length if tokenizer.model_max_length < 10**9 else 512
    positions = getattr(model.config, "max_position_embeddings", None)
    if not positions or positions < 0:
        return int(stated)
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)  # RoBERTa counts positions from past this index
    return int(min(stated, positions - (0 if padding is None else padding + 1)))


def takes_batches(model: Any, tokenizer: Any) -> bool:
    """Decoder-only classifiers find the last token by their padding id, and need to have one."""
    padding = tokenizer.pad_token_id
    is_decoder = hasattr(model, "score")
    return padding is not None and (not is_decoder or model.config.pad_token_id == padding)


def weights_fingerprint(model: Any) -> str:
    """Tells checkpoints apart by a sample of every weight matrix."""
    sample = hashlib.sha256()
    for weights in model.parameters():
        flat = weights.detach().flatten()
        sample.update(flat[:: max(1, len(flat) // 64)].float().cpu().numpy().tobytes())
    return sample.hexdigest()[:12]


def short_name(name: str | Path) -> str:
    """A hub name as it is; of a folder only its last part, which is the same on any machine."""
    return Path(name).resolve().name if str(name) and Path(name).is_dir() else str(name)
