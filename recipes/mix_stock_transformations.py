"""Move the explanation with two of TextAttack's typos and one of our transformations."""

from textattack import Attack
from textattack.models.wrappers import ModelWrapper
from textattack.transformations import (
    CompositeTransformation,
    WordSwapNeighboringCharacterSwap,
    WordSwapQWERTY,
)

from textattack_relitc import (
    ExplanationShiftGoal,
    GreedyExplanationShift,
    LeastRelevantDeletion,
    MaxWordsEdited,
    RecordingAttack,
)


def attack(model_wrapper: ModelWrapper) -> Attack:
    goal = ExplanationShiftGoal(model_wrapper)
    edits = CompositeTransformation(
        [WordSwapQWERTY(), WordSwapNeighboringCharacterSwap(), LeastRelevantDeletion(goal)]
    )
    return RecordingAttack(goal, [MaxWordsEdited(0.3)], edits, GreedyExplanationShift())
