"""Our transformations as recipes of `textattack augment`. Options are those of `Augmenter`."""

from typing import Any, ClassVar

from textattack.augmentation import Augmenter
from textattack.constraints.pre_transformation import RepeatModification

from textattack_relitc.transformations.deletion import LeastRelevantDeletion
from textattack_relitc.transformations.inflection import WordSwapInflection
from textattack_relitc.transformations.misspelling import WordSwapMisspelling
from textattack_relitc.transformations.synonym import WordSwapSynonym


class _WordAugmenter(Augmenter):
    transformation_class: ClassVar[type]

    def __init__(self, **options: Any) -> None:
        super().__init__(self.transformation_class(), constraints=[RepeatModification()], **options)


class MisspellingAugmenter(_WordAugmenter):
    transformation_class = WordSwapMisspelling


class SynonymAugmenter(_WordAugmenter):
    transformation_class = WordSwapSynonym


class InflectionAugmenter(_WordAugmenter):
    transformation_class = WordSwapInflection


class DeletionAugmenter(_WordAugmenter):
    transformation_class = LeastRelevantDeletion
