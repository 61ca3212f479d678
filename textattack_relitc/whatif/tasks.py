"""Long work in a thread of its own, whose results the page fetches as they arrive."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from textattack_relitc.core.backends.turns import giving_way
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import first_line
from textattack_relitc.core.text.display import printable


class _Cancelled(BaseException):
    """A row survives any `Exception`, and must not survive this."""


@dataclass
class _Task:
    number: int
    results: list[Any] = field(default_factory=list)
    error: str | None = None
    is_done: bool = False
    is_cancelled: bool = False

    def check(self) -> None:
        if self.is_cancelled:
            raise _Cancelled


class Tasks:
    """One runs at a time, since they share the attacks. A new one cancels the last."""

    def __init__(self) -> None:
        self._latest = _Task(0, is_done=True)
        self._starting, self._running = threading.Lock(), threading.Lock()

    def start(self, results: Iterator[Any]) -> int:
        with self._starting:
            self._latest.is_cancelled = True
            self._latest = task = _Task(self._latest.number + 1)
        threading.Thread(target=self._run, args=(task, results), daemon=True).start()
        return task.number

    def _run(self, task: _Task, results: Iterator[Any]) -> None:
        try:
            with self._running, giving_way(task.check):
                task.check()
                for result in results:
                    task.check()
                    task.results.append(result)
        except _Cancelled:
            pass
        except Exception as error:  # the user's own model
            log.debug("A search failed.", exc_info=True)
            task.error = printable(first_line(error))
        finally:
            task.is_done = True

    def state(self, number: int) -> dict[str, Any]:
        task = self._latest
        if task.number != number:
            return {"results": [], "isDone": True, "failure": "A newer search took its place."}
        is_done = task.is_done or task.is_cancelled  # read first, so that no result is missed
        return {"results": list(task.results), "isDone": is_done, "failure": task.error}

    def cancel(self, number: int) -> dict[str, Any]:
        task = self._latest
        task.is_cancelled |= task.number == number
        return self.state(number)
