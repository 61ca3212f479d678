"""What a model answers for a few fixed texts, asked several times over."""

import contextlib
import functools
from typing import Any, NamedTuple

from textattack_relitc.classifiers.base import Wrapper
from textattack_relitc.classifiers.label_only import labels_in
from textattack_relitc.classifiers.metered import Metered
from textattack_relitc.core.backends.compute import modules_of
from textattack_relitc.core.backends.rate_limits import is_rate_limit
from textattack_relitc.core.backends.retries import retried
from textattack_relitc.core.errors import InputError, OutOfRequests, first_line
from textattack_relitc.core.models.classifier import answers_of
from textattack_relitc.core.text.document import ModelInput

_TEXTS = ("This is very good.", "What a terrible waste of time!", "A man opens the door.", "no")
_ROUNDS = 8  # one stray answer in eight then shows 99 times in 100
_MOST_NAMES = 8
_ROUNDS_OF_A_NETWORK = 2  # noise in a network moves all of its scores


class Probes(NamedTuple):
    texts: list[ModelInput]
    rounds: list[Any]  # the answers of each call


def probe(wrapper: Wrapper) -> Probes:
    """For the fixed texts or, if the model takes only pairs, for pairs of them."""
    if isinstance(wrapper, Metered):
        return _metered(wrapper)
    texts, first = _first_answers(wrapper)
    is_network = modules_of(wrapper) and not labels_in(first)
    rounds = [first]
    with contextlib.suppress(Exception):  # an outage is for the rows to meet, and to report
        while len(rounds) < (_ROUNDS_OF_A_NETWORK if is_network else _ROUNDS):
            rounds.append(retried(lambda: answers_of(wrapper, list(texts)), lambda _: False))
    return Probes(texts, rounds)


def _metered(wrapper: Metered) -> Probes:
    """Its classes' names are asked about too, so that a changed model shows in more answers."""
    words = [*_TEXTS, *getattr(wrapper, "label_names", [None])[:-1][:_MOST_NAMES]]
    texts: list[ModelInput] = list(words)
    if getattr(wrapper, "takes_pairs", False):
        texts = list(zip(words, reversed(words), strict=True))
    try:
        return Probes(texts, wrapper.meter.begin(texts))
    except (InputError, OutOfRequests):
        raise
    except Exception as error:  # the user's own code, or a server's
        raise InputError(f"The model failed on a list of texts: {first_line(error)}") from None


def _first_answers(wrapper: Wrapper) -> tuple[list[ModelInput], Any]:
    texts: list[ModelInput] = list(_TEXTS)
    try:
        return texts, retried(functools.partial(answers_of, wrapper, list(texts)))
    except InputError:
        raise
    except Exception as error:  # the user's own code
        failure = error
    if not is_rate_limit(failure):
        pairs: list[ModelInput] = list(zip(_TEXTS, reversed(_TEXTS), strict=True))
        with contextlib.suppress(Exception):
            return pairs, retried(lambda: answers_of(wrapper, list(pairs)), lambda _: False)
    raise InputError(f"The model failed on a list of texts: {first_line(failure)}") from failure
