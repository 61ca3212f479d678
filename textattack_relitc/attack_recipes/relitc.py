"""The two counterfactual recipes."""

from typing import Any

from textattack.attack_recipes import AttackRecipe

from textattack_relitc.attack_recipes.options import Options
from textattack_relitc.core.environment import log
from textattack_relitc.core.models.editor_store import PAPER_BASE
from textattack_relitc.goal_functions.counterfactual import CounterfactualGoal
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.search_methods.relitc_search import RelitcSearch
from textattack_relitc.transformations.conditional_infilling import ConditionalInfilling

_GOAL = ("target", "min_confidence")


class Relitc(RecordingAttack, AttackRecipe):
    """RELITC with our defaults: a steered editor, edits of any length, and minimal results."""

    @staticmethod
    def build(model_wrapper: Any, **options: Any) -> "Relitc":
        infilling = ("editor", "order", "top_k")
        searching = ("explainer", "max_fraction", "any_length", "num_counterfactuals")
        given = Options(options, _GOAL, infilling, searching)
        search, constraints = RelitcSearch("minimal", **given.only(searching)), given.constraints()
        goal = CounterfactualGoal(model_wrapper, **given.for_goal(_GOAL))
        transformation = ConditionalInfilling(goal.classifier, **given.only(infilling))
        return Relitc(goal, constraints, transformation, search, **given.only(["seed"]))


class RelitcBetti2023(RecordingAttack, AttackRecipe):
    """Betti, Abrate, Bonchi and Kaltenbrunner (2023), Algorithms 1 and 2 with their settings.

    "Relevance-based Infilling for Natural Language Counterfactuals", CIKM 2023.
    """

    @staticmethod
    def build(model_wrapper: Any, **options: Any) -> "RelitcBetti2023":
        infilling = ("editor", "order", "top_k", "top_p", "samples")
        searching = ("explainer", "max_fraction", "levels")
        given = Options(options, _GOAL, infilling, searching)
        # Rank words by Integrated Gradients, and bisect from 0 to 0.5 for how many to mask.
        search, constraints = RelitcSearch("paper", **given.only(searching)), given.constraints()
        goal = CounterfactualGoal(model_wrapper, **given.for_goal(_GOAL))
        # Refill them, the lowest entropy first: 15 samples, top-k 50, top-p 0.95.
        transformation = ConditionalInfilling(
            goal.classifier, base=PAPER_BASE, **given.only(infilling)
        )
        if not transformation.editor.fitted:
            log.warning(
                "With an untuned editor, relitc-paper is the paper's BERT baseline, not RELITC."
            )
        return RelitcBetti2023(goal, constraints, transformation, search, **given.only(["seed"]))
