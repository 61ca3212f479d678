"""The two counterfactual recipes."""

from typing import Any

from textattack.attack_recipes import AttackRecipe

from textattack_relitc.attack_recipes.shared import constraints_of, goal_options, with_options
from textattack_relitc.configs.recipes import CounterfactualOptions, PaperOptions, RelitcOptions
from textattack_relitc.core.choices import PAPER_BASE
from textattack_relitc.core.counterfactual.proposers.instruction import InstructionProposer
from textattack_relitc.core.counterfactual.search.settings import SearchSettings
from textattack_relitc.core.environment import log
from textattack_relitc.core.models.editor_store import paper_editor
from textattack_relitc.core.options import takes
from textattack_relitc.goal_functions.counterfactual import CounterfactualGoal
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.search_methods.relitc_search import RelitcSearch
from textattack_relitc.tables.table import Table
from textattack_relitc.transformations.conditional_infilling import ConditionalInfilling


class Relitc(RecordingAttack, AttackRecipe):
    """RELITC with our defaults: the smallest edit that reads well and has the new label.

    `build` makes it.
    """

    @staticmethod
    @takes(RelitcOptions)
    def build(model_wrapper: Any, **options: Any) -> "Relitc":
        """Build the attack.

        Args:
            model_wrapper: The classifier, in any form that `explain` takes.
            **options: Options.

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
        return relitc(model_wrapper, RelitcOptions.of(options))


def relitc(model: Any, options: RelitcOptions) -> Relitc:
    proposers, examples = list(options.proposers), options.examples
    if options.instruction_model is not None:
        proposers.append(InstructionProposer(options.instruction_model, options.instruction_server))
    if isinstance(examples, str):
        examples = [text for row in Table(examples) for text in row.fields.values()]
    search = RelitcSearch(
        "minimal",
        settings=options.part(SearchSettings),
        proposers=proposers,
        **options.pick("explainer", "max_fraction", "any_length", "num_counterfactuals", "readers"),
        **options.pick("keep_meaning", "min_convincing", "allow_obscene"),
        **options.pick("label_model", "hypothesis"),
    )
    limits, goal = constraints_of(options), _goal(model, options)
    infilling = ConditionalInfilling(
        goal.classifier, examples=examples, **options.pick("editor", "order", "top_k")
    )
    attack = Relitc(goal, limits, infilling, search, seed=options.seed)
    return with_options(attack, options, recipe=RelitcOptions.name)


def _goal(model: Any, options: CounterfactualOptions) -> CounterfactualGoal:
    return CounterfactualGoal(model, **goal_options(options, "target", "min_confidence"))


class RelitcBetti2023(RecordingAttack, AttackRecipe):
    """Betti, Abrate, Bonchi and Kaltenbrunner (2023), Algorithms 1 and 2 with their settings.

    The paper is "Relevance-based Infilling for Natural Language Counterfactuals", CIKM 2023.
    `build` makes the attack.
    """

    @staticmethod
    @takes(PaperOptions)
    def build(model_wrapper: Any, **options: Any) -> "RelitcBetti2023":
        """Build the attack.

        Args:
            model_wrapper: The classifier, in any form that `explain` takes.
            **options: Options.

        Returns:
            A TextAttack attack, each of whose results has a `record`.

        Raises:
            InputError: An option is unknown or out of range, or a model cannot be loaded.
        """
        return relitc_paper(model_wrapper, PaperOptions.of(options))


def relitc_paper(model: Any, options: PaperOptions) -> RelitcBetti2023:
    # Rank words by Integrated Gradients, and bisect from 0 to 0.5 for how many to mask.
    search = RelitcSearch("paper", **options.pick("explainer", "max_fraction", "levels"))
    limits, goal = constraints_of(options), _goal(model, options)
    # Refill them, the lowest entropy first: 15 samples, top-k 50, top-p 0.95.
    transformation = ConditionalInfilling(
        goal.classifier,
        options.editor or paper_editor(goal.classifier),
        base=PAPER_BASE,
        **options.pick("order", "top_k", "top_p", "samples"),
    )
    if not transformation.editor.fitted:
        log.warning(
            "With an untuned editor, relitc-paper is the paper's BERT baseline, not RELITC."
        )
    attack = RelitcBetti2023(goal, limits, transformation, search, seed=options.seed)
    return with_options(attack, options, recipe=PaperOptions.name)
