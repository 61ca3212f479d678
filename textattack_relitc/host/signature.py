"""One string that names all that lies behind a result."""

import functools
import importlib.metadata
from typing import Any

from textattack import Attack

from textattack_relitc.core.environment import VERSION
from textattack_relitc.core.results.signatures import VERSIONS, describe


@functools.cache
def _versions() -> str:
    own, *libraries = VERSIONS
    return "|".join(
        [f"{own}:{VERSION}", *(f"{n}:{importlib.metadata.version(n)}" for n in libraries)]
    )


def _describe(part: Any) -> str:
    if hasattr(part, "transformations"):
        return "+".join(map(_describe, part.transformations))
    return describe(part)


def signature(attack: Attack) -> str:
    classifier = attack.goal_function.classifier
    constraints = attack.pre_transformation_constraints + attack.constraints
    parts = {
        "model": classifier.identity,
        "labels": ",".join(classifier.labels),
        "seed": attack.seed,
        "goal": _describe(attack.goal_function),
        "search": _describe(attack.search_method),
        "transformation": _describe(attack.transformation),
        "constraints": ",".join(map(_describe, constraints)) or "none",
    }
    return "|".join([_versions(), *(f"{key}:{value}" for key, value in parts.items())])
