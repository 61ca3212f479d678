"""What a run that stops early leaves to its caller."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from textattack_relitc.core.results.records import Record


@contextlib.contextmanager
def keeping(finished: Callable[[], Sequence[Record]]) -> Iterator[None]:
    """Any exception, Ctrl-C among them, gets the finished rows as its `records`."""
    try:
        yield
    except BaseException as stop:
        vars(stop)["records"] = finished()
        raise
