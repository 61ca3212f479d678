"""RELITC as a TextAttack search method."""

from collections.abc import Sequence
from typing import Any

import torch
from textattack.search_methods import SearchMethod

from textattack_relitc.core.attribution import (
    PAPER_GRADIENTS,
    ExplainerChoice,
    Scores,
    choose_explainer,
    ranking_gradients,
)
from textattack_relitc.core.counterfactual.bisection import Level, bisect
from textattack_relitc.core.counterfactual.infilling import sample_changes
from textattack_relitc.core.counterfactual.lengths import growth_for, is_short
from textattack_relitc.core.counterfactual.masking import Site, by_relevance, prompts
from textattack_relitc.core.counterfactual.referee import Found
from textattack_relitc.core.errors import InputError, check_choice, check_count, check_range
from textattack_relitc.core.text.changes import Changes
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.predictions import Notes
from textattack_relitc.host.texts import document_of
from textattack_relitc.search_methods.editable import editable_words
from textattack_relitc.search_methods.goal_referee import GoalReferee
from textattack_relitc.transformations.conditional_infilling import ConditionalInfilling

RANKING_STEPS = 4


class RelitcSearch(SearchMethod):
    """Searches for the fewest relevant words that the editor must rewrite to reach the goal.

    `strategy="paper"` is Algorithm 2: bisect up to `max_fraction` of the words, in `levels` steps.
    `strategy="minimal"` grows an edit from one word upwards and then prunes it; with `any_length`
    it also deletes and inserts words, and it can return `num_counterfactuals` different ones.
    It needs `ConditionalInfilling`, and `CounterfactualGoal` or a stock classification goal.
    """

    def __init__(
        self,
        strategy: str = "minimal",
        *,
        explainer: ExplainerChoice = None,
        max_fraction: float | None = None,
        levels: int = 4,
        any_length: bool = True,
        num_counterfactuals: int = 1,
    ) -> None:
        check_choice("strategy", strategy, ("minimal", "paper"))
        if max_fraction is None:
            max_fraction = 0.5 if strategy == "paper" else 0.75
        check_range("max_fraction", max_fraction, 0.001, 1)
        check_count("levels", levels)
        check_count("num_counterfactuals", num_counterfactuals)
        if strategy == "paper" and num_counterfactuals > 1:
            raise InputError(
                "The paper's search returns one counterfactual; `relitc` can return several."
            )
        self.strategy, self.max_fraction, self.levels = strategy, max_fraction, levels
        self.any_length, self.num_counterfactuals = any_length, num_counterfactuals
        self._explainer_choice = explainer

    def check_transformation_compatibility(self, transformation: Any) -> bool:
        if not isinstance(transformation, ConditionalInfilling):
            raise InputError(
                f"RelitcSearch needs ConditionalInfilling, not {type(transformation).__name__}."
            )
        self.infilling = transformation
        gradients = (
            PAPER_GRADIENTS if self.strategy == "paper" else ranking_gradients(RANKING_STEPS)
        )
        self.explainer = choose_explainer(
            self._explainer_choice, transformation.classifier, gradients
        )
        return True

    @property
    def is_black_box(self) -> bool:
        return False

    def perform_search(self, initial_result: Any) -> Any:
        text, goal = initial_result.attacked_text, self.goal_function
        classifier = getattr(goal, "classifier", self.infilling.classifier)
        document, source = document_of(text), int(initial_result.output)
        target = getattr(goal, "target_class", None)
        if target is None:
            target = classifier.head.runner_up(torch.as_tensor(initial_result.raw_output))
        notes = getattr(goal, "notes", Notes())
        notes.scores = self.explainer.attribute(classifier, [document], [source])[0]
        editable = set(editable_words(self, text, self.infilling)) & set(
            classifier.words_read(document)
        )
        if not editable:
            return initial_result
        referee = GoalReferee(self, self.infilling, text, target)
        if self.strategy == "paper":
            found = self._bisect(document, by_relevance(notes.scores, editable), referee)
        else:
            found = self._grow(document, sorted(editable), notes.scores, source, referee)
        if not found:
            return initial_result
        notes.metrics["mask_fraction"] = found[0].mask_fraction
        notes.metrics["min_confidence"] = getattr(goal, "min_confidence", 0) or found[0].confidence
        if self.num_counterfactuals > 1:
            notes.alternatives = [(referee.results[each.changes], {}) for each in found]
        return referee.results[found[0].changes]

    def _grow(
        self,
        document: Document,
        words: list[int],
        scores: Scores,
        source: int,
        referee: GoalReferee,
    ) -> list[Found]:
        if len(document.fields) == 1 and not is_short(document):
            scores = self.infilling.word_scores(document).blended(document, words, scores, source)
        growth = growth_for(document)(
            document,
            by_relevance(scores, words),
            referee,
            referee.screen(),
            self.infilling.sampling.order,
            self.max_fraction,
            self.any_length,
            seek_confidence=getattr(self.goal_function, "min_confidence", 0) is None,
        )
        attempts = [
            self.infilling.steering(document, source, referee.target, last)
            for last in (False, True)
        ]
        return growth.run(attempts, self.num_counterfactuals)

    def _bisect(self, document: Document, ranked: list[int], referee: GoalReferee) -> list[Found]:
        editor, sampling = self.infilling.editor, self.infilling.sampling

        def sample(words: Sequence[int], count: int) -> list[Changes]:
            shown = prompts(editor, document, map(Site, words))
            return sample_changes(editor, shown, referee.target, sampling, count)

        def level_at(fraction: float, count: int) -> Level:
            return Level(document, fraction, ranked[:count], sample, referee, sampling.samples)

        found = bisect(level_at, len(ranked), self.max_fraction, self.levels)
        return [found] if found else []

    def extra_repr_keys(self) -> list[str]:
        own = ["levels"] if self.strategy == "paper" else ["any_length", "num_counterfactuals"]
        return [
            "strategy",
            "max_fraction",
            *own,
            *(["explainer"] if hasattr(self, "explainer") else []),
        ]
