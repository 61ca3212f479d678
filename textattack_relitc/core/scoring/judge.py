"""Judge agreement: does a model that had no part in the search confirm the new label?"""

from collections.abc import Sequence

import torch

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.nli import NliModel

JUDGE_MODEL = "facebook/bart-large-mnli"
JUDGE_TEMPLATE = "This review is {}."


class Judge:
    """A second classifier with the same `labels`, or an NLI model that is asked `template`."""

    def __init__(
        self, name: str, labels: Sequence[str], template: str, device: torch.device
    ) -> None:
        self.model = NliModel(name, approximate=False).to(device)
        self.labels, self.template = [label.lower() for label in labels], template
        self.own = self.model.labels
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
            scores = self.model.logits(asked)[:, self.own.index("entailment")].view(len(texts), -1)
        else:
            scores = self.model.logits(texts)
        names = self.labels if self.zero_shot else self.own
        return [
            names[best] == label.lower()
            for best, label in zip(scores.argmax(1).tolist(), labels, strict=True)
        ]
