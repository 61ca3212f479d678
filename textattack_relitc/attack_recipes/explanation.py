"""The recipes that attack explanations.

Atmakuri, Chheda, Kandula, Yadav, Lee and Tuinhof (2022), "Robustness of Explanation Methods for
NLP Models".
"""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from textattack.attack_recipes import AttackRecipe
from textattack.transformations import CompositeTransformation

from textattack_relitc.attack_recipes.shared import constraints_of, goal_options, with_options
from textattack_relitc.classifiers.metered import Metered
from textattack_relitc.configs.recipes import ShiftOptions
from textattack_relitc.constraints.max_words_edited import MaxWordsEdited
from textattack_relitc.constraints.same_meaning import SAME_MEANING, SameMeaning
from textattack_relitc.constraints.sentence_similarity import SentenceSimilarity
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.choices import ATTACKS
from textattack_relitc.core.lexicon.context import load_masked_lm
from textattack_relitc.core.options import takes
from textattack_relitc.core.scoring.content import CONTENT_MODEL
from textattack_relitc.goal_functions.explanation_shift import ExplanationShiftGoal
from textattack_relitc.host import results
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.search_methods.greedy_explanation_shift import GreedyExplanationShift
from textattack_relitc.transformations.deletion import LeastRelevantDeletion
from textattack_relitc.transformations.inflection import WordSwapInflection
from textattack_relitc.transformations.misspelling import WordSwapMisspelling
from textattack_relitc.transformations.synonym import WordSwapSynonym


class Parts(NamedTuple):
    """What attacks are made of. Several attacks can share them, and so their models."""

    goal: ExplanationShiftGoal
    constraints: list[Any]
    transformations: dict[str, Any]
    search: GreedyExplanationShift

    def transformation(self, kinds: Sequence[str]) -> Any:
        chosen = [self.transformations[kind] for kind in kinds]
        return CompositeTransformation(chosen) if chosen[1:] else chosen[0]


def make_parts(model: Any, kinds: Sequence[str], options: ShiftOptions) -> Parts:
    def chosen(name: str, ours: Any, papers: Any) -> Any:
        return options.pick(name).get(name, papers if options.search == "paper" else ours)

    search = GreedyExplanationShift(**options.pick("search", "width", "guards"))
    # At most 30% of the words change, ...
    constraints = [MaxWordsEdited(options.max_changed), *constraints_of(options)]
    # ... the label stays while the cosine of the two explanations falls below 0.5, ...
    own = ("explainer", "measure", "threshold", "alignment")
    default: dict[str, Any] = {"explainer": "occlusion"} if isinstance(model, Metered) else {}
    goal = ExplanationShiftGoal(model, **default | goal_options(options, *own))
    made: dict[str, Any] = {}
    if "misspelling" in kinds:
        made["misspelling"] = WordSwapMisspelling(
            **options.pick("misspellings"), recognisable=chosen("recognisable", True, False)
        )
    # ... and the text keeps its meaning, which the paper measures and does not demand.
    encoder = options.similarity_model or CONTENT_MODEL
    if least := chosen("min_similarity", 0.7, -1):
        constraints.append(SentenceSimilarity(least, encoder))
        encoder = constraints[-1].encoder
    if sure := chosen("min_same_meaning", SAME_MEANING if least else 0, 0):
        constraints.append(SameMeaning(sure))
    if "synonym" in kinds or "inflection" in kinds:
        lm = load_masked_lm(options.masked_lm, current_device())
    if "synonym" in kinds:
        made["synonym"] = WordSwapSynonym(
            chosen("synonyms", "masked-lm", "counter-fitted"),
            **options.pick("entailment_model"),
            masked_lm=lm,
            check_sense=options.search == "best" or search.guards,
            similarity_model=encoder,
        )
    if "inflection" in kinds:
        dictionary = chosen("dictionary", True, False)
        made["inflection"] = WordSwapInflection(masked_lm=lm, dictionary=dictionary)
    if "deletion" in kinds:
        made["deletion"] = LeastRelevantDeletion(goal)
    return Parts(goal, constraints, made, search)


class ExplanationAttack(RecordingAttack):
    """Its records mark each misspelling that is another English word with `real_word`."""

    def attack(self, example: Any, ground_truth_output: Any = None) -> results.Recorded:
        result = super().attack(example, ground_truth_output)
        record = result.record
        for kind in getattr(self.transformation, "transformations", [self.transformation]):
            if record.succeeded and isinstance(kind, WordSwapMisspelling):
                real = [e for e in record.edits if kind.gives_real_word(e["old"], e["new"])]
                for edit in real:
                    edit["real_word"] = True
                record.metrics["real_word_misspellings"] = len(real)
        return result


class _ExplanationRecipe(ExplanationAttack, AttackRecipe):
    name: ClassVar[str]

    @classmethod
    @takes(ShiftOptions)
    def build(cls, model_wrapper: Any, **options: Any) -> "_ExplanationRecipe":
        """Build the attack.

        `guards`, `min_similarity`, `min_same_meaning`, `recognisable` and `dictionary` bind the
        search "best" unless they are turned off, and the search "paper" only if they are set.

        Args:
            model_wrapper: The classifier, in any form that `audit` takes.
            **options: Options.

        Returns:
            A TextAttack attack, each of whose results has a `record`.

        Raises:
            InputError: An option is unknown or out of range, or a model cannot be loaded.

        Example:
            `ExplanationSynonym.build(model, synonyms="wordnet").attack("a huge mistake").record`
        """
        return explanation_attack(model_wrapper, cls.name, ShiftOptions.of(options), cls)


def explanation_attack(
    model: Any, name: str, options: ShiftOptions, kind: Any = ExplanationAttack
) -> Any:
    parts = make_parts(model, ATTACKS[name], options)
    edits = parts.transformation(ATTACKS[name])
    attack = kind(parts.goal, parts.constraints, edits, parts.search, seed=options.seed)
    return with_options(attack, options, attack=name)


class ExplanationMisspelling(_ExplanationRecipe):
    """Moves the explanation with misspellings. `build` makes it."""

    name = "misspelling"


class ExplanationSynonym(_ExplanationRecipe):
    """Moves the explanation with synonyms. `build` makes it."""

    name = "synonym"


class ExplanationInflection(_ExplanationRecipe):
    """Moves the explanation with other forms of the same words. `build` makes it."""

    name = "inflection"


class ExplanationDeletion(_ExplanationRecipe):
    """Moves the explanation by deleting the words that it rates least. `build` makes it."""

    name = "deletion"


class ExplanationCombined(_ExplanationRecipe):
    """Moves the explanation with any of the four kinds of edit at each step. `build` makes it."""

    name = "combined"
