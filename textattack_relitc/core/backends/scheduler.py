"""Several rows under way: their calls to a model go out as one batch, or run on several cores.

Each row runs in a greenlet of the caller's thread, so only one runs at a time and in a fixed order.
For batches, a row waits where it calls `shared`. Once all do, the call that most of them wait for
is made. For cores, a row makes the same calls as alone, and waits where it calls `apart`.
"""

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from concurrent.futures import Executor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import greenlet
import torch

from textattack_relitc.core.backends.compute import exclusive, outside_inference_mode

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 4  # times the rows in flight may have been started since the one that is due


class _Scheduler(NamedTuple):
    """As a row knows it."""

    task: greenlet.greenlet
    modes: tuple[Any, ...]  # when the row began
    helpers: Executor | None


_scheduler: ContextVar[_Scheduler | None] = ContextVar("scheduler", default=None)


class _Call(NamedTuple):
    key: Hashable
    run: Callable[[list[Any]], Iterable[Any]]
    items: Sequence[Any]


def _modes() -> tuple[Any, ...]:
    """What PyTorch keeps for the whole thread, and a row's code can change for a while."""
    casts = map(torch.is_autocast_enabled, ("cpu", "cuda", "mps"))
    return (*casts, torch.get_default_dtype(), torch.get_default_device())


def _may_yield() -> _Scheduler | None:
    """A row does not make way where the others would get modes that it has set."""
    scheduler = _scheduler.get()
    return scheduler if scheduler and scheduler.modes == _modes() else None


def is_interleaved() -> bool:
    return _may_yield() is not None


def is_batching() -> bool:
    """Whether `shared` would wait for other rows."""
    return (scheduler := _may_yield()) is not None and not scheduler.helpers


def apart(work: Callable[[], Result]) -> Result:
    """Native code that needs no lock, which a helper thread may run while other rows go on."""
    if not (scheduler := _may_yield()) or not scheduler.helpers:
        return work()
    started = scheduler.helpers.submit(work)
    with outside_inference_mode():
        scheduler.task.switch(None)
    return started.result()


def shared(
    key: Hashable,
    run: Callable[[list[Item]], Iterable[Result]],
    items: Sequence[Item],
    fallback: Callable[[list[Item]], Iterable[Result]] | None = None,
) -> list[Result]:
    """One result for each hashable item, from a call that also serves other rows with this `key`.

    `run` must use nothing that belongs to one row. If it fails for them all, each row makes its own
    call, by `fallback` if there is one, so that only the row at fault ends in error.
    """
    if not (scheduler := _may_yield()) or scheduler.helpers or not items:
        return list(run(list(items)))
    with outside_inference_mode():
        results = scheduler.task.switch(_Call(key, run, items))
    return list((fallback or run)(list(items))) if results is None else results


@dataclass(eq=False)
class _Row:
    task: greenlet.greenlet
    gradients: bool = True
    waits_for: Any = None  # a `_Call`, and in the end the job's result
    seconds: float = 0.0

    def resume(self, answer: Any) -> None:
        started = time.perf_counter()
        with torch.set_grad_enabled(self.gradients):
            self.waits_for = self.task.switch(answer)
            self.gradients = torch.is_grad_enabled()
        self.seconds += time.perf_counter() - started


def interleave(
    job: Callable[[Item], Result],
    items: Iterable[Item],
    width: int,
    helpers: Executor | None = None,
) -> Generator[tuple[Result, float], None, None]:
    """`job` of each item, in order, with up to `width` of them under way.

    Each result comes with its seconds: the row's own, and its share of the shared calls. A job must
    keep its state to itself, and draw from no global random generator. With `helpers`, the rows
    share cores and no calls.
    """

    def begin(start: tuple[greenlet.greenlet, Item]) -> Result:
        _scheduler.set(_Scheduler(start[0], _modes(), helpers))
        return job(start[1])

    rows: list[_Row] = []
    waiting = iter(items)
    try:
        while True:
            going = [row for row in rows if not row.task.dead]
            has_room = len(going) < width and len(rows) < _AHEAD * width
            if rows and rows[0].task.dead:
                done = rows.pop(0)
                yield done.waits_for, done.seconds
            elif has_room and (first := list(itertools.islice(waiting, 1))):
                rows.append(_Row(greenlet.greenlet(begin)))
                rows[-1].task.gr_context = copy_context()  # the user's model may read its own
                with exclusive():
                    rows[-1].resume((greenlet.getcurrent(), first[0]))
            elif going:
                with exclusive():
                    _serve(going) if helpers is None else _take_turns(going)
            else:
                return
    finally:
        for row in rows:
            if not row.task.dead:
                with exclusive(), torch.set_grad_enabled(row.gradients):
                    row.task.throw()


def _take_turns(rows: list[_Row]) -> None:
    """In a fixed order, and not as the helpers finish, so that a run can be repeated."""
    for row in rows:
        row.resume(None)


def _serve(rows: list[_Row]) -> None:
    by_key = defaultdict(list)
    for row in rows:
        by_key[row.waits_for.key].append(row)
    served = max(by_key.values(), key=len)
    calls = [row.waits_for for row in served]
    items, started = [item for call in calls for item in call.items], time.perf_counter()
    try:
        distinct = list(dict.fromkeys(items))
        results = dict(zip(distinct, calls[0].run(distinct), strict=True))
        answers: list[Any] = [[results[item] for item in call.items] for call in calls]
    except Exception:  # each row now meets the error, or does not, by itself
        answers = [None] * len(calls)
    each = (time.perf_counter() - started) / len(items)
    for row, call, answer in zip(served, calls, answers, strict=True):
        row.seconds += each * len(call.items)
        row.resume(answer)
