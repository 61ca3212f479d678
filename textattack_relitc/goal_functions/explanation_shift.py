"""The goal of an explanation attack: the same label, another explanation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.shared import AttackedText

from textattack_relitc.core.attribution import (
    Explainer,
    ExplainerChoice,
    GradientExplainer,
    IntegratedGradients,
    Scores,
    choose_explainer,
    network_of,
    shift,
)
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError, check_choice, check_range
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.predictions import Prediction, PredictionGoal
from textattack_relitc.host.texts import document_of, edits_between

_SUCCESS_BONUS = 10.0  # TextAttack's searches look for a success at the top score
_NEAR = 0.1  # the best rough shift, if this close to the threshold, is worth a converged look


class Comparison(NamedTuple):
    before: Scores
    after: Scores


class ExplanationShiftGoal(PredictionGoal):
    """The label stays, and the explanation moves past `threshold` by `measure`.

    Candidates are screened with a rough version of the explainer, and none succeeds until the
    full one agrees. A random explainer must move by `threshold` on top of its own noise, twice.
    `alignment="position"` compares token by token, which inflates the shift.
    """

    task = "explanation"

    def __init__(
        self,
        model_wrapper: Any,
        *,
        explainer: ExplainerChoice = "integrated-gradients",
        measure: str = "cosine",
        threshold: float = 0.5,
        alignment: str = "word",
        **options: Any,
    ) -> None:
        check_choice("measure", measure, shift.MEASURES)
        check_choice("alignment", alignment, ("word", "position"))
        check_range(
            "threshold", threshold, *((-1, 1) if shift.MEASURES[measure].is_similarity else (0, 2))
        )
        super().__init__(model_wrapper, **options)
        self.explainer = choose_explainer(explainer, self.classifier, IntegratedGradients())
        self.measure, self.threshold, self.alignment = measure, threshold, alignment
        if alignment == "position":
            if not isinstance(self.explainer, GradientExplainer):
                raise InputError(
                    "alignment='position' compares tokens, so it needs a gradient explainer."
                )
            warn_once("Comparing position by position inflates the shift: edits move the tokens.")

    def _begin(self) -> str | None:
        self._explained: dict[tuple[Document, bool], Scores] = {}
        self.notes.metrics |= {"measure": self.measure, "candidates": 0, "label_changes": 0}
        self.notes.scores = self._explain([self.original], rough=False)[0]
        if self.alignment == "position":
            self.notes.scores = self._word_scores(self.original)
        self._bar = shift.MEASURES[self.measure].shift(self.threshold)
        if self.explainer.random:
            again = self._attribute(self.explainer, [self.original])[0]
            noise = max(0.0, self._shift(Comparison(self._explained[self.original, False], again)))
            self.notes.metrics["noise"] = noise
            self._bar += noise
        return None

    def relevance(self, document: Document) -> Scores:
        """The word scores of a text, towards the label of the row under attack."""
        known = self.notes.scores if document == self.original else None
        return self._word_scores(document) if known is None else known

    def screen(self, texts: list[AttackedText]) -> tuple[list[Prediction], bool]:
        """Query the classifier, and explain nothing. Texts that change the label score -1."""
        results, search_over = super().get_results(texts)
        self.notes.metrics["candidates"] += len(results)
        self.notes.metrics["label_changes"] += sum(
            result.output != self.source for result in results
        )
        return results, search_over

    def assess(self, results: Sequence[Prediction]) -> None:
        """Score screened results by their shift, and confirm the most promising as a success."""
        kept = [result for result in results if result.output == self.source]
        self._explain([document_of(result.attacked_text) for result in kept], rough=True)
        for result in kept:
            result.score = self._shift(self._compare(result.attacked_text, rough=True))
        for place, result in enumerate(sorted(kept, key=lambda result: -result.score)):
            if result.score <= self._bar - (0 if place else _NEAR) or self._confirm(result):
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
        edited, comparison = document_of(text), self._compare(text, rough=False)
        scores = (
            self._word_scores(edited)
            if self.alignment == "position"
            else self._explained[edited, False]
        )
        edits = edits_between(self.initial_attacked_text, text)
        self.notes.edited_scores = shift.scores_after(self.original, edits, edited, scores)
        for name, measure in shift.MEASURES.items():
            self.notes.metrics[name.replace("-", "_")] = measure.compare(*comparison)

    def _confirm(self, result: Prediction) -> bool:
        text = result.attacked_text
        result.score = self._shift(self._compare(text, rough=False))
        if result.score > self._bar and self.explainer.random:
            # The search picks lucky draws; one that it has not seen decides.
            del self._explained[document_of(text), False]
            result.score = self._shift(self._compare(text, rough=False))
        if result.score > self._bar:
            result.goal_status, result.score = Status.SUCCEEDED, result.score + _SUCCESS_BONUS
            self._first_success = self._first_success or result
        return bool(result.goal_status == Status.SUCCEEDED)

    def _compare(self, text: AttackedText, rough: bool) -> Comparison:
        edited = document_of(text)
        before, after = self._explained[self.original, False], self._explain([edited], rough)[0]
        if self.alignment == "position":
            return Comparison(*shift.by_position(before, after))
        edits = edits_between(self.initial_attacked_text, text)
        return Comparison(
            *shift.by_word(before, shift.scores_after(self.original, edits, edited, after))
        )

    def _shift(self, comparison: Comparison) -> float:
        measure = shift.MEASURES[self.measure]
        return measure.shift(measure.compare(*comparison))

    def _explain(self, documents: list[Document], rough: bool) -> list[Scores]:
        explainer = self.explainer.rough() if rough else self.explainer
        rough = explainer != self.explainer
        new = [d for d in dict.fromkeys(documents) if (d, rough) not in self._explained]
        self._explained.update(
            zip([(d, rough) for d in new], self._attribute(explainer, new), strict=True)
        )
        return [self._explained[document, rough] for document in documents]

    def _attribute(self, explainer: Explainer, documents: list[Document]) -> list[Scores]:
        labels = [self.source] * len(documents)
        if self.alignment == "position" and isinstance(explainer, GradientExplainer):
            encoded = list(map(network_of(self.classifier).encode, documents))
            return explainer.tokens(self.classifier, encoded, labels)
        return explainer.attribute(self.classifier, documents, labels)

    def _word_scores(self, document: Document) -> Scores:
        return self.explainer.attribute(self.classifier, [document], [self.source])[0]

    def _accepts(self, result: Prediction) -> bool:
        # By name, since the unlisted labels of a model with no scores share one class.
        unlisted = self._ask_alone(self.initial_attacked_text).unlisted_label
        return result.label == (unlisted or self.labels[self.source])

    def _is_goal_complete(self, model_output: torch.Tensor, attacked_text: AttackedText) -> bool:
        return False  # a prediction cannot tell; `assess` does

    def _get_score(self, model_output: torch.Tensor, attacked_text: AttackedText) -> float:
        return 0.0 if self.classifier.head.decide(model_output) == self.source else -1.0

    def extra_repr_keys(self) -> list[str]:
        return ["explainer", "measure", "threshold", "alignment", *super().extra_repr_keys()]
