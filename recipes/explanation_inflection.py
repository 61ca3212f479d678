"""Move the explanation with inflections."""

from textattack import Attack
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import ExplanationInflection


def attack(model_wrapper: ModelWrapper) -> Attack:
    return ExplanationInflection.build(model_wrapper)
