"""The two counterfactual recipes."""

import dataclasses
from typing import Any

from textattack.attack_recipes import AttackRecipe

from textattack_relitc.attack_recipes.options import Options
from textattack_relitc.core.counterfactual.proposers.instruction import InstructionProposer
from textattack_relitc.core.counterfactual.settings import SearchSettings
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.editor_store import EDITOR_BASE, PAPER_BASE, paper_editor
from textattack_relitc.goal_functions.counterfactual import CounterfactualGoal
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.search_methods.relitc_search import RelitcSearch
from textattack_relitc.transformations.conditional_infilling import ConditionalInfilling

_GOAL = ("target", "min_confidence")
_INFILLING = ("editor", "order", "top_k", "examples")
_SEARCH = ("explainer", "max_fraction", "any_length", "num_counterfactuals", "readers")
_READER_MODELS = ("label_model", "hypothesis")
_SETTINGS = tuple(SearchSettings.__dataclass_fields__)
_OWN = ("settings", "proposers", "instruction_model", "instruction_server")


class Relitc(RecordingAttack, AttackRecipe):
    """RELITC with our defaults: the smallest edit that reads well and has the new label."""

    @staticmethod
    def build(model_wrapper: Any, **options: Any) -> "Relitc":
        given = Options(options, _GOAL, _INFILLING, _SEARCH, _READER_MODELS, _SETTINGS, _OWN)
        search = RelitcSearch(
            "minimal",
            settings=_settings(given),
            proposers=_proposers(given),
            **given.only(_SEARCH + _READER_MODELS),
        )
        constraints = given.constraints()
        goal = CounterfactualGoal(model_wrapper, **given.for_goal(_GOAL))
        infilling = ConditionalInfilling(
            goal.classifier, base=EDITOR_BASE, **given.only(_INFILLING)
        )
        return Relitc(goal, constraints, infilling, search, **given.only(["seed"]))


def _settings(given: Options) -> Any:
    """A field of the settings can also be an option, which a command line can spell."""
    settings = given.get("settings", SearchSettings())
    fields = given.only(_SETTINGS)
    return dataclasses.replace(settings, **fields) if fields else settings


def _proposers(given: Options) -> list[Any]:
    proposers = given.get("proposers", [])
    proposers = list(proposers) if isinstance(proposers, list | tuple) else [proposers]
    model, server = (given.get(f"instruction_{key}", None) for key in ("model", "server"))
    if server is not None and model is None:
        raise InputError("instruction_server needs instruction_model, the server's name for one.")
    return proposers if model is None else [*proposers, InstructionProposer(model, server)]


class RelitcBetti2023(RecordingAttack, AttackRecipe):
    """Betti, Abrate, Bonchi and Kaltenbrunner (2023), Algorithms 1 and 2 with their settings.

    "Relevance-based Infilling for Natural Language Counterfactuals", CIKM 2023.
    """

    @staticmethod
    def build(model_wrapper: Any, **options: Any) -> "RelitcBetti2023":
        infilling = ("order", "top_k", "top_p", "samples")
        searching = ("explainer", "max_fraction", "levels")
        given = Options(options, _GOAL, ["editor"], infilling, searching)
        # Rank words by Integrated Gradients, and bisect from 0 to 0.5 for how many to mask.
        search, constraints = RelitcSearch("paper", **given.only(searching)), given.constraints()
        goal = CounterfactualGoal(model_wrapper, **given.for_goal(_GOAL))
        # Refill them, the lowest entropy first: 15 samples, top-k 50, top-p 0.95.
        editor = given.get("editor", None) or paper_editor(goal.classifier)
        transformation = ConditionalInfilling(
            goal.classifier, editor, base=PAPER_BASE, **given.only(infilling)
        )
        if not transformation.editor.fitted:
            log.warning(
                "With an untuned editor, relitc-paper is the paper's BERT baseline, not RELITC."
            )
        return RelitcBetti2023(goal, constraints, transformation, search, **given.only(["seed"]))
