"""A causal language model, which reads a whole text in one pass."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from textattack_relitc.core.backends.compute import by_length, padded, token_budget
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.models.memory import Memory
from textattack_relitc.core.models.pretrained import load_pretrained, max_tokens, short_name

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M"
_MOST_TOKENS = 256


class Reading(NamedTuple):
    tokens: list[int]
    surprisals: list[float]  # of each token, given those before it


class LanguageModel(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.model, self.tokenizer = load_pretrained(name, "causal language model")
        self.name = short_name(name)
        known = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id, 0)
        self._start = next(token for token in known if token is not None)
        self._memory: Memory[str, Reading] = Memory(2_000)

    def read(self, texts: Sequence[str]) -> list[Reading]:
        return self._memory.recall(texts, self._read)

    def _read(self, texts: list[str]) -> list[Reading]:
        device = self.model.device
        most = min(_MOST_TOKENS, max_tokens(self.model, self.tokenizer))
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        rows = [row[:most] or [self._start] for row in self.tokenizer(texts, **options).input_ids]

        def run(batch: list[list[int]]) -> list[Reading]:
            ids = padded([[self._start, *row] for row in batch], self._start, device)
            # Never in 8 bits: a few huge activations of such models swamp all the others.
            with torch.no_grad(), fast_linear(device):
                logits = self.model(input_ids=ids[:, :-1], use_cache=False).logits.float()
            losses = logits.logsumexp(-1) - logits.gather(2, ids[:, 1:, None])[..., 0]
            return [
                Reading(row, own[: len(row)].round(decimals=3).tolist())
                for row, own in zip(batch, losses, strict=True)
            ]

        return by_length(run, rows, list(map(len, rows)), token_budget(device) // 4)
