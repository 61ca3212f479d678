"""Our transformations, and our counterfactuals, as TextAttack augmenters."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from textattack.augmentation import Augmenter
from textattack.constraints.pre_transformation import RepeatModification
from tqdm.auto import tqdm

from textattack_relitc.attack_recipes.relitc import Relitc
from textattack_relitc.core.environment import DEFAULT_SEED, warn_once
from textattack_relitc.core.errors import InputError, RunError, check_count, check_range
from textattack_relitc.core.results.records import Record, Text
from textattack_relitc.transformations.deletion import LeastRelevantDeletion
from textattack_relitc.transformations.inflection import WordSwapInflection
from textattack_relitc.transformations.misspelling import WordSwapMisspelling
from textattack_relitc.transformations.synonym import WordSwapSynonym


class _WordAugmenter(Augmenter):
    transformation_class: ClassVar[type]

    def __init__(
        self,
        *,
        pct_words_to_swap: float = 0.1,
        transformations_per_example: int = 1,
        high_yield: bool = False,
        fast_augment: bool = False,
        enable_advanced_metrics: bool = False,
        **options: Any,
    ) -> None:
        """Takes the options of TextAttack's `Augmenter`.

        Args:
            pct_words_to_swap: The share of a text's words to edit.
            transformations_per_example: The number of versions of each text.
            high_yield: Whether to return every version that is met on the way.
            fast_augment: Whether to stop as soon as there are enough versions.
            enable_advanced_metrics: Whether to return perplexity and similarity too.
            **options: Any option that a later TextAttack adds.
        """
        super().__init__(
            self.transformation_class(),
            constraints=[RepeatModification()],
            pct_words_to_swap=pct_words_to_swap,
            transformations_per_example=transformations_per_example,
            high_yield=high_yield,
            fast_augment=fast_augment,
            enable_advanced_metrics=enable_advanced_metrics,
            **options,
        )


class MisspellingAugmenter(_WordAugmenter):
    """Misspells words. It is `textattack augment --recipe misspelling`."""

    transformation_class = WordSwapMisspelling


class SynonymAugmenter(_WordAugmenter):
    """Replaces words with synonyms. It is `textattack augment --recipe synonym`."""

    transformation_class = WordSwapSynonym


class InflectionAugmenter(_WordAugmenter):
    """Changes the form of words. It is `textattack augment --recipe inflection`."""

    transformation_class = WordSwapInflection


class DeletionAugmenter(_WordAugmenter):
    """Deletes words. It is `textattack augment --recipe deletion`."""

    transformation_class = LeastRelevantDeletion


class Labelled(NamedTuple):
    text: Text
    label: str


class CounterfactualAugmenter(Augmenter):
    """Makes training texts of another class, each with its new label.

    TextAttack's augmenters return bare texts, which keep the old label. This one returns
    `(text, label)` pairs, so that no counterfactual is learnt under the label that it left.

    Args:
        model: Any classifier that `explain` takes, or an attack that `Relitc.build` made with
            further options. An attack keeps its own target, editor, labels and seed.
        transformations_per_example: The most counterfactuals for each text.
        min_convincing: The least estimate that a reader accepts an edit. Below 0.5 an edit is a
            hole in the classifier, and its new label is probably wrong.
        target: The class to flip to; by default the runner-up.
        editor: A fitted editor's folder, a masked language model, or `untuned`.
        labels: Names for the classifier's classes.
        seed: With a text, it decides that text's counterfactuals.

    Raises:
        InputError: If the model or an option cannot be used.

    Example:
        >>> for text, label in CounterfactualAugmenter(model).augment("the soup was awful"):
        ...     print(label, text)
    """

    def __init__(
        self,
        model: Any,
        *,
        transformations_per_example: int = 1,
        min_convincing: float = 0.5,
        target: str | int | None = None,
        editor: Any = None,
        labels: Sequence[str] | None = None,
        seed: int = DEFAULT_SEED,
    ) -> None:
        check_count("transformations_per_example", transformations_per_example)
        check_range("min_convincing", min_convincing, 0, 1)
        if not isinstance(model, Relitc):
            count = transformations_per_example
            model = Relitc.build(
                model,
                num_counterfactuals=count,
                target=target,
                editor=editor,
                labels=labels,
                seed=seed,
            )
        self.attack, self.min_convincing = model, min_convincing
        super().__init__(
            model.transformation,
            constraints=model.pre_transformation_constraints + model.constraints,
            transformations_per_example=transformations_per_example,
        )

    def augment(self, text: Text) -> list[Labelled]:
        """The counterfactuals of one text, as `(text, label)` pairs; none if none convinces.

        Raises:
            RunError: If the classifier or the search fails.
        """
        return self._counterfactuals(self._record(text))

    def augment_text_with_ids(
        self, text_list: Sequence[Text], id_list: Iterable[Any], show_progress: bool = True
    ) -> tuple[list[Labelled], list[Any]]:
        """Each text and then its counterfactuals, all as `(text, label)`, and the id of each."""
        if len(ids := list(id_list)) != len(text_list):
            raise InputError(f"There are {len(text_list)} texts and {len(ids)} ids.")
        rows, row_ids = [], []
        for text, own in zip(tqdm(text_list, disable=not show_progress), ids, strict=True):
            if (record := self._record(text)).label is not None:
                versions = [Labelled(text, record.label), *self._counterfactuals(record)]
                rows += versions
                row_ids += [own] * len(versions)
        return rows, row_ids

    def _record(self, text: Text) -> Record:
        record: Record = self.attack.attack(text).record
        if record.status == "error":
            raise RunError(f"Cannot augment {text!r:.60}: {record.reason}")
        return record

    def _counterfactuals(self, record: Record) -> list[Labelled]:
        versions = record.extra.get("counterfactuals") or [record.to_dict() | record.metrics]
        versions = versions if record.succeeded else []
        if self.min_convincing and any("convincing" not in each for each in versions):
            warn_once(
                "Edits with no estimate of `convincing` are left out; min_convincing=0 keeps them."
            )
        return [
            Labelled(each["edited"], each["edited_label"])
            for each in versions
            if each.get("convincing", 0) >= self.min_convincing
        ][: self.transformations_per_example]
