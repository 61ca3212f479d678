"""The recipes that attack explanations.

Atmakuri, Chheda, Kandula, Yadav, Lee and Tuinhof (2022), "Robustness of Explanation Methods for
NLP Models".
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from textattack.attack_recipes import AttackRecipe
from textattack.transformations import CompositeTransformation

from textattack_relitc.attack_recipes.options import Options
from textattack_relitc.constraints.max_words_edited import MaxWordsEdited
from textattack_relitc.constraints.same_meaning import SAME_MEANING, SameMeaning
from textattack_relitc.constraints.sentence_similarity import SentenceSimilarity
from textattack_relitc.core.attribution import ExplainerChoice
from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.lexicon.context import load_masked_lm
from textattack_relitc.core.lexicon.sense import ENTAILMENT_MODEL
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.editor_store import DEFAULT_BASE
from textattack_relitc.core.scoring.content import CONTENT_MODEL
from textattack_relitc.goal_functions.explanation_shift import ExplanationShiftGoal
from textattack_relitc.host import results
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.host.devices import current_device
from textattack_relitc.search_methods.greedy_explanation_shift import GreedyExplanationShift
from textattack_relitc.transformations.deletion import LeastRelevantDeletion
from textattack_relitc.transformations.inflection import WordSwapInflection
from textattack_relitc.transformations.misspelling import WordSwapMisspelling
from textattack_relitc.transformations.synonym import WordSwapSynonym

KINDS = ("misspelling", "synonym", "inflection", "deletion")
ATTACKS = {kind: (kind,) for kind in KINDS} | {"combined": KINDS}

_GOAL = ("explainer", "measure", "threshold", "alignment")
_SEARCH = ("search", "width", "guards")
_LIMITS = ("max_changed", "min_similarity", "similarity_model", "min_same_meaning")
# All five recipes take all of these, so that one set of options can be looped over them.
_RESOURCES = (
    "misspellings",
    "recognisable",
    "synonyms",
    "masked_lm",
    "entailment_model",
    "dictionary",
)


class Parts(NamedTuple):
    """What attacks are made of. Several attacks can share them, and so their models."""

    goal: ExplanationShiftGoal
    constraints: list[Any]
    transformations: dict[str, Any]
    search: GreedyExplanationShift

    def transformation(self, kinds: Sequence[str]) -> Any:
        chosen = [self.transformations[kind] for kind in kinds]
        return CompositeTransformation(chosen) if chosen[1:] else chosen[0]


def make_parts(model: Any, kinds: Sequence[str], options: dict[str, Any]) -> Parts:
    given = Options(options, _GOAL, _SEARCH, _LIMITS, _RESOURCES)
    search = GreedyExplanationShift(**given.only(_SEARCH))
    is_ours = search.search != "paper"
    # At most 30% of the words change, ...
    constraints = [MaxWordsEdited(given.get("max_changed", 0.3)), *given.constraints()]
    # ... the label stays while the cosine of the two explanations falls below 0.5, ...
    goal = ExplanationShiftGoal(model, **given.for_goal(_GOAL))
    made: dict[str, Any] = {}
    if "misspelling" in kinds:
        recognisable = given.get("recognisable", is_ours)
        made["misspelling"] = WordSwapMisspelling(
            **given.only(["misspellings"]), recognisable=recognisable
        )
    # ... and the text keeps its meaning, which the paper measures and does not demand.
    encoder = given.get("similarity_model", CONTENT_MODEL)
    if least := given.get("min_similarity", 0.7 if is_ours else -1):
        constraints.append(SentenceSimilarity(least, encoder))
        encoder = constraints[-1].encoder
    if sure := given.get("min_same_meaning", SAME_MEANING if is_ours and least else 0):
        constraints.append(SameMeaning(sure))
    if "synonym" in kinds or "inflection" in kinds:
        lm = load_masked_lm(given.get("masked_lm", DEFAULT_BASE), current_device())
    if "synonym" in kinds:
        made["synonym"] = WordSwapSynonym(
            given.get("synonyms", "masked-lm" if is_ours else "counter-fitted"),
            **given.only(["entailment_model"]),
            masked_lm=lm,
            check_sense=is_ours or search.guards,
            similarity_model=encoder,
        )
    if "inflection" in kinds:
        dictionary = given.get("dictionary", is_ours)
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
    kinds: ClassVar[tuple[str, ...]]

    @classmethod
    def build(
        cls,
        model_wrapper: Any,
        *,
        explainer: ExplainerChoice = "integrated-gradients",
        measure: str | None = None,
        threshold: float = 0.5,
        alignment: str = "word",
        search: str = "best",
        width: int = 6,
        guards: bool | None = None,
        max_changed: float = 0.3,
        min_similarity: float | None = None,
        similarity_model: str = CONTENT_MODEL,
        min_same_meaning: float | None = None,
        misspellings: str | Path | None = None,
        recognisable: bool | None = None,
        synonyms: str | Path | None = None,
        masked_lm: str | Editor = DEFAULT_BASE,
        entailment_model: str = ENTAILMENT_MODEL,
        dictionary: bool | None = None,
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
        **options: object,
    ) -> "_ExplanationRecipe":
        """Build the attack.

        `guards`, `min_similarity`, `recognisable` and `dictionary` bind the search "best" unless
        they are turned off, and the search "paper" only if they are set.

        Args:
            model_wrapper: The classifier, in any form that `audit` takes.
            explainer: A name, an `Explainer`, or a function of a text, its spans and a label.
            measure: "cosine", "centred-cosine", "l-infinity", "top-k", "rank-correlation" or
                "rank-biased-overlap". By default the cosine, centred for unsigned scores.
            threshold: The value of the measure to get past.
            alignment: "word", or "position" to compare token by token.
            search: "best" for the worst case, or "paper".
            width: The most candidates that a round of "best" explains.
            guards: Whether negations, numbers, degrees and modals stay as they are.
            max_changed: The share of the words that may change.
            min_similarity: The least cosine of the two texts' embeddings; 0.7 for "best". With 0
                it is not even measured.
            similarity_model: The sentence encoder.
            min_same_meaning: The critic's least estimate that an edit says the same. By default
                it is asked in the search "best", unless `min_similarity` is 0.
            misspellings: A corpus in Birkbeck's format, or "qwerty"; by default Birkbeck's.
            recognisable: Whether a misspelling is at most two letters from its word.
            synonyms: "masked-lm", "wordnet", a path to WordNet, or "counter-fitted", which is the
                default of the search "paper".
            masked_lm: The model that picks parts of speech and can suggest synonyms.
            entailment_model: The NLI model that checks a synonym's sense.
            dictionary: Whether only words in lemminflect's dictionary are inflected.
            constraints: Further TextAttack constraints, or their names.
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
            **options: Any other keyword is refused, with the name that is nearest to it.

        Returns:
            A TextAttack attack, each of whose results has a `record`.

        Raises:
            InputError: An option is unknown or out of range, or a model cannot be loaded.

        Example:
            `ExplanationSynonym.build(model, synonyms="wordnet").attack("a huge mistake").record`
        """
        given = dict(locals())
        for name in ("cls", "model_wrapper", "options"):
            del given[name]
        parts = make_parts(model_wrapper, cls.kinds, given | options)
        return cls(
            parts.goal,
            parts.constraints,
            parts.transformation(cls.kinds),
            parts.search,
            seed=DEFAULT_SEED if seed is None else seed,
        )


class ExplanationMisspelling(_ExplanationRecipe):
    """Moves the explanation with misspellings. `build` makes it."""

    kinds = ATTACKS["misspelling"]


class ExplanationSynonym(_ExplanationRecipe):
    """Moves the explanation with synonyms. `build` makes it."""

    kinds = ATTACKS["synonym"]


class ExplanationInflection(_ExplanationRecipe):
    """Moves the explanation with other forms of the same words. `build` makes it."""

    kinds = ATTACKS["inflection"]


class ExplanationDeletion(_ExplanationRecipe):
    """Moves the explanation by deleting the words that it rates least. `build` makes it."""

    kinds = ATTACKS["deletion"]


class ExplanationCombined(_ExplanationRecipe):
    """Moves the explanation with any of the four kinds of edit at each step. `build` makes it."""

    kinds = ATTACKS["combined"]
