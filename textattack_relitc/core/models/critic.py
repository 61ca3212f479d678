"""The critic: a cross-encoder that says what a reader would make of an edit."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.compute import by_length, padded, token_budget
from textattack_relitc.core.backends.deberta import DebertaPass
from textattack_relitc.core.backends.kernels import PLAIN_SWITCH
from textattack_relitc.core.backends.passes import Pass
from textattack_relitc.core.backends.runners import Backend, TorchBackend
from textattack_relitc.core.backends.scheduler import shared
from textattack_relitc.core.backends.turns import aside
from textattack_relitc.core.environment import switched_on
from textattack_relitc.core.models.on_demand import OnDemand
from textattack_relitc.core.models.prompts import CriticPrompt
from textattack_relitc.core.models.shipped import ADAPTERS, Adapter, runs_in_8_bits

MOST_TOKENS = 256


class Review(NamedTuple):
    """The probabilities that a reader would say so of an edit, in the order of the outputs."""

    convincing: float  # it reads well and has the new label
    reads_well: float
    new_label: float
    old_label: float
    keeps_subject: float
    same_meaning: float


HEAD = {"num_labels": len(Review._fields), "ignore_mismatched_sizes": True}


class _Running(NamedTuple):
    tokenizer: Any
    backend: Backend


class Critic(OnDemand[_Running]):
    def __init__(self, adapter: Path = ADAPTERS / "critic") -> None:
        super().__init__()
        self.adapter = Adapter(adapter)
        self.name = f"{self.adapter.base}+{self.adapter.fingerprint}"
        self.shared_as = self.name, switched_on(PLAIN_SWITCH)
        self._memory: BatchCache[CriticPrompt, Review] = BatchCache(5_000)

    def reviews(self, prompts: Sequence[CriticPrompt]) -> list[Review]:
        return self._memory.lookup(prompts, lambda new: shared(id(self), self._reviews, new))

    @aside()
    def _reviews(self, prompts: list[CriticPrompt]) -> list[Review]:
        tokenizer, backend = self.loaded

        def run(rows: list[list[int]]) -> list[Review]:
            ids = padded(rows, tokenizer.pad_token_id, torch.device("cpu"))
            mask = padded([[1] * len(row) for row in rows], 0, ids.device)
            shares = backend({"input_ids": ids, "attention_mask": mask}).sigmoid()
            return [Review(*row) for row in shares.double().round(decimals=3).tolist()]

        rows = encoded(tokenizer, prompts)
        return by_length(run, rows, list(map(len, rows)), token_budget(self._anchor.device))

    def load(self, device: torch.device) -> _Running:
        if runs_in_8_bits(device):
            tokenizer, [backend] = self.adapter.exported(self._passes)
            return _Running(tokenizer, backend)
        tokenizer, [run] = self._passes()
        return _Running(tokenizer, TorchBackend(run.to(device), approximate=device.type != "cpu"))

    def _passes(self) -> tuple[Any, list[Pass]]:
        kind = transformers.AutoModelForSequenceClassification
        model, tokenizer = self.adapter.merged(kind, **HEAD)
        return tokenizer, [DebertaPass(model)]


def encoded(tokenizer: Any, prompts: Sequence[CriticPrompt]) -> list[list[int]]:
    premises, hypotheses = zip(*(prompt.segments() for prompt in prompts), strict=True)
    return tokenizer(
        premises, hypotheses, truncation=True, max_length=MOST_TOKENS, split_special_tokens=True
    ).input_ids
