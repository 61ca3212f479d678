"""The goal of a counterfactual: another label."""

from typing import Any

import torch
from textattack.shared import AttackedText

from textattack_relitc.classifiers.label_only import OTHER, LabelWrapper
from textattack_relitc.core.errors import check_range
from textattack_relitc.core.models.class_meanings import nearness
from textattack_relitc.core.models.head import label_index
from textattack_relitc.core.models.label_reading import reads_as_instruction
from textattack_relitc.core.models.naming import NO_ANSWER
from textattack_relitc.core.text.label_names import are_named
from textattack_relitc.host.predictions import Prediction, PredictionGoal


class CounterfactualGoal(PredictionGoal):
    """The classifier predicts `target`, with a probability of `min_confidence` or more.

    Args:
        model_wrapper: The classifier, in any form that `explain` takes.
        target: A label's name or index; by default each text's runner-up.
        min_confidence: With none, any flip will do, and `RelitcSearch` looks for a convincing one.
            With 0 it looks for the smallest.
        labels: Names for the classes.
        label: Of a multi-label model, the label to study.
        label_threshold: Where a sigmoid output counts as yes.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        max_texts_sent: The most texts that a row sends to the model for any purpose.
        **options: Those of TextAttack's `GoalFunction`, such as `query_budget`.

    Raises:
        InputError: The model cannot be used, or it has no such label.
    """

    task = "counterfactual"

    def __init__(
        self,
        model_wrapper: Any,
        *,
        target: str | int | None = None,
        min_confidence: float | None = None,
        labels: list[str] | None = None,
        label: str | int | None = None,
        label_threshold: float | None = None,
        revision: str | None = None,
        trust_remote_code: bool = False,
        max_texts_sent: int | None = None,
        **options: Any,
    ) -> None:
        check_range("min_confidence", min_confidence or 0, 0, 1)
        super().__init__(
            model_wrapper,
            labels=labels,
            label=label,
            label_threshold=label_threshold,
            revision=revision,
            trust_remote_code=trust_remote_code,
            max_texts_sent=max_texts_sent,
            **options,
        )
        self.target = None if target is None else label_index(target, self.classifier.real_labels)
        self.min_confidence = min_confidence

    def _begin(self) -> str | None:
        self._targets = self._other_classes() if self.target is None else [self.target]
        self.next_target()
        return "the text already has the target label" if self.target_class == self.source else None

    def _other_classes(self) -> list[int]:
        """The runner-up or, where the scores rank no other class, the two nearest in meaning."""
        classifier = self.classifier
        labels = [label for label in classifier.real_labels if label != OTHER]
        if not (classifier.gives_only_labels and labels[2:] and are_named(labels)):
            return [classifier.head.runner_up(self.initial_output)]
        nearest = (-nearness([self.original.text], labels)[0]).argsort(kind="stable").tolist()
        return [at for at in nearest if at != self.source][: 1 if self._any_label else 2]

    def next_target(self) -> bool:
        """Aim at the next class that is worth a search, if there is one."""
        if not self._targets:
            return False
        self.target_class = self._targets.pop(0)
        self.notes.metrics["target"] = self.labels[self.target_class]
        return True

    @property
    def _any_label(self) -> bool:
        """A model with no scores has no runner-up, so without a target any other label will do."""
        return self.target is None and isinstance(self.model, LabelWrapper)

    def get_results(
        self, attacked_text_list: list[AttackedText], check_skip: bool = False
    ) -> tuple[list[Any], bool]:
        results, search_over = super().get_results(attacked_text_list, check_skip)
        for result in results:
            # `textattack.Trainer` learns the edited text under this label.
            if result.output != self.source and result.ground_truth_output is not None:
                result.ground_truth_output = result.output
        return results, search_over

    def finish(self, final: Prediction) -> None:
        if self._any_label and final.output != self.source:
            self.notes.metrics["target"] = final.label
        is_prompted = NO_ANSWER in self.labels and final.output == self.target_class
        if is_prompted and reads_as_instruction(self.original.text, final.attacked_text.text):
            self.notes.metrics["reads_as_instruction"] = True

    def _accepts(self, result: Prediction) -> bool:
        flipped = self._is_goal_complete(torch.as_tensor(result.raw_output), result.attacked_text)
        return flipped and result.probability >= (self.min_confidence or 0)

    def _is_goal_complete(self, model_output: torch.Tensor, attacked_text: AttackedText) -> bool:
        head = self.classifier.head
        label = head.decide(model_output)
        if self.skip_reason or label == self.source:
            return False
        sure = bool(model_output[label] >= (self.min_confidence or 0))
        return (
            (self._any_label or label == self.target_class) and sure and head.is_clear(model_output)
        )

    def _get_score(self, model_output: torch.Tensor, attacked_text: AttackedText) -> float:
        if self.skip_reason:
            return 0.0
        left = 1 - model_output[self.source]
        return float(left if self._any_label else model_output[self.target_class])

    def extra_repr_keys(self) -> list[str]:
        return ["target", "min_confidence", *super().extra_repr_keys()]
