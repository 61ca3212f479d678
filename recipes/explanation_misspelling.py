"""Move the explanation with misspellings."""

from textattack import Attack
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import ExplanationMisspelling


def attack(model_wrapper: ModelWrapper) -> Attack:
    return ExplanationMisspelling.build(model_wrapper)
