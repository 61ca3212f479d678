"""Fluency: a masked language model's loss on the edited text, over its loss on the original."""

import math
from collections.abc import Sequence

import torch

from textattack_relitc.core.backends.compute import by_length, padded, token_budget
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.backends.token_selection import logits_at
from textattack_relitc.core.models.pretrained import load_pretrained, max_tokens

FLUENCY_MODEL = "google-bert/bert-base-uncased"


class FluencyModel:
    def __init__(self, name: str, device: torch.device) -> None:
        self.model, self.tokenizer = load_pretrained(name, "masked language model")
        self.model.to(device)
        self._known: dict[str, float] = {}

    def ratios(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """1 means as fluent as the original, and more means less fluent."""
        new = list(
            dict.fromkeys(text for pair in pairs for text in pair if text not in self._known)
        )
        self._known.update(zip(new, self._losses(new), strict=True))
        return [
            self._known[edited] / max(self._known[original], 1e-9) for original, edited in pairs
        ]

    def _losses(self, texts: list[str]) -> list[float]:
        """For each text, the mean cross-entropy of its tokens, each masked in turn."""
        limit, device = max_tokens(self.model, self.tokenizer), self.model.device
        encoded = [
            self.tokenizer(text, truncation=True, max_length=limit)["input_ids"] for text in texts
        ]
        tasks = [
            (text, position)
            for text, ids in enumerate(encoded)
            for position in range(1, len(ids) - 1)
        ]

        @torch.no_grad()
        def run(batch: list[tuple[int, int]]) -> list[float]:
            rows = [encoded[text] for text, _ in batch]
            ids = padded(rows, self.tokenizer.pad_token_id, device)
            at = torch.zeros_like(ids, dtype=torch.bool)
            at[range(len(batch)), [position for _, position in batch]] = True
            attention = padded([[1] * len(row) for row in rows], 0, device)
            logits = logits_at(
                self.model, ids.masked_fill(at, self.tokenizer.mask_token_id), attention, at
            )
            return torch.nn.functional.cross_entropy(logits, ids[at], reduction="none").tolist()

        totals = [0.0] * len(texts)
        lengths = [len(encoded[text]) for text, _ in tasks]
        with fast_linear(device):
            losses = by_length(run, tasks, lengths, token_budget(device))
        for (text, _), loss in zip(tasks, losses, strict=True):
            totals[text] += loss
        return [
            total / (len(ids) - 2) if len(ids) > 2 else math.nan
            for total, ids in zip(totals, encoded, strict=True)
        ]
