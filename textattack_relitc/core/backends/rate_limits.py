"""Reading from any client's error whether a service asks us to wait, and for how long."""

import contextlib
import datetime
import email.utils
import re
import time
from collections.abc import Iterator
from typing import Any

from textattack_relitc.core.errors import InputError

_SAYS_SO = re.compile(
    r"rate.?limit|too.?many.?requests|throttl|resource.?exhausted"
    r"|(?:: |http |code |status |error )429\b",
    re.IGNORECASE,
)
_SAYS_WHEN = re.compile(r"(?:retry|try again)[- ](?:after|in):? (\d.*)", re.IGNORECASE)
_PART = r"(\d+(?:\.\d+)?) ?(ms|milli|s|m|h)?[a-z]*"
_SECONDS_IN = {"ms": 1e-3, "milli": 1e-3, "": 1, "s": 1, "m": 60, "h": 3600}
_WAITS = ("retry-after-ms", "retry-after")
_RESETS = ("ratelimit-reset", "x-ratelimit-reset", "x-rate-limit-reset")
_FIRST_TIMESTAMP = 1e9
_DEEPEST_CAUSE = 5


def _carriers(error: BaseException) -> Iterator[Any]:
    """The error and its response, and those of its causes, since wrappers raise their own."""
    cause: BaseException | None = error
    for _ in range(_DEEPEST_CAUSE):
        if cause is None:
            return
        yield from (cause, getattr(cause, "response", None))
        cause = cause.__cause__ or cause.__context__


def status_of(error: BaseException) -> int | None:
    """The HTTP status of a failed request."""
    for carrier in _carriers(error):
        for name in ("status_code", "status", "code"):
            if isinstance(status := getattr(carrier, name, None), int) and 400 <= status < 600:
                return status
    return None


def is_rate_limit(error: BaseException) -> bool:
    return _says_limit(error) or named_wait(error) is not None


def _says_limit(error: BaseException) -> bool:
    if not isinstance(error, Exception) or isinstance(error, InputError):
        return False
    return status_of(error) == 429 or bool(_SAYS_SO.search(f"{type(error).__name__}: {error}"))


def named_wait(error: BaseException) -> float | None:
    """The seconds after which the service says to come back."""
    if isinstance(error, InputError):
        return None
    # A service sends the time of its limit's reset with every answer, whatever went wrong.
    names = _WAITS + _RESETS * _says_limit(error)
    for carrier in _carriers(error):
        given: Any = getattr(carrier, "headers", None)
        headers = {str(k).lower(): v for k, v in given.items()} if hasattr(given, "items") else {}
        said = [f"{headers[n]}{'ms' * n.endswith('-ms')}" for n in names if n in headers]
        for value in (*said, getattr(carrier, "retry_after", None)):
            if (seconds := _as_seconds(value)) is not None:
                return seconds
    found = _SAYS_WHEN.search(str(error))
    return _as_seconds(found[1]) if found else None


def _as_seconds(value: object) -> float | None:
    """Of a number, a timestamp, an HTTP date or a duration such as "1m30s"."""
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    written = str(value).strip().lower()
    with contextlib.suppress(ValueError):
        return max(0.0, email.utils.parsedate_to_datetime(written).timestamp() - time.time())
    if not (duration := re.match(f"(?:{_PART} ?)+", written)):
        return None
    seconds = sum(float(size) * _SECONDS_IN[unit] for size, unit in re.findall(_PART, duration[0]))
    return max(0.0, seconds - time.time()) if seconds > _FIRST_TIMESTAMP else seconds
