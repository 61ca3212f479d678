"""Asking a remote model again after a passing failure, and waiting out a rate limit."""

from collections.abc import Callable
from typing import TypeVar

import tenacity

from textattack_relitc.core.backends.compute import out_of_memory
from textattack_relitc.core.backends.rate_limits import is_rate_limit, named_wait, status_of
from textattack_relitc.core.environment import log, warn_once
from textattack_relitc.core.errors import BudgetSpent, OutOfRequests

Result = TypeVar("Result")

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.5
_ATTEMPTS_AT_A_LIMIT = 9  # their waits add up to two minutes, and most limits count by the minute
_ATTEMPTS_AT_NAMED_TIMES = 30
_MOST_SECONDS = 3600
_NOTICEABLE_SECONDS = 5
_PASSING_STATUSES = (408, 409, 425)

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
    OutOfRequests,
    TypeError,
    ValueError,
)


def _may_pass(error: BaseException) -> bool:
    if status := status_of(error):
        return status >= 500 or status in _PASSING_STATUSES
    if isinstance(error, OSError):  # some of `requests`' errors are ValueErrors as well
        return True
    return isinstance(error, Exception) and not (
        isinstance(error, _LASTING) or out_of_memory(error)
    )


def _error(state: tenacity.RetryCallState) -> BaseException:
    error = state.outcome.exception() if state.outcome else None
    assert error is not None
    return error


def _seconds(state: tenacity.RetryCallState) -> float:
    if (named := named_wait(_error(state))) is not None:
        return max(named, FIRST_WAIT_SECONDS)
    return FIRST_WAIT_SECONDS * 2 ** min(state.attempt_number - 1, _ATTEMPTS_AT_A_LIMIT - 2)


def _gives_up(state: tenacity.RetryCallState) -> bool:
    error = _error(state)
    if (named := named_wait(error)) is not None:
        too_long = state.idle_for + named > _MOST_SECONDS
        return too_long or state.attempt_number >= _ATTEMPTS_AT_NAMED_TIMES
    return state.attempt_number >= (_ATTEMPTS_AT_A_LIMIT if is_rate_limit(error) else ATTEMPTS)


def _announce(state: tenacity.RetryCallState) -> None:
    error = _error(state)
    if not is_rate_limit(error):
        kind = type(error).__name__
        warn_once(f"The model raised {kind}. Such calls are tried up to {ATTEMPTS} times.")
    elif (seconds := _seconds(state)) >= _NOTICEABLE_SECONDS:
        log.info("The model has reached its rate limit. Waiting %.0f seconds.", seconds)


def retried(
    call: Callable[[], Result], worth_it: Callable[[BaseException], bool] = lambda _: True
) -> Result:
    """`call()`, repeated after a rate limit, and after another passing failure if `worth_it`."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(
            lambda error: is_rate_limit(error) or (_may_pass(error) and worth_it(error))
        ),
        stop=_gives_up,
        wait=_seconds,
        before_sleep=_announce,
        reraise=True,
    )(call)
