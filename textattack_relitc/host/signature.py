"""One string that names all that lies behind a result."""

import functools
import importlib.metadata
import re
from typing import Any

from textattack import Attack

from textattack_relitc.core.environment import VERSION


@functools.cache
def _versions() -> str:
    libraries = ("textattack", "transformers", "captum")
    return "|".join(
        [f"relitc:{VERSION}", *(f"{n}:{importlib.metadata.version(n)}" for n in libraries)]
    )


def _describe(part: Any) -> str:
    """A component's class and settings, as TextAttack prints them, on one line."""
    if hasattr(part, "transformations"):
        return "+".join(map(_describe, part.transformations))
    values = {key: getattr(part, key, None) for key in part.extra_repr_keys()}
    settings = ",".join(f"{k}={sorted(v) if isinstance(v, set) else v}" for k, v in values.items())
    # An address in memory would make a run differ from its own resumption.
    return " ".join(re.sub(r" at 0x\w+", "", f"{type(part).__name__}({settings})").split())


def signature(attack: Attack) -> str:
    classifier = attack.goal_function.classifier
    constraints = attack.pre_transformation_constraints + attack.constraints
    parts = {
        "model": f"{classifier.name}@{classifier.fingerprint}",
        "labels": ",".join(classifier.labels),
        "seed": attack.seed,
        "goal": _describe(attack.goal_function),
        "search": _describe(attack.search_method),
        "transformation": _describe(attack.transformation),
        "constraints": ",".join(map(_describe, constraints)) or "none",
    }
    return "|".join([_versions(), *(f"{key}:{value}" for key, value in parts.items())])
