"""Progress on standard error, in a terminal, a log or a notebook."""

import contextlib
from collections.abc import Callable, Iterator

from tqdm.auto import tqdm

Progress = Callable[[str, int, int], None]


@contextlib.contextmanager
def stages(shown: bool = True) -> Iterator[Progress]:
    """A function to call with a stage's name, and the work done of its total.

    A stage that ends within two seconds shows nothing.
    """
    bars: dict[tuple[str, int], tqdm] = {}

    def advance(stage: str, done: int, total: int) -> None:
        if (stage, total) not in bars:
            close()
            options = {"unit": " texts", "delay": 2, "mininterval": 1, "disable": not shown}
            bars[stage, total] = tqdm(desc=stage, total=total, initial=done, **options)
        bars[stage, total].update(done - bars[stage, total].n)
        if done >= total:
            close()

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    try:
        yield advance
    finally:
        close()
