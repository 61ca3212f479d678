"""Judge agreement: does a model that had no part in the search confirm the new label?"""

from collections.abc import Sequence

import torch

from textattack_relitc.core.backends.compute import by_length, token_budget
from textattack_relitc.core.backends.kernels import fast_linear
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.pretrained import load_pretrained, max_tokens, takes_batches

JUDGE_MODEL = "facebook/bart-large-mnli"
JUDGE_TEMPLATE = "This review is {}."


class Judge:
    """A second classifier with the same `labels`, or an NLI model that is asked `template`."""

    def __init__(
        self, name: str, labels: Sequence[str], template: str, device: torch.device
    ) -> None:
        self.model, self.tokenizer = load_pretrained(name, "text classifier")
        self.model.to(device)
        self.labels, self.template = [label.lower() for label in labels], template
        self.own = [label.lower() for _, label in sorted(self.model.config.id2label.items())]
        self.zero_shot = not set(self.labels) <= set(self.own)
        if self.zero_shot and "entailment" not in self.own:
            raise InputError(
                f"The judge {name} must be an NLI model or have the labels {', '.join(labels)}; "
                f"it has {', '.join(self.own)}."
            )
        if self.zero_shot and ("{}" not in template or len(self.labels) < 2):
            raise InputError(
                "A zero-shot judge needs two labels or more, and a template with {} for the label."
            )

    def agrees(self, texts: Sequence[tuple[str, ...]], labels: Sequence[str]) -> list[bool]:
        """For each text, given as its fields, whether the judge gives it that label."""
        if not texts:
            return []
        if self.zero_shot:
            asked = [
                ("\n".join(text), self.template.replace("{}", name))
                for text in texts
                for name in self.labels
            ]
            scores = self._logits(asked)[:, self.own.index("entailment")].view(len(texts), -1)
        else:
            scores = self._logits(texts)
        names = self.labels if self.zero_shot else self.own
        return [
            names[best] == label.lower()
            for best, label in zip(scores.argmax(1).tolist(), labels, strict=True)
        ]

    def _logits(self, inputs: Sequence[tuple[str, ...]]) -> torch.Tensor:
        limit = max_tokens(self.model, self.tokenizer)
        rows = [
            self.tokenizer(*each, truncation=True, max_length=limit, split_special_tokens=True)
            for each in inputs
        ]

        @torch.no_grad()
        def run(batch: list[dict[str, list[int]]]) -> torch.Tensor:
            tensors = self.tokenizer.pad(batch, padding=len(batch) > 1, return_tensors="pt")
            with fast_linear(self.model.device):
                return self.model(**tensors.to(self.model.device)).logits.cpu()

        tokens = token_budget(self.model.device) if takes_batches(self.model, self.tokenizer) else 1
        self.tokenizer.deprecation_warnings["Asking-to-pad-a-fast-tokenizer"] = True
        return torch.stack(by_length(run, rows, [len(row["input_ids"]) for row in rows], tokens))
