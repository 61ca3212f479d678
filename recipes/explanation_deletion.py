"""Move the explanation by deleting words that it rates least."""

from textattack import Attack
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import ExplanationDeletion


def attack(model_wrapper: ModelWrapper) -> Attack:
    return ExplanationDeletion.build(model_wrapper)
