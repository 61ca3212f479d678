"""The classifier under study, as the algorithms see it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from textattack_relitc.core.backends.compute import in_batches
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.head import Head
from textattack_relitc.core.models.network import Network
from textattack_relitc.core.text.document import Document, ModelInput

Predict = Callable[[list[ModelInput]], Any]


def raw_scores(predict: Predict, inputs: list[ModelInput]) -> torch.Tensor:
    """What `predict` says, as a (rows, outputs) tensor in double precision."""
    with torch.no_grad():
        scores = predict(inputs)
    try:
        if isinstance(scores, list) and scores and isinstance(scores[0], torch.Tensor):
            scores = torch.stack(scores)
        if not isinstance(scores, torch.Tensor):
            scores = torch.from_numpy(np.array(scores, dtype=float))
    except (TypeError, ValueError) as error:
        raise InputError(f"The model must return a row of scores for each text: {error}") from error
    if scores.ndim not in (1, 2) or len(scores) != len(inputs):
        raise InputError(
            f"For {len(inputs)} texts the model gave scores shaped {tuple(scores.shape)}."
        )
    if scores.isnan().any():
        raise InputError("The model returned NaN.")
    return scores.detach().cpu().double().reshape(len(inputs), -1)


@dataclass(eq=False)
class Classifier:
    """Every prediction goes through `predict`. `network` is there only if gradients can be had."""

    predict: Predict
    head: Head
    name: str
    fingerprint: str
    network: Network | None = None
    batch_size: int = 32
    calls: Counter[str] = field(default_factory=Counter)  # texts run outside the goal function

    @property
    def labels(self) -> tuple[str, ...]:
        return self.head.labels

    def logits(self, inputs: Sequence[ModelInput]) -> torch.Tensor:
        """(rows, classes) logits."""
        rows = in_batches(lambda batch: raw_scores(self.predict, batch), inputs, self.batch_size)
        return self.head.logits(torch.stack(rows)) if rows else torch.zeros(0, len(self.labels))

    def probabilities(self, inputs: Sequence[ModelInput]) -> torch.Tensor:
        return self.logits(inputs).softmax(-1)

    def decide(self, inputs: Sequence[ModelInput]) -> list[int]:
        return [self.head.decide(row) for row in self.probabilities(inputs)]

    def words_read(self, document: Document) -> list[int]:
        """The words that are not cut off by the model's length limit."""
        if self.network is None:
            return list(range(len(document.words)))
        return [index for index, own in enumerate(self.network.encode(document).words) if own]
