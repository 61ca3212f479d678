"""What a wrapped model is: its labels, what its scores mean, and whether it has gradients."""

import contextlib
import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from scipy.optimize import linear_sum_assignment

from textattack_relitc.classifiers.base import Wrapper
from textattack_relitc.classifiers.chat import ChatClassifier
from textattack_relitc.classifiers.cross_encoders import CrossEncoderWrapper
from textattack_relitc.classifiers.estimators import EstimatorWrapper
from textattack_relitc.classifiers.functions import QueryWrapper
from textattack_relitc.classifiers.label_only import LabelWrapper, labels_in, usual_labels
from textattack_relitc.classifiers.libraries import NETWORK, is_a
from textattack_relitc.classifiers.metered import Metered
from textattack_relitc.classifiers.networks import TightBatchWrapper
from textattack_relitc.classifiers.pipelines import PipelineWrapper, ZeroShotWrapper, activation_of
from textattack_relitc.classifiers.predictors import PredictorWrapper, stated_names
from textattack_relitc.classifiers.probes import probe
from textattack_relitc.classifiers.wrapping import as_wrapper
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.kernels import forget_products
from textattack_relitc.core.backends.retries import retried
from textattack_relitc.core.backends.weights import checksum, weights_fingerprint
from textattack_relitc.core.environment import digest, warn_once
from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.models.adapters import without_adapter
from textattack_relitc.core.models.checkpoint import Checkpoint
from textattack_relitc.core.models.classifier import Classifier, as_scores
from textattack_relitc.core.models.guess import Guess
from textattack_relitc.core.models.head import Head
from textattack_relitc.core.models.naming import in_order_of
from textattack_relitc.core.models.network import Network
from textattack_relitc.core.models.pretrained import max_tokens, pads_safely, short_name
from textattack_relitc.core.models.voting import Vote
from textattack_relitc.core.text.document import ModelInput


class _Outputs(NamedTuple):
    """What a wrapper returns, and the fingerprint of the model behind it."""

    width: int
    are_logits: bool | None  # None if nothing says so
    sigmoid: bool
    fingerprint: str
    probes: Sequence[ModelInput] = ()
    rounds: Sequence[torch.Tensor] = ()  # the scores of the probes, each time that they were sent


@exclusive()
def as_classifier(
    model: Any,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
    revision: str | None = None,
    trust_remote_code: bool | None = None,
    *,
    every_label: bool = False,
    multi_label: bool = False,
) -> Classifier:
    """`labels` names the classes. `label` and `label_threshold` pick a sigmoid head's output.

    `every_label` takes all its outputs at once. `multi_label` says that the head is such a one.
    """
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
    if isinstance(model, ChatClassifier):
        stated = model.label_names
        if names and sorted(names) != sorted(stated[:-1]):
            raise InputError(f"The chat model's labels are its own: {', '.join(stated[:-1])}.")
        names = None
    wrapper, outputs = _read(as_wrapper(model), names, label is not None or multi_label)
    inner, config = getattr(wrapper, "model", wrapper), _config(wrapper)
    own = [str(name) for name in _label_names(wrapper, config, outputs.width)]
    if names and not _has_other_columns(wrapper, config, outputs):
        # A single output's name is that of the second class.
        names = in_order_of([f"not {own[0]}", *own] if len(own) < len(names) else own, names)
    head = Head.describe(
        names or own,
        outputs.width,
        gives_logits=bool(outputs.are_logits),
        sigmoid=outputs.sigmoid or outputs.width == 1,
        label=label,
        threshold=label_threshold,
        every_label=every_label,
    )
    name = short_name(config.name_or_path) if config else getattr(inner, "__name__", "")
    name = short_name(model.model) if isinstance(model, Metered) else name
    classifier = Classifier(wrapper, head, name or type(inner).__name__, outputs.fingerprint)
    if outputs.are_logits is None:
        classifier.guess = Guess(head, torch.cat(list(outputs.rounds)))
    if config and config.num_labels == outputs.width:
        classifier.network = _network(wrapper)
    if isinstance(wrapper, TightBatchWrapper):
        classifier.predict_exact, classifier.screen = wrapper.plainly, wrapper.approximately
    if label is None and label_threshold is None and not head.is_multi_label:
        classifier.own_classes = getattr(wrapper, "own_classes", None)
    if isinstance(model, ChatClassifier) and all(own[:, -1].all() for own in outputs.rounds):
        warn_once("The chat model gave none of the labels for a few trial texts. Check the prompt.")
    if outputs.rounds:
        _learn_from_probes(classifier, outputs)
    if isinstance(model, Metered):  # a service's scores may differ a little from day to day
        classifier.meter = model.meter
        usual = usual_labels([own.argmax(1).tolist() for own in outputs.rounds])
        classifier.fingerprint = digest(model.meter.key, usual * classifier.voting.is_deterministic)
    if head.column is not None:
        classifier.fingerprint = digest(classifier.fingerprint, head.column, head.threshold)
    classifier.checksum = classifier.fingerprint
    if config:
        forget_products(wrapper.model)
        classifier.checksum = digest(
            classifier.checksum, checksum(inner), classifier.wrapper_differs
        )
    return classifier


def _learn_from_probes(classifier: Classifier, outputs: _Outputs) -> None:
    logits = torch.stack([classifier.head.logits(scores) for scores in outputs.rounds], dim=1)
    votes = [Vote(*map(classifier.draw, own)) for own in logits]
    for vote in votes:
        classifier.voting.note(vote)
    wrapper = classifier.predict
    if not (
        classifier.voting.is_deterministic or _config(wrapper) or isinstance(wrapper, LabelWrapper)
    ):
        # Scores that vary would give each run another fingerprint, and their usual labels do not.
        classifier.fingerprint = digest([vote.result.label for vote in votes])
    classifier.gives_only_labels = bool(logits.softmax(-1).amax(-1).min() > 1 - 1e-9)
    for text, vote in sorted(zip(outputs.probes, votes, strict=True), key=lambda x: len(x[0])):
        if isinstance(text, str):
            classifier.class_examples.setdefault(vote.result.label, text)
    classifier.check_network(outputs.probes, logits[:, 0].softmax(-1))


def _has_other_columns(wrapper: Wrapper, config: Any, outputs: _Outputs) -> bool:
    """Whether a wrapper moves the classes of the model inside it, whose names are then not its."""
    if not config or not outputs.rounds or isinstance(wrapper, PipelineWrapper | LabelWrapper):
        return False
    if outputs.width != config.num_labels or outputs.width == 1:
        return False
    if (network := _network(wrapper)) is None:
        return False
    # Centred, so that a wrapper's temperature or prior moves no class.
    inside, outside = (
        scores - scores.mean(0) - scores.mean(1, keepdim=True) + scores.mean()
        for scores in (network.logits(outputs.probes), outputs.rounds[0])
    )
    classes, columns = linear_sum_assignment((inside.T @ outside).numpy(), maximize=True)
    return bool((classes != columns).any())


def _config(wrapper: object) -> Any:
    network = without_adapter(getattr(wrapper, "model", None))
    return network.config if is_a(network, NETWORK) else None


def _network(wrapper: Wrapper) -> Network | None:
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


def _read(wrapper: Wrapper, labels: list[str] | None, one_label: bool) -> tuple[Wrapper, _Outputs]:
    """A wrapper that gives scores, and what they are. Only a bare function has to be guessed at."""
    config = _config(wrapper)
    if isinstance(wrapper, TightBatchWrapper):
        sigmoid, width = _is_sigmoid(wrapper, config, config.num_labels), config.num_labels
        return wrapper, _Outputs(width, True, sigmoid, weights_fingerprint(wrapper.model))
    texts, answers = probe(wrapper)
    picks_a_class = getattr(wrapper, "method", None) == "predict" and hasattr(wrapper, "classes")
    if picks_a_class or labels_in(answers[0]):
        return _read_labels(wrapper, labels, texts, answers)
    rounds = [as_scores(each, len(texts)) for each in answers]
    width, fingerprint = rounds[0].shape[1], digest(rounds[0].round(decimals=4).tolist())
    sigmoid = _is_sigmoid(wrapper, config, width)
    if is_a(getattr(wrapper, "model", None), NETWORK):
        weights = weights_fingerprint(wrapper.model)
        is_zero_shot = isinstance(wrapper, ZeroShotWrapper)  # its labels and template count too
        fingerprint = digest(weights, fingerprint) if is_zero_shot else weights
    if isinstance(wrapper, PredictorWrapper):
        # Its `predict` may want more arguments, or not be written; its scores then stand alone.
        with contextlib.suppress(TypeError, NotImplementedError):
            retried(lambda: wrapper.learn_names(texts, rounds[0], labels))
    if not isinstance(wrapper, PipelineWrapper):
        sigmoid = sigmoid or one_label or getattr(wrapper, "multi_label", False) is True
    return wrapper, _Outputs(width, _are_logits(wrapper), sigmoid, fingerprint, texts, rounds)


def _read_labels(
    given: Wrapper, labels: list[str] | None, texts: list[ModelInput], answers: list[Any]
) -> tuple[Wrapper, _Outputs]:
    warn_once("The model gives labels and no scores, so every probability is reported as 1.")
    seen = usual_labels([labels_in(each) or list(each) for each in answers])
    wrapper = LabelWrapper(given, seen, labels)
    if isinstance(given, EstimatorWrapper):
        seen = list(map(str, seen))
    # Cached editors know a model that answers 0 or 1 as one with a single sigmoid output.
    as_sigmoid = wrapper.is_binary and digest(digest([[float(each)] for each in seen]), 0, 0.5)
    fingerprint = as_sigmoid or digest(seen, wrapper.label_names)
    rounds = [as_scores(wrapper.scores(each), len(texts)) for each in answers]
    return wrapper, _Outputs(len(wrapper.label_names), False, False, fingerprint, texts, rounds)


def _is_sigmoid(wrapper: Wrapper, config: Any, width: int) -> bool:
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


def _are_logits(wrapper: Wrapper) -> bool | None:
    if isinstance(wrapper, PipelineWrapper):
        return activation_of(wrapper) == "none"
    if isinstance(wrapper, ChatClassifier):
        return False
    if isinstance(wrapper, CrossEncoderWrapper):
        return wrapper.gives_logits
    by_margin = isinstance(wrapper, QueryWrapper) and wrapper.method == "decision_function"
    return True if by_margin else None


def _label_names(wrapper: Wrapper, config: Any, outputs: int) -> Sequence[Any]:
    inner = getattr(wrapper, "model", None)
    stated = [name for _, name in sorted(config.id2label.items())] if config else None
    for names in (getattr(wrapper, "label_names", None), stated_names(inner), stated):
        if names is not None and len(names) in (outputs, max(outputs, 2)):
            return list(names)
    return [f"LABEL_{index}" for index in range(max(outputs, 2))]
