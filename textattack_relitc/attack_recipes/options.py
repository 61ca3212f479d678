"""The options that all recipes share, and sorting options out to the parts that take them."""

from collections.abc import Collection
from typing import Any

import numpy as np
from textattack.constraints import Constraint, PreTransformationConstraint

from textattack_relitc.constraints.protected import EditableFields, ProtectedWords
from textattack_relitc.core.errors import InputError, check_choice, check_count
from textattack_relitc.host.classifiers import CLASSIFIER_OPTIONS
from textattack_relitc.host.registration import constraint_named

_SHARED = (
    *CLASSIFIER_OPTIONS,
    "constraints",
    "protect",
    "protect_patterns",
    "fields",
    "seed",
    "query_budget",
    "batch_size",
    "max_texts_sent",
)


def plain(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were set, with NumPy's numbers and arrays as Python's."""
    return {
        name: value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        for name, value in options.items()
        if value is not None
    }


class Options:
    """A recipe's keyword options, checked against the names that it knows before anything loads."""

    def __init__(self, given: dict[str, Any], *own: Collection[str]) -> None:
        known = sorted({*_SHARED, *(name for names in own for name in names)})
        for name in given:
            check_choice("option", name, known)
        self.given = plain(given)

    def get(self, name: str, default: Any) -> Any:
        return self.given.get(name, default)

    def only(self, names: Collection[str]) -> dict[str, Any]:
        return {name: value for name, value in self.given.items() if name in names}

    def for_goal(self, own: Collection[str]) -> dict[str, Any]:
        options = self.only([*own, *CLASSIFIER_OPTIONS, "max_texts_sent"])
        for ours, theirs in (("query_budget", "query_budget"), ("batch_size", "model_batch_size")):
            if ours in self.given:
                check_count(ours, self.given[ours])
                options[theirs] = self.given[ours]
        return options

    def constraints(self) -> list[Any]:
        """The user's: objects, or names as `--constraints` takes them, and the protections."""
        given = self.given.get("constraints", [])
        constraints = list(map(_constraint, given if isinstance(given, list | tuple) else [given]))
        if "protect" in self.given or "protect_patterns" in self.given:
            constraints.append(
                ProtectedWords(
                    self.given.get("protect", ()), self.given.get("protect_patterns", ())
                )
            )
        if "fields" in self.given:
            constraints.append(EditableFields(self.given["fields"]))
        return constraints


def _constraint(choice: Any) -> Any:
    if isinstance(choice, Constraint | PreTransformationConstraint):
        return choice
    if not isinstance(choice, str):
        raise InputError(f"A constraint must be TextAttack's, or the name of one, not {choice!r}.")
    return constraint_named(choice)
