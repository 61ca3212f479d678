"""Readying an attack for several rows in flight."""

import types
from typing import Any

import lru
from textattack import Attack
from textattack.constraints import Constraint, PreTransformationConstraint
from textattack.goal_functions import GoalFunction
from textattack.search_methods import SearchMethod
from textattack.transformations import Transformation

from textattack_relitc.core.attribution import Shap
from textattack_relitc.core.counterfactual.evidence import WordScores
from textattack_relitc.core.counterfactual.proposers.editing import EditorProposer
from textattack_relitc.core.counterfactual.proposers.infilling import InfillingProposer
from textattack_relitc.core.models.classifier import Classifier

# TextAttack's parts keep a row's state on themselves. So does the classifier, and with it whatever
# asks the classifier on a row's account.
_PARTS = (
    Attack,
    GoalFunction,
    SearchMethod,
    Transformation,
    Constraint,
    PreTransformationConstraint,
)
_PER_ROW = (*_PARTS, Classifier, WordScores, EditorProposer, InfillingProposer)
_KNOWN_PACKAGES = ("textattack", "textattack_relitc")


def copy_for_row(value: Any, copies: dict[int, Any]) -> Any:
    """An attack with parts of its own, which share their models. `copies` has those made so far."""
    if isinstance(value, types.MethodType):
        return types.MethodType(value.__func__, copy_for_row(value.__self__, copies))
    if isinstance(value, list) and any(isinstance(each, _PER_ROW) for each in value):
        return [copy_for_row(each, copies) for each in value]
    if isinstance(value, lru.LRU):  # TextAttack's caches, which each row empties
        return lru.LRU(value.get_size())
    if isinstance(value, _PER_ROW) and id(value) not in copies:
        own = copies[id(value)] = object.__new__(type(value))
        vars(own).update({name: copy_for_row(each, copies) for name, each in vars(value).items()})
    return copies.get(id(value), value)


def may_draw_globally(attack: Attack) -> list[Any]:
    """The parts that may use the global random generators, which rows cannot share.

    Someone else's class is taken to do so unless it sets `random` to False.
    """
    search = attack.search_method
    parts = [getattr(part, "explainer", None) for part in (attack.goal_function, search)]
    parts += [*getattr(search, "proposers", ()), *getattr(search, "readers", ())]
    parts += attack.constraints + attack.pre_transformation_constraints
    return [
        part
        for part in parts
        if part is not None and type(part) is not Shap  # it draws from the row's own
        if getattr(part, "random", type(part).__module__.split(".")[0] not in _KNOWN_PACKAGES)
    ]
