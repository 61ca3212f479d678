"""RELITC with the paper's settings."""

from textattack import Attack
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import RelitcBetti2023


def attack(model_wrapper: ModelWrapper) -> Attack:
    return RelitcBetti2023.build(model_wrapper)
