"""Move the explanation with any of the four transformations."""

from textattack import Attack
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import ExplanationCombined


def attack(model_wrapper: ModelWrapper) -> Attack:
    return ExplanationCombined.build(model_wrapper)
