"""RELITC with our defaults."""

from textattack import Attack
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import Relitc


def attack(model_wrapper: ModelWrapper) -> Attack:
    return Relitc.build(model_wrapper)
