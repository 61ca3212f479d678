"""Signatures: describing settings by their plain named fields, and reading the parts back."""

import dataclasses
import enum
import functools
import json
import os
import re
from collections.abc import Iterable, Mapping, Set
from typing import Any

from textattack_relitc.core.results.credentials import (
    HIDDEN,
    masked,
    names_a_secret,
    safe_text,
    without_secrets,
)

VERSIONS = ("relitc", "textattack", "transformers", "captum")
SETTINGS = ("model", "labels", "seed", "goal", "search", "transformation", "constraints")

_DEPTH = 6  # of settings within settings; an object may well refer back to its owner
_BARE = re.compile(r"[\w@/:.+()-]+")
_BOUNDARY = re.compile(rf"\|(?=(?:{'|'.join(VERSIONS + SETTINGS)}):)")


def describe(value: Any, depth: int = _DEPTH, opaque: bool = False) -> str:
    """The value on one line, the same in every process and whatever its `repr` says.

    An object is its class's name and its settings: those in `extra_repr_keys()`, or a dataclass's
    fields. Any other object is only its class's name, and a function is its own name.

    Credentials are left out. Any string that is bound to a function may be one, so those are
    `opaque`: only a digest of them is written.
    """
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, os.PathLike | re.Pattern):
        value = value.pattern if isinstance(value, re.Pattern) else os.fspath(value)
    if getattr(value, "ndim", None) == 0:  # a number of NumPy's or PyTorch's
        value = value.item()
    if isinstance(value, str):
        value = _shown(value, opaque)
        return str(value) if _BARE.fullmatch(value) else _quoted(value)
    if value is None or isinstance(value, int | float):
        return json.dumps(value) if isinstance(value, float) else str(value)
    if hasattr(value, "__qualname__"):
        return str(value.__qualname__)
    return _compound(value, depth - 1, opaque) if depth else type(value).__name__


def _shown(text: str, opaque: bool) -> str:
    return masked(without_secrets(text)) if opaque else safe_text(text)


def _compound(value: Any, depth: int, opaque: bool) -> str:
    opaque = opaque or isinstance(value, functools.partial)

    def member(each: Any, opaque: bool = opaque) -> str:
        is_text = isinstance(each, str)
        return _quoted(_shown(each, opaque)) if is_text else describe(each, depth, opaque)

    if isinstance(value, Mapping):
        items = (
            f"{member(key, opaque=False)}:{HIDDEN if _is_secret(key, each) else member(each)}"
            for key, each in value.items()
        )
        return "{" + ",".join(sorted(items)) + "}"
    if (keys := _keys(value)) is not None:
        settings = (
            f"{key}={HIDDEN if _is_secret(key, each) else describe(each, depth, opaque)}"
            for key in keys
            for each in [getattr(value, key, None)]
        )
        return f"{type(value).__name__}({','.join(settings)})"
    if isinstance(value, list | tuple | Set):
        members = list(map(member, value))
        return f"[{','.join(sorted(members) if isinstance(value, Set) else members)}]"
    return type(value).__name__


def _is_secret(name: object, value: Any) -> bool:
    """Not even its digest is kept, so that a run can resume with a new key."""
    return names_a_secret(name) and value is not None and not isinstance(value, bool)


def _keys(value: Any) -> Iterable[str] | None:
    if hasattr(value, "extra_repr_keys"):
        return value.extra_repr_keys()
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value) if field.repr]
    if isinstance(value, functools.partial):
        return ("func", "args", "keywords")
    return getattr(value, "_fields", None) if isinstance(value, tuple) else None


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("|", r"\u007c")


def parts_of(signature: str) -> dict[str, str]:
    """By name: each of `VERSIONS` and `SETTINGS` that the signature has."""
    return dict(part.partition(":")[::2] for part in _BOUNDARY.split(signature) if part)


def differences(signatures: Iterable[str]) -> list[str]:
    """The parts in which the signatures differ; versions with their values."""
    parts = list(map(parts_of, signatures))
    values = {
        name: list(dict.fromkeys(each.get(name, "unknown") for each in parts))
        for name in VERSIONS + SETTINGS
    }
    return [
        f"{name} {' and '.join(found)}" if name in VERSIONS else name
        for name, found in values.items()
        if len(found) > 1
    ]
