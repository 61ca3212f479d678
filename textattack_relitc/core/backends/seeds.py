"""A row's random numbers, which come from its seed whether or not other rows are under way."""

import contextlib
import random
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
import torch

from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.environment import digest


class Generators(NamedTuple):
    python: Any  # a `random.Random`, or the module
    torch: torch.Generator


_GLOBAL = Generators(random, torch.default_generator)
_current: ContextVar[Generators] = ContextVar("generators", default=_GLOBAL)


def generators() -> Generators:
    """What the code of a search draws from: the row's own generators, or else the global ones."""
    return _current.get()


def _seed(*parts: object) -> int:
    return int(digest(*parts), 16) % 2**32


@contextlib.contextmanager
def own_generators(*parts: object) -> Iterator[None]:
    """For an interleaved row. They give the numbers that the global ones give under `seeded`."""
    seed = _seed(*parts)
    token = _current.set(Generators(random.Random(seed), torch.Generator().manual_seed(seed)))
    try:
        yield
    finally:
        _current.reset(token)


@contextlib.contextmanager
def seeded(*parts: object) -> Iterator[None]:
    """Seed the global generators, from which other people's code draws, and put them back after."""
    seed = _seed(*parts)
    with exclusive(), contextlib.ExitStack() as after:
        after.callback(random.setstate, random.getstate())
        after.callback(np.random.set_state, np.random.get_state())
        after.callback(torch.set_rng_state, torch.get_rng_state())
        random.seed(seed)
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_initialized():
            after.callback(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
            torch.cuda.manual_seed_all(seed)
        if torch.backends.mps.is_available():
            after.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
            torch.mps.manual_seed(seed)
        yield
