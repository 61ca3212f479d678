"""What a wrapped model is: its labels, what its scores mean, and whether it has gradients."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import transformers
from textattack.models.wrappers import ModelWrapper

from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.retries import retried
from textattack_relitc.core.environment import digest, warn_once
from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.models.adapters import without_adapter
from textattack_relitc.core.models.checkpoint import Checkpoint
from textattack_relitc.core.models.classifier import Classifier, answers_of, as_scores
from textattack_relitc.core.models.head import Head
from textattack_relitc.core.models.network import Network
from textattack_relitc.core.models.pretrained import (
    max_tokens,
    pads_safely,
    short_name,
    weights_fingerprint,
)
from textattack_relitc.host.estimators import EstimatorWrapper
from textattack_relitc.host.label_only import LabelWrapper, labels_in
from textattack_relitc.host.models import as_wrapper
from textattack_relitc.host.pipelines import PipelineWrapper, ZeroShotWrapper, activation_of
from textattack_relitc.host.wrappers import QueryWrapper, TightBatchWrapper

CLASSIFIER_OPTIONS = ("labels", "label", "label_threshold", "revision", "trust_remote_code")
_PROBES = ("This is very good.", "What a terrible waste of time!", "A man opens the door.", "no")


class _Outputs(NamedTuple):
    """What a wrapper returns, and the fingerprint of the model behind it."""

    width: int
    are_logits: bool
    sigmoid: bool
    fingerprint: str


@exclusive()
def as_classifier(
    model: Any,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
    revision: str | None = None,
    trust_remote_code: bool | None = None,
) -> Classifier:
    """`labels` names the classes. `label` and `label_threshold` pick a sigmoid head's output."""
    if revision is not None or trust_remote_code:
        given = model if isinstance(model, Checkpoint) else Checkpoint(model)
        model = dataclasses.replace(
            given,
            revision=given.revision if revision is None else revision,
            trust_remote_code=trust_remote_code or given.trust_remote_code,
        )
    if isinstance(model, Classifier):
        return model
    if isinstance(labels, str):
        raise InputError(f"labels must be a list of names, not the string {labels!r}.")
    names = None if labels is None else [str(name) for name in labels]
    wrapper, outputs = _read(as_wrapper(model), names, label is not None)
    inner, config = getattr(wrapper, "model", wrapper), _config(wrapper)
    head = Head.describe(
        names or [str(name) for name in _label_names(wrapper, config, outputs.width)],
        outputs.width,
        gives_logits=outputs.are_logits,
        sigmoid=outputs.sigmoid or outputs.width == 1,
        label=label,
        threshold=label_threshold,
    )
    fingerprint = outputs.fingerprint
    if head.column is not None:
        fingerprint = digest(fingerprint, head.column, head.threshold)
    name = short_name(config.name_or_path) if config else getattr(inner, "__name__", "")
    classifier = Classifier(wrapper, head, name or type(inner).__name__, fingerprint)
    if config and config.num_labels == outputs.width:
        classifier.network = _network(wrapper)
    if isinstance(wrapper, TightBatchWrapper):
        classifier.predict_alone, classifier.screen = wrapper.plainly, wrapper.approximately
        classifier.tabulate = wrapper.tabulate
    if isinstance(wrapper, EstimatorWrapper) and label is None and label_threshold is None:
        classifier.own_classes = wrapper.own_classes
    return classifier


def _config(wrapper: ModelWrapper) -> Any:
    network = without_adapter(getattr(wrapper, "model", None))
    return network.config if isinstance(network, transformers.PreTrainedModel) else None


def _network(wrapper: ModelWrapper) -> Network | None:
    model, tokenizer = wrapper.model, getattr(wrapper, "tokenizer", None)
    if not getattr(tokenizer, "is_fast", False):  # words are found by its offsets
        return None
    try:
        if isinstance(wrapper, TightBatchWrapper):
            limits = wrapper.max_tokens, wrapper.takes_batches
        else:
            limits = max_tokens(model, tokenizer), pads_safely(model, tokenizer)
        network = Network(model, tokenizer, *limits)
        network.check()
    except Exception as error:  # the model's own code
        warn_once(f"Gradients cannot be taken through {type(model).__name__}: {first_line(error)}")
        return None
    return network


def _read(
    wrapper: ModelWrapper, labels: list[str] | None, one_label: bool
) -> tuple[ModelWrapper, _Outputs]:
    """A wrapper that gives scores, and what they are. Only a bare function has to be guessed at."""
    config = _config(wrapper)
    if isinstance(wrapper, TightBatchWrapper):
        sigmoid, width = _is_sigmoid(wrapper, config, config.num_labels), config.num_labels
        return wrapper, _Outputs(width, True, sigmoid, weights_fingerprint(wrapper.model))
    answers = _probe(wrapper)
    if getattr(wrapper, "method", None) == "predict" and hasattr(wrapper, "classes"):
        return _read_labels(LabelWrapper(wrapper, [], labels), list(map(str, answers)))
    if seen := labels_in(answers):
        return _read_labels(LabelWrapper(wrapper, seen, labels), seen)
    scores = as_scores(answers, len(_PROBES))
    width, fingerprint = scores.shape[1], digest(scores.round(decimals=4).tolist())
    sigmoid = _is_sigmoid(wrapper, config, width)
    if isinstance(getattr(wrapper, "model", None), transformers.PreTrainedModel):
        weights = weights_fingerprint(wrapper.model)
        is_zero_shot = isinstance(wrapper, ZeroShotWrapper)  # its labels and template count too
        fingerprint = digest(weights, fingerprint) if is_zero_shot else weights
    if isinstance(wrapper, PipelineWrapper):
        return wrapper, _Outputs(width, activation_of(wrapper) == "none", sigmoid, fingerprint)
    sigmoid = sigmoid or one_label or getattr(wrapper, "multi_label", False) is True
    return wrapper, _Outputs(width, _are_logits(wrapper, scores, sigmoid), sigmoid, fingerprint)


def _read_labels(wrapper: LabelWrapper, seen: list[Any]) -> tuple[ModelWrapper, _Outputs]:
    warn_once("The model gives labels and no scores, so every probability is reported as 1.")
    # Cached editors know a model that answers 0 or 1 as one with a single sigmoid output.
    as_sigmoid = wrapper.is_binary and digest(digest([[float(each)] for each in seen]), 0, 0.5)
    fingerprint = as_sigmoid or digest(seen, wrapper.label_names)
    return wrapper, _Outputs(len(wrapper.label_names), False, False, fingerprint)


def _probe(wrapper: ModelWrapper) -> Any:
    """The model's answers for a few fixed texts or, if it takes only pairs, pairs of them."""
    try:
        return retried(lambda: answers_of(wrapper, list(_PROBES)))
    except InputError:
        raise
    except Exception as error:  # the user's own code
        try:
            return answers_of(wrapper, list(zip(_PROBES, reversed(_PROBES), strict=True)))
        except Exception:
            raise InputError(f"The model failed on a list of texts: {first_line(error)}") from error


def _is_sigmoid(wrapper: ModelWrapper, config: Any, width: int) -> bool:
    """Whether the model says that each score stands alone. Refuses a regression head."""
    activation, problem = activation_of(wrapper), getattr(config, "problem_type", None)
    if activation == "sigmoid" or (activation == "softmax" and width > 1):
        return activation == "sigmoid"
    if (problem == "regression" and width == config.num_labels) or (activation and width == 1):
        raise InputError(
            "The model has a regression head, whose value is no label to flip. Wrap it in a "
            "function that turns the value into classes. If the value is a logit, give a pipeline "
            'with function_to_apply="sigmoid".'
        )
    return problem == "multi_label_classification"


def _are_logits(wrapper: ModelWrapper, scores: torch.Tensor, sigmoid: bool) -> bool:
    by_margin = isinstance(wrapper, QueryWrapper) and wrapper.method == "decision_function"
    if by_margin or scores.min() < 0 or scores.max() > 1:
        return True
    if sigmoid or scores.shape[1] == 1 or (scores.sum(1) - 1).abs().max() < 0.02:
        return False
    warn_once(
        "The model's scores lie between 0 and 1 but do not add up to 1, and are read as logits. "
        "If it is multi-label, set `label` to the one to flip."
    )
    return True


def _label_names(wrapper: ModelWrapper, config: Any, outputs: int) -> Sequence[Any]:
    inner = getattr(wrapper, "model", None)
    stated = [name for _, name in sorted(config.id2label.items())] if config else None
    for names in (getattr(wrapper, "label_names", None), getattr(inner, "classes_", None), stated):
        if names is not None and len(names) in (outputs, max(outputs, 2)):
            return list(names)
    return [f"LABEL_{index}" for index in range(max(outputs, 2))]
