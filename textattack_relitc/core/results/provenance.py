"""What made a result, as JSON: versions, model and method. A signature is that on one line."""

import dataclasses
import enum
import functools
import importlib.metadata
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from textattack_relitc.core.environment import VERSION
from textattack_relitc.core.results.credentials import (
    HIDDEN,
    masked,
    names_a_secret,
    safe_text,
    without_secrets,
)

VERSIONS = ("relitc", "textattack", "transformers", "captum")
METHOD = ("seed", "goal", "search", "transformation", "constraints")
PARTS = (*VERSIONS, "model", "labels", *METHOD)
CLASS, OBJECT = "$class", "$object"  # of an object with its settings, and of one with only a name

Provenance = dict[str, Any]

_DEPTH = 6  # of settings within settings; an object may well refer back to its owner
_BARE = re.compile(r"[\w@/:.+()-]+")


@functools.cache
def versions() -> dict[str, str]:
    return {VERSIONS[0]: VERSION} | {n: importlib.metadata.version(n) for n in VERSIONS[1:]}


def provenance_of(classifier: Any, **method: Any) -> Provenance:
    own = {"model": classifier.identity, "labels": list(classifier.labels)}
    return versions() | own | {name: as_data(value) for name, value in method.items()}


def as_data(value: Any, depth: int = _DEPTH, opaque: bool = False) -> Any:
    """The value as JSON, the same in every process and whatever its `repr` says.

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
        return masked(without_secrets(value)) if opaque else safe_text(value)
    if value is None or isinstance(value, int | float):
        return value if value is None or math.isfinite(value) else json.dumps(value)
    if hasattr(value, "__qualname__"):
        return {OBJECT: str(value.__qualname__)}
    return _compound(value, depth - 1, opaque) if depth else {OBJECT: type(value).__name__}


def _compound(value: Any, depth: int, opaque: bool) -> Any:
    opaque = opaque or isinstance(value, functools.partial)

    def settings(items: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
        # Not even a secret's digest is kept, so that a run can resume with a new key.
        return {
            safe_text(str(key)): HIDDEN if _is_secret(key, own) else as_data(own, depth, opaque)
            for key, own in items
        }

    if isinstance(value, Mapping):
        return settings(value.items())
    if (keys := _keys(value)) is not None:
        return {CLASS: type(value).__name__} | settings((k, getattr(value, k, None)) for k in keys)
    if isinstance(value, list | tuple | Set):
        members = [as_data(each, depth, opaque) for each in value]
        return sorted(members, key=printed) if isinstance(value, Set) else members
    return {OBJECT: type(value).__name__}


def _is_secret(name: object, value: Any) -> bool:
    return names_a_secret(name) and value is not None and not isinstance(value, bool)


def _keys(value: Any) -> Iterable[str] | None:
    if hasattr(value, "extra_repr_keys"):
        return value.extra_repr_keys()
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value) if field.repr]
    if isinstance(value, functools.partial):
        return ("func", "args", "keywords")
    return getattr(value, "_fields", None) if isinstance(value, tuple) else None


def printed(data: Any, quoted: bool = False) -> str:
    """What `as_data` gave, on one line."""
    if isinstance(data, str):
        is_bare = data == HIDDEN or (not quoted and _BARE.fullmatch(data))
        return data if is_bare else json.dumps(data, ensure_ascii=False).replace("|", r"\u007c")
    if isinstance(data, list):
        return f"[{','.join(printed(each, True) for each in data)}]"
    if not isinstance(data, dict):
        return str(data)
    if OBJECT in data:
        return str(data[OBJECT])
    if CLASS in data:
        settings = (f"{key}={printed(own)}" for key, own in data.items() if key != CLASS)
        return f"{data[CLASS]}({','.join(settings)})"
    items = (f"{printed(key, True)}:{printed(own, True)}" for key, own in data.items())
    return "{" + ",".join(sorted(items)) + "}"


def describe(value: Any) -> str:
    return printed(as_data(value))


def printed_part(provenance: Mapping[str, Any], name: str) -> str:
    part = provenance.get(name, "unknown")
    if name not in METHOD:
        return ",".join(part) if isinstance(part, list) else str(part)
    if isinstance(part, list):
        return ("," if name == "constraints" else "+").join(map(printed, part)) or "none"
    return printed(part)


def signature_of(provenance: Mapping[str, Any]) -> str:
    return "|".join(f"{n}:{printed_part(provenance, n)}" for n in PARTS if n in provenance)


def differences(provenances: Sequence[Mapping[str, Any]]) -> list[str]:
    """The parts in which they differ; versions with their values."""
    values = {n: list(dict.fromkeys(printed_part(p, n) for p in provenances)) for n in PARTS}
    return [
        f"{name} {' and '.join(found)}" if name in VERSIONS else name
        for name, found in values.items()
        if len(found) > 1
    ]


def component(provenance: Mapping[str, Any], part: str, kind: str) -> dict[str, Any]:
    """The settings of the first component of this class in a part; none if there is none."""
    found = provenance.get(part)
    listed = found if isinstance(found, list) else [found]
    return next((own for own in listed if isinstance(own, dict) and own.get(CLASS) == kind), {})
