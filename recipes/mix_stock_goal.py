"""RELITC's search under TextAttack's own goal, which starts from the gold label."""

from textattack import Attack
from textattack.goal_functions import UntargetedClassification
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import ConditionalInfilling, RelitcSearch


def attack(model_wrapper: ModelWrapper) -> Attack:
    goal = UntargetedClassification(model_wrapper)
    return Attack(goal, [], ConditionalInfilling(model_wrapper), RelitcSearch())
