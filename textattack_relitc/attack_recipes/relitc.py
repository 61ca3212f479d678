"""The two counterfactual recipes."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from textattack.attack_recipes import AttackRecipe

from textattack_relitc.attack_recipes.options import Options
from textattack_relitc.core.attribution import ExplainerChoice
from textattack_relitc.core.counterfactual.interfaces import Proposer, Reader
from textattack_relitc.core.counterfactual.proposers.instruction import InstructionProposer
from textattack_relitc.core.counterfactual.search.settings import SearchSettings
from textattack_relitc.core.environment import DEFAULT_SEED, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.editor_store import PAPER_BASE, paper_editor
from textattack_relitc.goal_functions.counterfactual import CounterfactualGoal
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.search_methods.relitc_search import RelitcSearch
from textattack_relitc.transformations.conditional_infilling import ConditionalInfilling

_GOAL = ("target", "min_confidence")
_INFILLING = ("editor", "order", "top_k", "examples")
_SEARCH = ("explainer", "max_fraction", "any_length", "num_counterfactuals", "readers")
_READING = ("keep_meaning", "min_convincing", "allow_obscene", "label_model", "hypothesis")
_SETTINGS = tuple(SearchSettings.__dataclass_fields__)
_OWN = ("settings", "proposers", "instruction_model", "instruction_server")


class Relitc(RecordingAttack, AttackRecipe):
    """RELITC with our defaults: the smallest edit that reads well and has the new label.

    `build` makes it.
    """

    @staticmethod
    def build(
        model_wrapper: Any,
        *,
        target: str | int | None = None,
        min_confidence: float | None = None,
        num_counterfactuals: int = 1,
        keep_meaning: bool = False,
        min_convincing: float | None = None,
        allow_obscene: bool | None = None,
        editor: str | Path | None = None,
        examples: Iterable[str] | None = None,
        explainer: ExplainerChoice = None,
        max_fraction: float = 0.9,
        any_length: bool = True,
        order: str = "confidence",
        top_k: int = 50,
        proposers: Sequence[Proposer] = (),
        readers: Sequence[Reader] = (),
        settings: SearchSettings | None = None,
        instruction_model: str | Path | None = None,
        instruction_server: str | None = None,
        label_model: str | None = None,
        hypothesis: str | None = None,
        constraints: Any = None,
        protect: str | Iterable[str] | None = None,
        protect_patterns: str | Iterable[str] | None = None,
        fields: str | Iterable[str] | None = None,
        labels: Sequence[str] | None = None,
        label: str | int | None = None,
        label_threshold: float | None = None,
        revision: str | None = None,
        trust_remote_code: bool = False,
        query_budget: int | None = None,
        max_texts_sent: int | None = None,
        batch_size: int | None = None,
        seed: int = DEFAULT_SEED,
        **setting: float,
    ) -> "Relitc":
        """Build the attack.

        Args:
            model_wrapper: The classifier, in any form that `explain` takes.
            target: The class to flip to, by name or index; by default each text's runner-up.
            min_confidence: The least probability of the new label. 0 asks for the smallest flip,
                however it reads.
            num_counterfactuals: How many results to look for, which differ in what they edit.
            keep_meaning: Whether the edit has to say what the text says.
            min_convincing: The least estimate of a result; a row with no such edit fails.
            allow_obscene: Whether an edit may bring in an obscene word. By default only if the
                target's name says that the class is offensive.
            editor: The masked language model for infilling: a folder, a hub name or "untuned";
                by default the newest that `fit` cached.
            examples: Unlabelled texts to borrow phrases from; by default those that `fit` kept.
            explainer: How words are scored: a name, an `Explainer` or a function.
            max_fraction: The share of the words that may be changed.
            any_length: Whether words may also be deleted and inserted.
            order: Which mask is filled next: "confidence", "left-to-right", "right-to-left" or
                "highest-entropy".
            top_k: How many of the editor's words are considered at a mask.
            proposers: Sources of edits, besides the editor, borrowing and infilling.
            readers: Judges of edits, besides the critic.
            settings: The numbers that steer the search.
            instruction_model: A language model that also offers rewrites.
            instruction_server: The URL of an OpenAI-compatible server that runs that model.
            label_model: An NLI model that gives a second opinion on the new label. With "none",
                no model goes by the labels' names.
            hypothesis: What an NLI model is asked for that opinion, with `{}` for a label's name.
            constraints: TextAttack constraints, or their names.
            protect: Words or phrases that are never edited.
            protect_patterns: Regular expressions for the same.
            fields: Of a pair of texts, those that may be edited.
            labels: Names for the classes.
            label: Of a multi-label model, the label to study.
            label_threshold: Where a sigmoid output counts as yes.
            revision: The branch, tag or commit of a model that is given by name.
            trust_remote_code: Whether such a model may run code of its own.
            query_budget: The most candidates that a row puts to the classifier.
            max_texts_sent: The most texts that a row sends for any purpose.
            batch_size: The texts in one call of the classifier.
            seed: With a row's text, it decides all of that row's random choices.
            **setting: Single fields of `SearchSettings`, which a command line can spell.

        Returns:
            A TextAttack attack, each of whose results has a `record`.

        Raises:
            InputError: An option is unknown or out of range, or a model cannot be loaded.

        Example:
            >>> attack = Relitc.build(model, protect=["soup"])
            >>> record = attack.attack("the soup was awful").record
            >>> record.status, "soup" in record.edited
            ('succeeded', True)
        """
        options = _keywords(locals(), "setting")
        given = Options(options, _GOAL, _INFILLING, _SEARCH, _READING, _SETTINGS, _OWN)
        search = RelitcSearch(
            "minimal",
            settings=_settings(given),
            proposers=_proposers(given),
            **given.only(_SEARCH + _READING),
        )
        limits = given.constraints()
        goal = CounterfactualGoal(model_wrapper, **given.for_goal(_GOAL))
        infilling = ConditionalInfilling(goal.classifier, **given.only(_INFILLING))
        return Relitc(goal, limits, infilling, search, **given.only(["seed"]))


def _keywords(arguments: dict[str, Any], rest: str) -> dict[str, Any]:
    named = {name: own for name, own in arguments.items() if name not in ("model_wrapper", rest)}
    return named | arguments[rest]


def _settings(given: Options) -> Any:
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

    The paper is "Relevance-based Infilling for Natural Language Counterfactuals", CIKM 2023.
    `build` makes the attack.
    """

    @staticmethod
    def build(
        model_wrapper: Any,
        *,
        target: str | int | None = None,
        min_confidence: float | None = None,
        editor: str | Path | None = None,
        explainer: ExplainerChoice = None,
        max_fraction: float = 0.5,
        levels: int = 4,
        order: str = "confidence",
        top_k: int = 50,
        top_p: float = 0.95,
        samples: int = 15,
        constraints: Any = None,
        protect: str | Iterable[str] | None = None,
        protect_patterns: str | Iterable[str] | None = None,
        fields: str | Iterable[str] | None = None,
        labels: Sequence[str] | None = None,
        label: str | int | None = None,
        label_threshold: float | None = None,
        revision: str | None = None,
        trust_remote_code: bool = False,
        query_budget: int | None = None,
        max_texts_sent: int | None = None,
        batch_size: int | None = None,
        seed: int = DEFAULT_SEED,
        **unknown: object,
    ) -> "RelitcBetti2023":
        """Build the attack.

        Args:
            model_wrapper: The classifier, in any form that `explain` takes.
            target: The class to flip to, by name or index; by default each text's runner-up.
            min_confidence: The least probability of the new label.
            editor: A folder, a hub name or "untuned"; by default the newest that `fit` cached
                with the paper's preset.
            explainer: How words are scored; by default by Integrated Gradients.
            max_fraction: The upper end of the bisection, as a share of the words.
            levels: The steps of the bisection.
            order: Which mask is filled next: "confidence", "left-to-right", "right-to-left" or
                "highest-entropy".
            top_k: How many of the editor's tokens can be drawn at a mask.
            top_p: The share of their probability from which to draw.
            samples: The rewrites that are drawn at each level.
            constraints: TextAttack constraints, or their names.
            protect: Words or phrases that are never edited.
            protect_patterns: Regular expressions for the same.
            fields: Of a pair of texts, those that may be edited.
            labels: Names for the classes.
            label: Of a multi-label model, the label to study.
            label_threshold: Where a sigmoid output counts as yes.
            revision: The branch, tag or commit of a model that is given by name.
            trust_remote_code: Whether such a model may run code of its own.
            query_budget: The most candidates that a row puts to the classifier.
            max_texts_sent: The most texts that a row sends for any purpose.
            batch_size: The texts in one call of the classifier.
            seed: With a row's text, it decides all of that row's random choices.
            **unknown: Any other keyword is refused, with the name that is nearest to it.

        Returns:
            A TextAttack attack, each of whose results has a `record`.

        Raises:
            InputError: An option is unknown or out of range, or a model cannot be loaded.
        """
        options = _keywords(locals(), "unknown")
        infilling = ("order", "top_k", "top_p", "samples")
        searching = ("explainer", "max_fraction", "levels")
        given = Options(options, _GOAL, ["editor"], infilling, searching)
        # Rank words by Integrated Gradients, and bisect from 0 to 0.5 for how many to mask.
        search, limits = RelitcSearch("paper", **given.only(searching)), given.constraints()
        goal = CounterfactualGoal(model_wrapper, **given.for_goal(_GOAL))
        # Refill them, the lowest entropy first: 15 samples, top-k 50, top-p 0.95.
        transformation = ConditionalInfilling(
            goal.classifier,
            editor or paper_editor(goal.classifier),
            base=PAPER_BASE,
            **given.only(infilling),
        )
        if not transformation.editor.fitted:
            log.warning(
                "With an untuned editor, relitc-paper is the paper's BERT baseline, not RELITC."
            )
        return RelitcBetti2023(goal, limits, transformation, search, **given.only(["seed"]))
