"""The recipes that attack explanations.

Atmakuri, Chheda, Kandula, Yadav, Lee and Tuinhof (2022), "Robustness of Explanation Methods for
NLP Models".
"""

from typing import Any, ClassVar

from textattack.attack_recipes import AttackRecipe
from textattack.transformations import CompositeTransformation

from textattack_relitc.attack_recipes.options import Options
from textattack_relitc.constraints.max_words_edited import MaxWordsEdited
from textattack_relitc.constraints.sentence_similarity import SentenceSimilarity
from textattack_relitc.core.lexicon.context import load_masked_lm
from textattack_relitc.core.models.editor_store import DEFAULT_BASE
from textattack_relitc.core.scoring.content import CONTENT_MODEL
from textattack_relitc.goal_functions.explanation_shift import ExplanationShiftGoal
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.host.devices import current_device
from textattack_relitc.search_methods.greedy_explanation_shift import GreedyExplanationShift
from textattack_relitc.transformations.deletion import LeastRelevantDeletion
from textattack_relitc.transformations.inflection import WordSwapInflection
from textattack_relitc.transformations.misspelling import WordSwapMisspelling
from textattack_relitc.transformations.synonym import WordSwapSynonym

_GOAL = ("explainer", "measure", "threshold", "alignment")
_SEARCH = ("search", "width")
_LIMITS = ("max_changed", "min_similarity", "similarity_model")
# All five recipes take all of these, so that one set of options can be looped over them.
_RESOURCES = ("misspellings", "recognisable", "synonyms", "masked_lm")


class _ExplanationRecipe(RecordingAttack, AttackRecipe):
    kinds: ClassVar[tuple[str, ...]]

    @classmethod
    def build(cls, model_wrapper: Any, **options: Any) -> "_ExplanationRecipe":
        given = Options(options, _GOAL, _SEARCH, _LIMITS, _RESOURCES)
        search = GreedyExplanationShift(**given.only(_SEARCH))
        # At most 30% of the words change, ...
        constraints = [MaxWordsEdited(given.get("max_changed", 0.3)), *given.constraints()]
        # ... the label stays while the cosine of the two explanations falls below 0.5, ...
        goal = ExplanationShiftGoal(model_wrapper, **given.for_goal(_GOAL))
        transformations = _transformations(cls.kinds, goal, given)
        # ... and the text keeps its meaning.
        if least := given.get("min_similarity", 0.7):
            constraints.append(
                SentenceSimilarity(least, given.get("similarity_model", CONTENT_MODEL))
            )
        transformation = (
            CompositeTransformation(transformations) if transformations[1:] else transformations[0]
        )
        return cls(goal, constraints, transformation, search, **given.only(["seed"]))


def _transformations(
    kinds: tuple[str, ...], goal: ExplanationShiftGoal, given: Options
) -> list[Any]:
    made: list[Any] = []
    if "misspelling" in kinds:
        made.append(WordSwapMisspelling(**given.only(["misspellings", "recognisable"])))
    if "synonym" in kinds or "inflection" in kinds:
        lm = load_masked_lm(given.get("masked_lm", DEFAULT_BASE), current_device())
        if "synonym" in kinds:
            made.append(WordSwapSynonym(**given.only(["synonyms"]), masked_lm=lm))
        if "inflection" in kinds:
            made.append(WordSwapInflection(masked_lm=lm))
    if "deletion" in kinds:
        made.append(LeastRelevantDeletion(goal))
    return made


class ExplanationMisspelling(_ExplanationRecipe):
    """Moves the explanation with misspellings."""

    kinds = ("misspelling",)


class ExplanationSynonym(_ExplanationRecipe):
    """Moves the explanation with synonyms."""

    kinds = ("synonym",)


class ExplanationInflection(_ExplanationRecipe):
    """Moves the explanation with other forms of the same words."""

    kinds = ("inflection",)


class ExplanationDeletion(_ExplanationRecipe):
    """Moves the explanation by deleting the words that it rates least."""

    kinds = ("deletion",)


class ExplanationCombined(_ExplanationRecipe):
    """Moves the explanation with any of the four transformations at each step."""

    kinds = ("misspelling", "synonym", "inflection", "deletion")
