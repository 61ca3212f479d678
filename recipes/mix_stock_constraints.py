"""RELITC under TextAttack's constraints, with a name and all @handles protected."""

from textattack import Attack
from textattack.constraints.overlap import LevenshteinEditDistance
from textattack.constraints.pre_transformation import StopwordModification
from textattack.models.wrappers import ModelWrapper

from textattack_relitc import ProtectedWords, Relitc


def attack(model_wrapper: ModelWrapper) -> Attack:
    constraints = [
        StopwordModification(),
        LevenshteinEditDistance(30),
        ProtectedWords(["Acme"], patterns=[r"@\w+"]),
    ]
    return Relitc.build(model_wrapper, constraints=constraints)
