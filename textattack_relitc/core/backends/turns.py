"""One thread at a time works with the models, and a long search can let quick work go first."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_turn = threading.RLock()
_held = threading.local()  # `depth`: how often this thread holds the turn
_waiting: set[int] = set()  # threads
_checkpoint: ContextVar[Callable[[], None] | None] = ContextVar("checkpoint", default=None)


@contextlib.contextmanager
def turn() -> Iterator[None]:
    _waiting.add(threading.get_ident())
    try:
        with _turn:
            _waiting.discard(threading.get_ident())
            _held.depth = getattr(_held, "depth", 0) + 1
            try:
                yield
            finally:
                _held.depth -= 1
    finally:
        _waiting.discard(threading.get_ident())  # the wait itself can be interrupted


@contextlib.contextmanager
def giving_way(checkpoint: Callable[[], None]) -> Iterator[None]:
    """In here `aside` takes effect. `checkpoint` is called there, and may raise to end the work."""
    token = _checkpoint.set(checkpoint)
    try:
        yield
    finally:
        _checkpoint.reset(token)


@contextlib.contextmanager
def aside() -> Iterator[None]:
    """Around work that leaves the classifier alone, so that other threads may use it meanwhile."""
    checkpoint, depth = _checkpoint.get(), getattr(_held, "depth", 0)
    if checkpoint is None or not depth:
        yield
        return
    checkpoint()
    _held.depth = 0
    for _ in range(depth):
        _turn.release()
    try:
        yield
    finally:
        while _waiting:  # a lock is not fair to them
            time.sleep(0.002)
        for _ in range(depth):
            _turn.acquire()
        _held.depth = depth
    checkpoint()
