"""The NLI model behind zero-shot labels, the check of synonyms and the judge."""

from collections.abc import Sequence

import torch

from textattack_relitc.core.backends.compute import by_length, token_budget
from textattack_relitc.core.backends.deberta import DebertaPass, is_deberta_v3
from textattack_relitc.core.backends.passes import ClassifierPass, Pass
from textattack_relitc.core.backends.runners import ApproximateBackend, TorchBackend
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import (
    load_pretrained,
    max_tokens,
    short_name,
    takes_batches,
)

NLI_MODEL = "cross-encoder/nli-deberta-v3-small"


class NliModel(torch.nn.Module):
    """Any text classifier loads, since a judge may be one. `column` refuses it as an NLI model."""

    def __init__(self, name: str, approximate: bool) -> None:
        super().__init__()
        self.model, self.tokenizer = load_pretrained(name, "text classifier")
        self.tokenizer.deprecation_warnings["Asking-to-pad-a-fast-tokenizer"] = True
        self.name = short_name(name)
        self.labels = [label.lower() for _, label in sorted(self.model.config.id2label.items())]
        run: Pass = ClassifierPass(self.model, self.tokenizer)
        if is_deberta_v3(self.model.config):
            run = DebertaPass(self.model)
        self._backend = ApproximateBackend(run) if approximate else TorchBackend(run)

    def column(self, label: str) -> int:
        if label not in self.labels:
            raise InputError(
                f"{self.name} is no NLI model: its labels are {', '.join(self.labels)}."
            )
        return self.labels.index(label)

    def logits(self, inputs: Sequence[tuple[str, ...]]) -> torch.Tensor:
        """(inputs, labels), for pairs of a premise and a hypothesis, or for single texts."""
        limit = max_tokens(self.model, self.tokenizer)
        rows = [
            self.tokenizer(*each, truncation=True, max_length=limit, split_special_tokens=True)
            for each in inputs
        ]

        def run(batch: list[dict[str, list[int]]]) -> torch.Tensor:
            tensors = self.tokenizer.pad(batch, padding=len(batch) > 1, return_tensors="pt")
            return self._backend(dict(tensors)).cpu()

        tokens = token_budget(self.model.device) if takes_batches(self.model, self.tokenizer) else 1
        found = by_length(run, rows, [len(row["input_ids"]) for row in rows], tokens)
        return torch.stack(found) if found else torch.zeros(0, len(self.labels))
