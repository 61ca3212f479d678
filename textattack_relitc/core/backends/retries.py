"""Asking a remote model again after a passing failure."""

from collections.abc import Callable
from typing import TypeVar

import tenacity

from textattack_relitc.core.backends.compute import out_of_memory
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import BudgetSpent

Result = TypeVar("Result")

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.5

# Each client library has errors of its own for an outage, so the list is of those that are none.
_LASTING = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    BudgetSpent,
    ImportError,
    LookupError,
    MemoryError,
    NameError,
    NotImplementedError,
    TypeError,
    ValueError,
)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, OSError):  # some of `requests`' errors are ValueErrors as well
        return True
    return isinstance(error, Exception) and not (
        isinstance(error, _LASTING) or out_of_memory(error)
    )


def _announce(state: tenacity.RetryCallState) -> None:
    kind = type(state.outcome and state.outcome.exception()).__name__
    warn_once(f"The model raised {kind}. Such calls are tried up to {ATTEMPTS} times.")


def retried(call: Callable[[], Result], affordable: Callable[[], bool] = lambda: True) -> Result:
    """`call()`, repeated after waits that double, for as long as another try is `affordable`."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(lambda error: _may_pass(error) and affordable()),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(FIRST_WAIT_SECONDS),
        before_sleep=_announce,
        reraise=True,
    )(call)
