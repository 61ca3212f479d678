"""The errors that the package raises on purpose, and the checks that raise them."""

import difflib
from collections.abc import Collection, Sequence
from numbers import Integral, Real
from typing import Any

from textattack_relitc.core.redaction import redacted


class _Redacted(Exception):
    """Its message may quote an address or another library's error, and shows no credential."""

    def __str__(self) -> str:
        return redacted(super().__str__())


class InputError(_Redacted, ValueError):
    """A model, file or option cannot be used. The message names the cause."""


class RunError(_Redacted, RuntimeError):
    """A run could not finish although its input was sound.

    Attributes:
        records: The rows so far, when `explain` or `audit` stops because rows keep failing.
    """

    records: Sequence[Any] = ()


class UnusableModel(InputError):
    """The classifier has shown that none of its answers can be relied on. It ends the run."""


class OutOfRequests(RunError):
    """The budget of the whole run is spent. It ends the run, which can be resumed."""


class StartOver(RunError):
    """Something that a row took for granted of the classifier is not so. The row begins again."""


class RequirementError(AssertionError):
    """A run finished, and a requirement on its figures does not hold. The message says which."""


class BudgetSpent(Exception):
    """The classifier may not be asked about more texts. A search keeps the best that it has."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if isinstance(value, str) and value in choices:
        return
    close = difflib.get_close_matches(str(value), list(choices), n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"Unknown {name} {value!r}.{hint} Choose from: {', '.join(choices)}.")


def check_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}.")


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be True or False, not {value!r}.")


def check_range(name: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")


def first_line(error: BaseException) -> str:
    """What a library's long exception says first, without credentials."""
    return redacted(next(iter(str(error).strip().splitlines()), type(error).__name__))
