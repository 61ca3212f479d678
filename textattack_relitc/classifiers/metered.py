"""Models that are slow or paid for. Their answers are cached, and their requests are counted."""

import functools
from collections.abc import Callable
from typing import Any

from textattack_relitc.classifiers.base import Wrapper
from textattack_relitc.core.errors import InputError, check_count, check_flag
from textattack_relitc.core.models.answer_cache import AnswerCache, key_of
from textattack_relitc.core.models.meter import Meter, Reply, Usage
from textattack_relitc.core.text.document import ModelInput


class Metered(Wrapper):
    """A slow or paid function as a classifier, with the cache and the budget of `ChatClassifier`.

    Every job then asks it as little as it can.

    Args:
        function: Takes a list of texts to a label or a row of scores for each. It is called with
            one text at a time, from several threads.
        name: What tells its cached answers from those of other functions.
        concurrency: The most calls at a time.
        max_requests: The budget of one run, which stops when that is spent.
        cache: Whether answers are kept on disk, and taken from there.

    Raises:
        InputError: An option is out of range.
    """

    def __init__(
        self,
        function: Callable[[list[Any]], Any],
        name: str,
        *,
        concurrency: int = 8,
        max_requests: int | None = None,
        cache: bool = True,
    ) -> None:
        self.model = self.__name__ = str(name)
        self.meter = Meter(functools.partial(_ask, function), key_of(name))
        self.configure(concurrency=concurrency, max_requests=max_requests, cache=cache)

    def configure(self, **options: Any) -> None:
        """Change some of `concurrency`, `max_requests` and `cache`."""
        meter = self.meter
        check_count("concurrency", at_once := options.get("concurrency", meter.concurrency))
        check_flag("cache", uses_cache := options.get("cache", meter.uses_cache))
        if (budget := options.get("max_requests", meter.max_requests)) is not None:
            check_count("max_requests", budget)
        meter.concurrency, meter.uses_cache, meter.max_requests = at_once, uses_cache, budget

    @property
    def usage(self) -> Usage:
        """The `requests`, `prompt_tokens`, `completion_tokens` and `faults` of the latest run."""
        return self.meter.usage

    def clear_cache(self) -> None:
        """Delete this model's answers from the disk."""
        AnswerCache(self.meter.key).clear()

    def __call__(self, text_input_list: list[Any]) -> list[Any]:
        texts = [text if isinstance(text, str) else tuple(text) for text in text_input_list]
        return self.meter.answers(texts)


def _ask(function: Callable[[list[Any]], Any], text: ModelInput) -> Reply:
    answers = function([text])
    if isinstance(answers, str) or len(answers) != 1:
        raise InputError("The function must return a list with a label or scores for each text.")
    return Reply(_plain(answers[0]))


def _plain(answer: Any) -> Any:
    if isinstance(answer, list | tuple):
        return list(map(_plain, answer))
    return answer.tolist() if hasattr(answer, "tolist") else answer
