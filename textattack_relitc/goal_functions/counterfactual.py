"""The goal of a counterfactual: another label."""

from typing import Any

import torch
from textattack.shared import AttackedText

from textattack_relitc.core.errors import check_range
from textattack_relitc.core.models.head import label_index
from textattack_relitc.host.predictions import PredictionGoal


class CounterfactualGoal(PredictionGoal):
    """The classifier predicts `target`, with a probability of `min_confidence` or more.

    `target` is a label's name or index; by default it is each text's runner-up. With no
    `min_confidence` any flip will do, and `RelitcSearch` looks for a sure one.
    `labels`, `label` and `label_threshold` describe the model's outputs. Other options are
    TextAttack's.
    """

    task = "counterfactual"

    def __init__(
        self,
        model_wrapper: Any,
        *,
        target: str | int | None = None,
        min_confidence: float | None = None,
        **options: Any,
    ) -> None:
        check_range("min_confidence", min_confidence or 0, 0, 1)
        super().__init__(model_wrapper, **options)
        self.target = None if target is None else label_index(target, self.classifier.labels)
        self.min_confidence = min_confidence

    def _begin(self) -> str | None:
        runner_up = self.classifier.head.runner_up(self.initial_output)
        self.target_class = runner_up if self.target is None else self.target
        self.notes.metrics["target"] = self.classifier.labels[self.target_class]
        return "the text already has the target label" if self.target_class == self.source else None

    def _is_goal_complete(self, model_output: torch.Tensor, attacked_text: AttackedText) -> bool:
        head = self.classifier.head
        if self.skip_reason or head.decide(model_output) != self.target_class:
            return False
        sure = bool(model_output[self.target_class] >= (self.min_confidence or 0))
        return sure and head.is_clear(model_output)

    def _get_score(self, model_output: torch.Tensor, attacked_text: AttackedText) -> float:
        return 0.0 if self.skip_reason else float(model_output[self.target_class])

    def extra_repr_keys(self) -> list[str]:
        return ["target", "min_confidence", *super().extra_repr_keys()]
