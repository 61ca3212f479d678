"""What our two goal functions share: they start from the classifier's prediction."""

import types
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from textattack.goal_function_results import ClassificationGoalFunctionResult
from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.goal_functions import GoalFunction
from textattack.shared import AttackedText, utils, validators

from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.attribution.gradients import WRAPPER_DIFFERS
from textattack_relitc.core.errors import BudgetSpent, StartOver, check_count
from textattack_relitc.core.models.allowance import Allowance
from textattack_relitc.core.models.classifier import Answer, has_words
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.models.naming import NO_ANSWER
from textattack_relitc.core.models.voting import Draw, Vote
from textattack_relitc.core.text.display import printable
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.texts import document_of
from textattack_relitc.host.wrappers import for_textattack

_SPARE_TEXTS = (
    8  # a row with fewer left under its cap spends none on checking a deterministic model
)
_CANDIDATE_REPEATS = 2
_NO_ANSWER = "the model's reply is a refusal, is cut off or names none of the labels"
_NO_FIRM_LABEL = "the model gives different answers for this text, and none far more often"


@dataclass
class Notes:
    """What a goal or a search learnt about a row, for its record."""

    scores: Scores | None = None
    edited_scores: Scores | None = None
    metrics: dict[str, Any] = field(default_factory=dict)
    alternatives: list[tuple[Any, dict[str, Any]]] | None = None  # results, and keys to add
    failure: str | None = None  # the reason to give if the search found nothing


class Prediction(ClassificationGoalFunctionResult):
    """Shows the classifier's name for the label; TextAttack's result knows only the data set's."""

    label = ""
    own_probability: float | None = None  # once the text has been sent alone
    notes: Notes | None = None  # of the search that returned this result

    @property
    def probability(self) -> float:
        own = self.own_probability
        return float(self.raw_output[self.output]) if own is None else own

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


def _shown_labels(labels: tuple[str, ...], from_data: Sequence[str] | None) -> tuple[str, ...]:
    """A data set's names for the classes, where the model has none but LABEL_0 and so on."""
    if from_data is None or labels != tuple(f"LABEL_{i}" for i in range(len(from_data))):
        return labels
    return tuple(map(str, from_data))


class PredictionGoal(GoalFunction):
    """Ignores the gold label, so rows that are unlabelled or misclassified count like any other."""

    task: ClassVar[str]
    use_cache: bool
    num_queries: int

    def __init__(
        self,
        model_wrapper: Any,
        *,
        labels: list[str] | None = None,
        label: str | int | None = None,
        label_threshold: float | None = None,
        revision: str | None = None,
        trust_remote_code: bool = False,
        max_texts_sent: int | None = None,
        **goal_options: Any,
    ) -> None:
        if max_texts_sent is not None:
            check_count("max_texts_sent", max_texts_sent)
        self.max_texts_sent = None if max_texts_sent is None else int(max_texts_sent)
        self.results_to_confirm = 1
        self.classifier = as_classifier(
            model_wrapper, labels, label, label_threshold, revision, trust_remote_code
        )
        self.classifier.allowance = Allowance(self.max_texts_sent, in_row=False)
        self.labels = self.classifier.labels
        self._unbatched: dict[Document, Answer] = {}
        self._network = self.classifier.network  # a row can give it up, and the next has it again
        self._first_success: Prediction | None = None  # for a search that the cap cuts short
        # TextAttack checks `.model`, which a wrapper need not have, against its own goals.
        validators.MODELS_BY_GOAL_FUNCTION.setdefault(type(self), [".*"])
        inner = getattr(self.classifier.predict, "model", self.classifier.predict)
        super().__init__(types.SimpleNamespace(model=inner), **goal_options)
        self.model = for_textattack(self.classifier.predict)
        self.notes = Notes()

    @property
    def original(self) -> Document:
        return document_of(self.initial_attacked_text)

    def init_attack_example(self, attacked_text: AttackedText, ground_truth_output: Any) -> Any:
        classifier = self.classifier
        self.clear_cache()
        classifier.calls = Counter()
        classifier.batch_size, classifier.one_by_one = self.batch_size, False
        classifier.allowance = Allowance(self.max_texts_sent, self.results_to_confirm)
        if self._network is not None:
            classifier.network, classifier.wrapper_differs = self._network, False
        self._unbatched, self.num_queries = {}, 0
        self.labels = _shown_labels(
            classifier.labels, attacked_text.attack_attrs.get("label_names")
        )
        return self._start(attacked_text, ground_truth_output)

    def _start(self, attacked_text: AttackedText, ground_truth_output: Any) -> Any:
        self.notes, self.initial_attacked_text = Notes(), attacked_text
        self._first_success, self.ground_truth_output = None, ground_truth_output
        classifier, answer = self.classifier, self._ask_unbatched(attacked_text)
        self.initial_output = answer.probabilities
        self.source = classifier.head.decide(self.initial_output)
        self._take_stock()
        try:
            self.skip_reason = self.original.why_unusable() or (
                _NO_FIRM_LABEL
                if not answer.is_firm
                else _NO_ANSWER
                if self.labels[self.source] == NO_ANSWER
                else self._begin()
            )
        except BudgetSpent:  # the original's explanation alone would pass the cap
            self.skip_reason = classifier.allowance.reason
        initial, search_over = super().init_attack_example(attacked_text, ground_truth_output)
        self._adopt(initial)
        return initial, search_over

    def _take_stock(self) -> None:
        """Set the row up for the classifier as it is known after its answer for the original."""
        classifier = self.classifier
        classifier.check_network([self.original.model_input], self.initial_output[None])
        classifier.expected = self.source if self.task == "counterfactual" else None
        if not classifier.voting.is_deterministic:
            cost = classifier.voting.cost
            classifier.allowance.reserve = cost * self.results_to_confirm
            classifier.allowance.repeats = (
                cost if classifier.expected is None else _CANDIDATE_REPEATS
            )
        self._assumed = self._known()

    def _known(self) -> tuple[bool, bool]:
        return self.classifier.head.gives_logits, self.classifier.voting.is_deterministic

    def _check_assumptions(self) -> None:
        """This row, or another in flight, may have learnt that the model is not as it seemed."""
        if self._assumed != self._known():
            raise StartOver("The model is not as it seemed when the row began.")

    def _restart(self) -> Prediction:
        """Begin the row again. What it has spent stays spent."""
        spent = self.num_queries
        self.clear_cache()
        initial, _ = self._start(self.initial_attacked_text, self.ground_truth_output)
        self.num_queries = spent
        return initial

    def _begin(self) -> str | None:
        """Prepare for a row whose prediction is known. Returns the reason to skip it, if any."""
        raise NotImplementedError

    def get_results(
        self, attacked_text_list: list[AttackedText], check_skip: bool = False
    ) -> tuple[list[Any], bool]:
        queries = getattr(self, "num_queries", 0)
        try:
            results, search_over = super().get_results(attacked_text_list, check_skip)
        except BudgetSpent:
            self.num_queries = queries  # none of them was answered
            raise
        for result in results:
            result.label = self.labels[result.output]
            if self._first_success is None and result.goal_status == Status.SUCCEEDED:
                self._first_success = result
        return results, search_over

    def _holds_unbatched(self, result: Prediction) -> bool:
        """Whether a success stands when its text is sent alone. It takes that answer's figures."""
        searched = result.output
        self._adopt(result)
        answer = self._ask_unbatched(result.attacked_text)
        voting = self.classifier.voting
        if (
            result.output != searched
            and self.classifier.gives_only_labels
            and voting.is_deterministic
        ):
            # No padding tips a label, so these are two answers for one text.
            logits = answer.probabilities.log()
            voting.note(Vote(Draw(logits, searched), Draw(logits, result.output)))
        return answer.is_firm and self._accepts(result)

    def _rule_out(self, result: Prediction) -> None:
        """A success that was luck is none when the search meets its text again."""
        answer, self._first_success = self._ask_unbatched(result.attacked_text), None
        if self.use_cache:
            known = answer.probabilities if answer.is_firm else self.initial_output
            self._call_model_cache[result.attacked_text] = known

    def _accepts(self, result: Prediction) -> bool:
        """Whether the label and the probability of a result are those that the goal asks for."""
        raise NotImplementedError

    def _ask_unbatched(self, text: AttackedText) -> Answer:
        document = document_of(text)
        if document not in self._unbatched:
            twice = not self.classifier.is_local and self.classifier.allowance.covers(_SPARE_TEXTS)
            self._unbatched[document] = self.classifier.unbatched(document.model_input, twice)
        return self._unbatched[document]

    def _adopt(self, result: Prediction) -> None:
        answer = self._ask_unbatched(result.attacked_text)
        result.raw_output = answer.probabilities.numpy()
        result.output = self.classifier.head.decide(answer.probabilities)
        result.label = answer.unlisted_label or self.labels[result.output]
        result.own_probability = answer.probability

    def _call_model_uncached(self, attacked_text_list: list[AttackedText]) -> list[torch.Tensor]:
        # Not TextAttack's own route, which would softmax probabilities and sigmoids again.
        documents = list(map(document_of, attacked_text_list))
        if len(documents) == 1 and documents[0] in self._unbatched:
            return [self._unbatched[documents[0]].probabilities]
        classifier, inputs = self.classifier, [each.model_input for each in documents]
        rows = classifier.probabilities(inputs)
        if self.task == "explanation" and classifier.network:  # it explains the candidates too
            classifier.check_network(inputs, rows)
            if classifier.wrapper_differs and self.explainer.needs_gradients:
                raise StartOver(WRAPPER_DIFFERS)
        # An edit that the model refuses to read has changed nothing.
        return [
            self.initial_output if classifier.refusals and not has_words(text) else row
            for text, row in zip(inputs, rows, strict=True)
        ]

    def _process_model_outputs(self, inputs: Any, outputs: Any) -> Any:
        return outputs

    def _should_skip(self, model_output: torch.Tensor, attacked_text: AttackedText) -> bool:
        return self.skip_reason is not None

    def _get_displayed_output(self, raw_output: torch.Tensor) -> int:
        return self.classifier.head.decide(raw_output)

    def _goal_function_result_type(self) -> type[Prediction]:
        return Prediction

    def extra_repr_keys(self) -> list[str]:
        capped = [] if self.max_texts_sent is None else ["max_texts_sent"]
        return [*super().extra_repr_keys(), *capped]

    def finish(self, final: Prediction) -> None:
        """Add to `notes` what the record should say of the text that the search ended on."""
