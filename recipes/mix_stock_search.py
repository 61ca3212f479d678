"""A counterfactual from our editor, found by TextAttack's beam search."""

from textattack import Attack
from textattack.constraints.pre_transformation import RepeatModification
from textattack.models.wrappers import ModelWrapper
from textattack.search_methods import BeamSearch

from textattack_relitc import ConditionalInfilling, CounterfactualGoal, RecordingAttack


def attack(model_wrapper: ModelWrapper) -> Attack:
    goal = CounterfactualGoal(model_wrapper)
    infilling = ConditionalInfilling(model_wrapper, samples=3)
    return RecordingAttack(goal, [RepeatModification()], infilling, BeamSearch(beam_width=2))
