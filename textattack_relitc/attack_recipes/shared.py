"""What every recipe makes of the options that they all take."""

from typing import Any, TypeVar

from textattack.constraints import Constraint, PreTransformationConstraint

from textattack_relitc.configs.recipes import RecipeOptions
from textattack_relitc.constraints.protected import EditableFields, ProtectedWords
from textattack_relitc.core.errors import InputError
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.host.registration import constraint_named

Attack = TypeVar("Attack", bound=RecordingAttack)


def goal_options(options: RecipeOptions, *own: str) -> dict[str, Any]:
    batches = {"model_batch_size": options.batch_size} if options.batch_size else {}
    return options.for_classifier | options.pick(*own, "max_texts_sent", "query_budget") | batches


def constraints_of(options: RecipeOptions) -> list[Any]:
    """The user's: objects, or names as `--constraints` takes them, and the protections."""
    constraints = list(map(_constraint, options.constraints))
    if options.protect or options.protect_patterns:
        constraints.append(ProtectedWords(options.protect or (), options.protect_patterns or ()))
    if options.fields is not None:
        constraints.append(EditableFields(options.fields))
    return constraints


def _constraint(choice: Any) -> Any:
    if isinstance(choice, Constraint | PreTransformationConstraint):
        return choice
    if not isinstance(choice, str):
        raise InputError(f"A constraint must be TextAttack's, or the name of one, not {choice!r}.")
    return constraint_named(choice)


def with_options(recording: Attack, options: RecipeOptions, **recipe: str) -> Attack:
    """The attack, whose records will hold what it was built with."""
    recording._options = options.stored() | recipe
    return recording
