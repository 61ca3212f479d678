"""What our two goal functions share: they start from the classifier's prediction."""

import contextlib
import math
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from textattack.goal_function_results import ClassificationGoalFunctionResult
from textattack.goal_functions import GoalFunction
from textattack.shared import AttackedText, utils, validators

from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.backends.kernels import has_int8, roughly
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.text.display import printable
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.classifiers import as_classifier
from textattack_relitc.host.texts import document_of
from textattack_relitc.host.wrappers import TightBatchWrapper


@dataclass
class Notes:
    """What a goal or a search learnt about a row, for its record."""

    scores: Scores | None = None
    edited_scores: Scores | None = None
    metrics: dict[str, Any] = field(default_factory=dict)
    alternatives: list[tuple[Any, dict[str, Any]]] | None = None  # results, and keys to add


class Prediction(ClassificationGoalFunctionResult):
    """Shows the classifier's name for the label; TextAttack's result knows only the data set's."""

    label = ""
    notes: Notes | None = None  # of the search that returned this result

    @property
    def probability(self) -> float:
        return float(self.raw_output[self.output])

    @property
    def _processed_output(self) -> tuple[str, str]:
        return printable(self.label), utils.color_from_output(self.label.capitalize(), self.output)

    def get_colored_output(self, color_method: str | None = None) -> str:
        label, color = self._processed_output
        return utils.color_text(f"{label} ({self.probability:.0%})", color, color_method)


def odds_of(result: ClassificationGoalFunctionResult, label: int) -> float:
    """The log-odds of a label, in one of our results or of TextAttack's."""
    logits = torch.as_tensor(result.raw_output).double().clamp_min(1e-30).log()
    return float(log_odds(logits[None], label))


class PredictionGoal(GoalFunction):
    """Ignores the gold label, so rows that are unlabelled or misclassified count like any other."""

    task: ClassVar[str]
    use_cache: bool

    def __init__(
        self,
        model_wrapper: Any,
        *,
        labels: list[str] | None = None,
        label: str | int | None = None,
        label_threshold: float | None = None,
        **goal_options: Any,
    ) -> None:
        self.classifier = as_classifier(model_wrapper, labels, label, label_threshold)
        # TextAttack checks `.model`, which a wrapper need not have, against its own goals.
        validators.MODELS_BY_GOAL_FUNCTION.setdefault(type(self), [".*"])
        inner = getattr(self.classifier.predict, "model", self.classifier.predict)
        super().__init__(types.SimpleNamespace(model=inner), **goal_options)
        self.model = self.classifier.predict
        self.notes = Notes()

    @property
    def original(self) -> Document:
        return document_of(self.initial_attacked_text)

    def init_attack_example(self, attacked_text: AttackedText, ground_truth_output: Any) -> Any:
        self.notes = Notes()
        self.classifier.calls.clear()
        self.classifier.batch_size = self.batch_size
        self.initial_attacked_text = attacked_text
        self.initial_output = self._call_model([attacked_text])[0]
        self.source = self.classifier.head.decide(self.initial_output)
        self.skip_reason = self.original.why_unusable() or self._begin()
        return super().init_attack_example(attacked_text, ground_truth_output)

    def _begin(self) -> str | None:
        """Prepare for a row whose prediction is known. Returns the reason to skip it, if any."""
        raise NotImplementedError

    def get_results(
        self, attacked_text_list: list[AttackedText], check_skip: bool = False
    ) -> tuple[list[Any], bool]:
        results, search_over = super().get_results(attacked_text_list, check_skip)
        for result in results:
            result.label = self.classifier.labels[result.output]
        return results, search_over

    @property
    def _can_screen(self) -> bool:
        """Whether rough answers come sooner. A budget is kept for exact ones."""
        if not isinstance(self.model, TightBatchWrapper) or self.query_budget < math.inf:
            return False
        return has_int8(self.model.model.device)

    @contextlib.contextmanager
    def _screening(self) -> Iterator[None]:
        """While entered, queries get rough answers, which are counted but never cached."""
        caching, self.use_cache = self.use_cache, False
        try:
            with roughly():
                yield
        finally:
            self.use_cache = caching

    def _call_model_uncached(self, attacked_text_list: list[AttackedText]) -> list[torch.Tensor]:
        # Not TextAttack's own route, which would softmax probabilities and sigmoids again.
        inputs = [document_of(text).model_input for text in attacked_text_list]
        return list(self.classifier.probabilities(inputs))

    def _process_model_outputs(self, inputs: Any, outputs: Any) -> Any:
        return outputs

    def _should_skip(self, model_output: torch.Tensor, attacked_text: AttackedText) -> bool:
        return self.skip_reason is not None

    def _get_displayed_output(self, raw_output: torch.Tensor) -> int:
        return self.classifier.head.decide(raw_output)

    def _goal_function_result_type(self) -> type[Prediction]:
        return Prediction

    def finish(self, final: Prediction) -> None:
        """Add to `notes` what the record should say of the text that the search ended on."""
