"""A classifier that is asked about each text once, however many explainers need the answer."""

from collections.abc import Sequence

import torch

from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.text.document import ModelInput

_REMEMBERED = 20_000


class SharedClassifier(Classifier):
    def __init__(self, classifier: Classifier) -> None:
        vars(self).update(vars(classifier))
        self.forget()

    def forget(self) -> None:
        self._memory: BatchCache[ModelInput, torch.Tensor] = BatchCache(_REMEMBERED)

    def logits(self, inputs: Sequence[ModelInput], approximate: bool = False) -> torch.Tensor:
        if self.one_by_one or not inputs:
            return super().logits(inputs)
        return torch.stack(self._memory.lookup(inputs, super().logits))
