"""Classifiers that are a PEFT adapter over a base model."""

import importlib.util
import re
from typing import Any

_PREFIX = re.compile(r"^base_model\.(model\.)?")
_HEAD = re.compile(r"(^|\.)(classifier|score|logits_proj|out_proj)\.weight$")


def is_adapter(name: str, revision: str | None) -> bool:
    from transformers.utils import find_adapter_config_file

    return find_adapter_config_file(name, revision=revision) is not None


def load_adapter(
    name: str, revision: str | None, trust: bool, **options: Any
) -> tuple[Any, Any, set[str]]:
    """The adapted model, its tokenizer, and the weights that neither base nor adapter has."""
    if importlib.util.find_spec("peft") is None:
        raise ImportError("it is a PEFT adapter, which needs `pip install peft`")
    import peft
    import transformers
    from transformers.utils import cached_file

    settings = peft.PeftConfig.from_pretrained(name, revision=revision)
    own = {"pretrained_model_name_or_path": name, "revision": revision, "trust_remote_code": trust}
    base = own | {
        "pretrained_model_name_or_path": settings.base_model_name_or_path,
        "revision": settings.revision,
    }

    def source_of(file: str) -> dict[str, Any]:
        quiet = {
            f"_raise_exceptions_for_{x}": False for x in ("missing_entries", "connection_errors")
        }
        return own if cached_file(name, file, revision=revision, **quiet) else base

    stored = peft.load_peft_weights(name, device="cpu", revision=revision)
    weights = {_PREFIX.sub("", key): value for key, value in stored.items()}
    config = transformers.AutoConfig.from_pretrained(**source_of("config.json"))
    # An adapter brings its own head, of a size that the base's configuration need not know.
    for key, value in weights.items():
        if _HEAD.search(key) and len(value) != config.num_labels:
            config.num_labels = len(value)
    model, report = transformers.AutoModelForSequenceClassification.from_pretrained(
        **base, config=config, output_loading_info=True, ignore_mismatched_sizes=True, **options
    )
    model = peft.PeftModel.from_pretrained(model, name, revision=revision)
    model.config.name_or_path = name
    tokenizer = transformers.AutoTokenizer.from_pretrained(**source_of("tokenizer_config.json"))
    return model, tokenizer, {*report["missing_keys"], *report["mismatched_keys"]} - set(weights)


def without_adapter(model: Any) -> Any:
    """The transformers model inside a PEFT model; any other model as it is."""
    return model.get_base_model() if hasattr(type(model), "get_base_model") else model


def virtual_tokens(model: Any) -> int:
    """The positions that prompt tuning takes from every input."""
    return getattr(getattr(model, "active_peft_config", None), "num_virtual_tokens", None) or 0
