"""What a wrapped model is: its labels, what its scores mean, and whether it has gradients."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from textattack.models.wrappers import ModelWrapper

from textattack_relitc.core.environment import digest, warn_once
from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.models.classifier import Classifier, raw_scores
from textattack_relitc.core.models.head import Head
from textattack_relitc.core.models.network import Network
from textattack_relitc.core.models.pretrained import short_name, weights_fingerprint
from textattack_relitc.host.wrappers import QueryWrapper, TightBatchWrapper, as_wrapper

CLASSIFIER_OPTIONS = ("labels", "label", "label_threshold")
_PROBES = ("This is very good.", "What a terrible waste of time!", "A man opens the door.", "no")


def as_classifier(
    model: Any,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
) -> Classifier:
    """`labels` names the classes. `label` and `label_threshold` pick a sigmoid head's output."""
    if isinstance(model, Classifier):
        return model
    if isinstance(labels, str):
        raise InputError(f"labels must be a list of names, not the string {labels!r}.")
    wrapper = as_wrapper(model)
    inner = getattr(wrapper, "model", wrapper)
    config = inner.config if isinstance(inner, transformers.PreTrainedModel) else None
    multi_label = getattr(config, "problem_type", None) == "multi_label_classification"
    if config is not None and isinstance(wrapper, TightBatchWrapper):
        outputs, gives_logits, sigmoid = config.num_labels, True, multi_label
        fingerprint = weights_fingerprint(inner)
    else:
        scores = _probe(wrapper)
        outputs = scores.shape[1]
        gives_logits, sigmoid = _read_scores(wrapper, scores, multi_label or label is not None)
        fingerprint = (
            weights_fingerprint(inner) if config else digest(scores.round(decimals=4).tolist())
        )
    head = Head.describe(
        [str(name) for name in labels or _label_names(wrapper, config, outputs)],
        outputs,
        gives_logits=gives_logits,
        sigmoid=sigmoid or outputs == 1,
        label=label,
        threshold=label_threshold,
    )
    if head.column is not None:
        fingerprint = digest(fingerprint, head.column, head.threshold)
    name = short_name(config.name_or_path) if config else getattr(inner, "__name__", "")
    tokenizer = getattr(wrapper, "tokenizer", None)
    has_gradients = config and config.num_labels == outputs and getattr(tokenizer, "is_fast", False)
    network = Network(inner, tokenizer) if has_gradients else None
    return Classifier(wrapper, head, name or type(inner).__name__, fingerprint, network)


def _probe(wrapper: ModelWrapper) -> torch.Tensor:
    """The model's scores for a few fixed texts or, if it takes only pairs, pairs of them."""
    try:
        return raw_scores(wrapper, list(_PROBES))
    except InputError:
        raise
    except Exception as error:  # the user's own code
        try:
            return raw_scores(wrapper, list(zip(_PROBES, reversed(_PROBES), strict=True)))
        except Exception:
            raise InputError(f"The model failed on a list of texts: {first_line(error)}") from error


def _read_scores(wrapper: ModelWrapper, scores: torch.Tensor, sigmoid: bool) -> tuple[bool, bool]:
    """Whether the scores are logits, and whether each stands alone."""
    if (
        (isinstance(wrapper, QueryWrapper) and wrapper.method == "decision_function")
        or scores.min() < 0
        or scores.max() > 1
    ):
        return True, sigmoid
    if sigmoid or scores.shape[1] == 1 or (scores.sum(1) - 1).abs().max() < 0.02:
        return False, sigmoid
    warn_once(
        "The model's scores lie between 0 and 1 but do not add up to 1, and are read as logits. "
        "If it is multi-label, set `label` to the one to flip."
    )
    return True, False


def _label_names(wrapper: ModelWrapper, config: Any, outputs: int) -> Sequence[Any]:
    inner = getattr(wrapper, "model", None)
    stated = [name for _, name in sorted(config.id2label.items())] if config else None
    for names in (getattr(wrapper, "label_names", None), getattr(inner, "classes_", None), stated):
        if names is not None and len(names) in (outputs, max(outputs, 2)):
            return list(names)
    return [f"LABEL_{index}" for index in range(max(outputs, 2))]
