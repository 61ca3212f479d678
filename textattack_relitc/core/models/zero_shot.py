"""A second opinion on labels, from an NLI model that knows them only by their names."""

from collections.abc import Sequence

import torch

from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.scheduler import shared
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.nli import NLI_MODEL, NliModel
from textattack_relitc.core.text.label_names import in_words
from textattack_relitc.core.text.sentences import as_written

LABEL_MODEL = NLI_MODEL
HYPOTHESIS = "This is {}."


class ZeroShot(torch.nn.Module):
    def __init__(self, name: str, hypothesis: str = HYPOTHESIS) -> None:
        super().__init__()
        if not isinstance(hypothesis, str) or "{}" not in hypothesis:
            raise InputError(f"The hypothesis needs {{}} for the label's name: {hypothesis!r}.")
        self.nli = NliModel(name, approximate=True)
        self.name, self.hypothesis = self.nli.name, hypothesis
        self._columns = self.nli.column("entailment"), self.nli.column("contradiction")
        self._memory: BatchCache[tuple[str, str], float] = BatchCache(50_000)

    def log_odds(self, texts: Sequence[str], label: str, against: str) -> list[float]:
        """For each text, how much more it supports `label` than `against`."""
        pairs = [(as_written(text), name) for name in (label, against) for text in texts]
        support = self._memory.lookup(pairs, lambda new: shared(self, self._support, new))
        return [own - other for own, other in zip(support, support[len(texts) :], strict=False)]

    def _support(self, pairs: list[tuple[str, str]]) -> list[float]:
        entailment, contradiction = self._columns
        logits = self.nli.logits(
            [(text, self.hypothesis.replace("{}", in_words(label))) for text, label in pairs]
        )
        return (logits[:, entailment] - logits[:, contradiction]).round(decimals=2).tolist()
