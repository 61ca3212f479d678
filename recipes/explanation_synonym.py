"""Move the explanation with synonyms."""

from textattack import Attack
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import ExplanationSynonym


def attack(model_wrapper: ModelWrapper) -> Attack:
    return ExplanationSynonym.build(model_wrapper)
