"""Requests to a model that is slow or paid for: side by side, cached, counted and capped."""

import concurrent.futures
import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from textattack_relitc.core.backends.retries import retried
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import OutOfRequests
from textattack_relitc.core.models.answer_cache import AnswerCache
from textattack_relitc.core.text.document import ModelInput

_ROUNDS = 3  # that a new model is asked for each probe
_ALIKE = 0.1  # the most that a score of an unchanged model moves
_is_repeat = ContextVar("is_repeat", default=False)


@contextlib.contextmanager
def repeating() -> Iterator[None]:
    """In here a text is asked about in order to get a further answer, and not its first again."""
    token = _is_repeat.set(True)
    try:
        yield
    finally:
        _is_repeat.reset(token)


def is_repeating() -> bool:
    return _is_repeat.get()


class Reply(NamedTuple):
    answer: Any  # a label, or a list of scores
    fault: str | None = None  # why it is no label: "refusal", "cut-off" or "outside the labels"
    tokens: tuple[int, int] = (0, 0)  # read and written


@dataclass
class Usage:
    """What a model has been asked.

    Attributes:
        requests: All that were made, those that failed or were turned away too.
        cached: The answers that an earlier run had paid for.
        prompt_tokens: As the server counts them.
        completion_tokens: The same.
        faults: By kind, the answers that were no label.
        repeats: The answers for texts that had one already.
        changes: Those of them that gave another label.
    """

    requests: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    repeats: int = 0
    changes: int = 0

    def __str__(self) -> str:
        said = f"{self.requests:,} requests"
        if self.prompt_tokens:
            said += f", with {self.prompt_tokens:,} tokens in and {self.completion_tokens:,} out"
        said += f". {self.cached:,} answers came from the cache."
        if self.repeats:
            said += f" Of {self.repeats:,} repeated questions, {self.changes:,} got another label."
        if self.faults:
            kinds = ", ".join(f"{kind} {count:,}" for kind, count in self.faults.items())
            said += f" {self.faults.total():,} answers were no label ({kinds})."
        return said


class Meter:
    """`ask` makes one request, and may be called from several threads."""

    def __init__(self, ask: Callable[[ModelInput], Reply], key: str) -> None:
        self.ask, self.key, self.usage = ask, key, Usage()
        self.concurrency, self.max_requests, self.uses_cache = 1, None, False
        self._cache: AnswerCache | None = None
        self._drawn: Counter[ModelInput] = Counter()  # the further answers of each text so far
        self._met: set[int] = set()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_cache": None}

    @property
    def cache(self) -> AnswerCache:
        self._cache = self._cache or AnswerCache(self.key if self.uses_cache else None)
        return self._cache

    def begin(self, probes: Sequence[ModelInput]) -> list[list[Any]]:
        """Start a run. Returns each round's answers for the probes, once the cache is known to be
        of this very model.
        """
        self._cache, self._drawn, self._met, self.usage = None, Counter(), set(), Usage()
        if not self._is_unchanged(probes):
            log.warning(
                "The model answers otherwise than it did, so its cached answers are dropped."
            )
            self.cache.clear()
        rounds = [self.answers(probes)]
        with repeating():
            return rounds + [self.answers(probes) for _ in range(_ROUNDS - 1)]

    def _is_unchanged(self, probes: Sequence[ModelInput]) -> bool:
        """A model that answers at random gets a few tries to repeat one of its earlier answers."""
        stored = {
            text: [own[0] for number in range(_ROUNDS) if (own := self.cache.get(text, number))]
            for text in probes
        }
        open_ = [text for text in probes if stored[text]]
        for _ in range(_ROUNDS):
            fresh: dict[ModelInput, Reply] = {}
            self._fetch(open_, fresh.__setitem__)
            open_ = [t for t in open_ if not any(_alike(fresh[t].answer, own) for own in stored[t])]
        return not open_

    def answers(self, texts: Sequence[ModelInput]) -> list[Any]:
        numbers = dict.fromkeys(texts, 0)
        if is_repeating():
            self._drawn.update(numbers.keys())
            numbers = {text: self._drawn[text] for text in numbers}
        known = {text: self.cache.get(text, number) for text, number in numbers.items()}
        new = [text for text, own in known.items() if own is None]

        def keep(text: ModelInput, reply: Reply) -> None:
            known[text] = reply[:2]
            self.cache.put(text, numbers[text], reply[:2])

        self._fetch(new, keep)
        for text, (answer, fault) in known.items():
            if (met := hash((text, numbers[text]))) not in self._met:
                self._met.add(met)
                self.usage.cached += text not in new
                self.usage.faults.update(filter(None, [fault]))
                if numbers[text] and (first := self.cache.get(text, 0)):
                    self.usage.repeats += 1
                    self.usage.changes += _label(first[0]) != _label(answer)
        return [known[text][0] for text in texts]

    def _fetch(self, texts: list[ModelInput], keep: Callable[[ModelInput, Reply], None]) -> None:
        """After a failure no further request starts until the wait is over, and none is lost."""
        waiting = list(texts)

        def attempt() -> None:
            running: dict[concurrent.futures.Future[Reply], ModelInput] = {}
            failures, due = list[BaseException](), iter(list(waiting))

            def collect(futures: Any) -> None:
                for future in futures:
                    text = running.pop(future)
                    if error := future.exception():
                        failures.append(error)
                        continue
                    keep(text, reply := future.result())
                    waiting.remove(text)
                    self.usage.prompt_tokens += reply.tokens[0]
                    self.usage.completion_tokens += reply.tokens[1]

            with concurrent.futures.ThreadPoolExecutor(self.concurrency) as pool:
                try:
                    for text in due:
                        if len(running) == self.concurrency:
                            collect(concurrent.futures.wait(running, None, "FIRST_COMPLETED").done)
                        if failures:
                            break
                        self.spend()
                        running[pool.submit(self.ask, text)] = text
                finally:
                    collect(list(running))
            if failures:
                raise failures[0]

        retried(attempt)

    def spend(self) -> None:
        if self.max_requests is not None and self.usage.requests >= self.max_requests:
            raise OutOfRequests(
                f"The budget of {self.max_requests:,} requests is spent. With an output, --resume "
                "carries on under a new budget."
            )
        self.usage.requests += 1


def _label(answer: Any) -> Any:
    return int(np.argmax(answer)) if isinstance(answer, list) else answer


def _alike(first: Any, second: Any) -> bool:
    if isinstance(first, list | float) and np.shape(first) == np.shape(second):
        return bool(np.allclose(first, second, rtol=0, atol=_ALIKE))
    return bool(first == second)
