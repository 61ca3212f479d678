"""The goal of an explanation attack: the same label, another explanation."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.shared import AttackedText

from textattack_relitc.core.attribution import (
    AUDIT_GRADIENTS,
    ExplainerChoice,
    GradientExplainer,
    Scores,
    choose_explainer,
    shift,
)
from textattack_relitc.core.attribution.explanations import Explanations, Known
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError, check_choice, check_range
from textattack_relitc.core.results.provenance import describe
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.predictions import Prediction, PredictionGoal
from textattack_relitc.host.texts import document_of, edits_between

_SUCCESS_BONUS = 10.0  # TextAttack's searches look for a success at the top score
_NEAR = 0.05  # the best rough shift, if this close to the threshold, is worth a converged look
_SLACK = 0.02  # added to an unfinished integral's own estimate of its error


class Comparison(NamedTuple):
    before: Scores
    after: Scores


class ExplanationShiftGoal(PredictionGoal):
    """The label stays, and the explanation moves past `threshold` by `measure`.

    Candidates are screened with a rough version of the explainer, and none succeeds until the
    full one agrees. A random explainer must move by `threshold` on top of its own noise, twice.

    Args:
        model_wrapper: The classifier, in any form that `audit` takes.
        explainer: A name, an `Explainer`, or a function of a text, its words' spans and a label.
        measure: "cosine", "centred-cosine", "l-infinity", "top-k", "rank-correlation" or
            "rank-biased-overlap". By default the cosine, centred if the scores have no signs.
        threshold: The value of the measure to get past.
        alignment: "word" follows each word through the edits. "position" compares token by token,
            which inflates the shift.
        labels: Names for the classes.
        label: Of a multi-label model, the label to study.
        label_threshold: Where a sigmoid output counts as yes.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        max_texts_sent: The most texts that a row sends to the classifier, for any purpose.
        **options: Those of TextAttack's `GoalFunction`, such as `query_budget`.

    Raises:
        InputError: An option is out of range, or the explainer needs gradients that the
            classifier does not give.
    """

    task = "explanation"

    def __init__(
        self,
        model_wrapper: Any,
        *,
        explainer: ExplainerChoice = "integrated-gradients",
        measure: str | None = None,
        threshold: float = 0.5,
        alignment: str = "word",
        labels: list[str] | None = None,
        label: str | int | None = None,
        label_threshold: float | None = None,
        revision: str | None = None,
        trust_remote_code: bool = False,
        max_texts_sent: int | None = None,
        **options: Any,
    ) -> None:
        measure = shift.BY_SIGN if measure is None else measure
        check_choice("measure", measure, [shift.BY_SIGN, *shift.MEASURES])
        check_choice("alignment", alignment, ("word", "position"))
        is_similarity = measure == shift.BY_SIGN or shift.MEASURES[measure].is_similarity
        check_range("threshold", threshold, *((-1, 1) if is_similarity else (0, 2)))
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
        self.explainer = choose_explainer(explainer, self.classifier, AUDIT_GRADIENTS)
        self.asked_measure, self.threshold, self.alignment = measure, threshold, alignment
        # Explanations by (text, kind) that outlast an attack, so that the next one can use them.
        self.shared: Known | None = None
        if alignment == "position":
            if not isinstance(self.explainer, GradientExplainer):
                raise InputError(
                    "alignment='position' compares tokens, so it needs a gradient explainer."
                )
            warn_once("Comparing position by position inflates the shift: edits move the tokens.")

    @property
    def measure(self) -> str:
        """The measure of every row, or "auto" if the scores decide it."""
        return self._measure_of(())

    def _measure_of(self, compared: Sequence[Scores]) -> str:
        if self.asked_measure != shift.BY_SIGN:
            return self.asked_measure
        return shift.default_measure(self.explainer, compared)

    def _begin(self) -> str | None:
        self._explanations = Explanations(
            self.explainer,
            self.classifier,
            self.original,
            self.source,
            of_tokens=self.alignment == "position",
            known={} if self.shared is None else self.shared,
        )
        self._before = self._explanations.full(self.original)
        measure = self._measure_of([self._before])
        self.notes.metrics |= {"measure": measure, "candidates": 0, "label_changes": 0}
        self.notes.scores = self._explanations.by_word(self.original, self._before)
        if not self._before.any():  # as a dead model's is, which must not pass for robust
            return "the explanation gives every word a score of 0, so there is nothing to move"
        self._bar = shift.MEASURES[measure].shift(self.threshold)
        if self.explainer.random:
            again = self._explanations.second(self.original)
            noise = max(0.0, self._shift(Comparison(self._before, again)))
            self.notes.metrics["noise"] = noise
            self._bar += noise
        return None

    def relevance(self, document: Document) -> Scores:
        """The word scores of a text, towards the label of the row under attack."""
        return self._explanations.by_word(document, self._explanations.full(document))

    def unmoved(self, result: Prediction) -> Scores:
        """For each word of the original, what it adds to the likeness of the two explanations."""
        text = result.attacked_text
        edited = document_of(text)
        scores = self._explanations.by_word(edited, self._explanations.best_known(edited))
        after = self._followed(text, scores)
        before, stays = self.relevance(self.original), ~np.isnan(after)
        if self._measure_of([before, after[stays]]) == "centred-cosine":
            before, after[stays] = shift.centred(before), shift.centred(after[stays])
        return np.nan_to_num(after) * before

    def screen(self, texts: list[AttackedText]) -> tuple[list[Prediction], bool]:
        """Query the classifier, and explain nothing. Texts that change the label score -1."""
        results, search_over = super().get_results(texts)
        self.notes.metrics["candidates"] += len(results)
        self.notes.metrics["label_changes"] += sum(
            result.output != self.source for result in results
        )
        return results, search_over

    def assess(
        self,
        results: Sequence[Prediction],
        is_allowed: Callable[[Prediction], bool] = lambda _: True,
    ) -> None:
        """Score screened results by their shift, and confirm the most promising as a success.

        `is_allowed` stands for constraints that are too dear to check on every result.
        """
        kept = [result for result in results if result.output == self.source]
        documents = [document_of(result.attacked_text) for result in kept]
        for result, scores in zip(kept, self._explanations.approximate(documents), strict=True):
            result.score = self._shift(self._compare(result.attacked_text, scores))
        near = [result for result in kept if result.score > self._bar - _NEAR]
        ranked = sorted(near, key=lambda result: -result.score)
        for place, result in enumerate(filter(is_allowed, ranked)):
            if place and result.score <= self._bar or self.confirm(result):
                break

    def get_results(
        self, attacked_text_list: list[AttackedText], check_skip: bool = False
    ) -> tuple[list[Any], bool]:
        if check_skip:  # the original
            return super().get_results(attacked_text_list, check_skip)
        results, search_over = self.screen(attacked_text_list)
        self.assess(results)
        return results, search_over

    def finish(self, final: Prediction) -> None:
        if final.output != self.source:
            return
        text = final.attacked_text
        edited = document_of(text)
        scores = self._explanations.full(edited)
        self.notes.edited_scores = self._followed(text, self._explanations.by_word(edited, scores))
        self.notes.metrics["measure"] = self._measure_of(self._compare(text, scores))
        for name, measure in shift.MEASURES.items():
            self.notes.metrics[name.replace("-", "_")] = measure.compare(
                *self._compare(text, scores)
            )

    def confirm(self, result: Prediction) -> bool:
        """Whether a result that keeps the label is a success by the full explainer."""
        text = result.attacked_text
        edited = document_of(text)

        def is_hopeless(scores: Scores, error: float) -> bool:
            return self._shift(self._compare(text, scores)) + error + _SLACK < self._bar

        scores = self._explanations.unless(edited, is_hopeless)
        result.score = self._shift(self._compare(text, scores))
        if result.score > self._bar and self.explainer.random:
            # The search picks lucky draws; one that it has not seen decides.
            result.score = self._shift(self._compare(text, self._explanations.afresh(edited)))
        if result.score > self._bar:
            result.goal_status, result.score = Status.SUCCEEDED, result.score + _SUCCESS_BONUS
            self._first_success = self._first_success or result
        return bool(result.goal_status == Status.SUCCEEDED)

    def _compare(self, text: AttackedText, after: Scores) -> Comparison:
        if self.alignment == "position":
            return Comparison(*shift.by_position(self._before, after))
        return Comparison(*shift.by_word(self._before, self._followed(text, after)))

    def _followed(self, text: AttackedText, scores: Scores) -> Scores:
        edits = edits_between(self.initial_attacked_text, text)
        return shift.scores_after(self.original, edits, document_of(text), scores)

    def _shift(self, comparison: Comparison) -> float:
        measure = shift.MEASURES[self._measure_of(comparison)]
        return measure.shift(measure.compare(*comparison))

    def _accepts(self, result: Prediction) -> bool:
        # By name, since the unlisted labels of a model with no scores share one class.
        unlisted = self._ask_unbatched(self.initial_attacked_text).unlisted_label
        return result.label == (unlisted or self.labels[self.source])

    def _is_goal_complete(self, model_output: torch.Tensor, attacked_text: AttackedText) -> bool:
        return False  # a prediction cannot tell; `assess` does

    def _get_score(self, model_output: torch.Tensor, attacked_text: AttackedText) -> float:
        return 0.0 if self.classifier.head.decide(model_output) == self.source else -1.0

    def __repr__(self) -> str:
        """TextAttack prints it, and an explainer's own repr may hold a credential."""
        return describe(self)

    __str__ = __repr__

    def extra_repr_keys(self) -> list[str]:
        return ["explainer", "measure", "threshold", "alignment", *super().extra_repr_keys()]
