"""Single values made fit for the page."""

import json
import math
from collections.abc import Mapping
from typing import Any

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.credentials import without_secrets
from textattack_relitc.core.text.display import printable

MALFORMED = (AttributeError, LookupError, TypeError, ValueError)  # what a wrong shape raises

_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False)


def to_json(value: Any) -> str:
    """JSON on one line and with no "<", so that it cannot end the element that holds it."""
    return _ENCODER.encode(value).replace("<", "\\u003c")


def number(value: Any, places: int = 4) -> float | None:
    """The value rounded, or None if it is missing or not finite."""
    return round(float(value), places) if value is not None and math.isfinite(value) else None


def shown(value: Any) -> str | None:
    """A label, an id or a name as safe text."""
    return None if value is None else printable(str(value))


def shown_signature(signature: str) -> str:
    """An earlier release may have stored a credential in it."""
    return printable(without_secrets(signature))


def model_of(config: Mapping[str, Any], which: str = "model") -> str:
    """The classifier that a config names, with its fingerprint; empty if it names none."""
    return printable(str(config.get("provenance", {}).get(which, "")))


def refusal(what: str, error: Exception) -> InputError:
    """The user's version of one of the `MALFORMED` errors."""
    cause = f"it lacks the key {error}" if isinstance(error, KeyError) else error
    return InputError(f"{what} is malformed: {cause}.")
