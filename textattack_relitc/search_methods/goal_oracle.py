"""Puts RELITC's candidates to an attack's constraints and goal function."""

from collections.abc import Sequence
from typing import Any

from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText

from textattack_relitc.core.counterfactual.oracle import Edits, Verdict
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.alignment import follow, words_changed
from textattack_relitc.core.text.document import overlapping
from textattack_relitc.host.predictions import odds_of
from textattack_relitc.host.texts import document_of, edited_text
from textattack_relitc.search_methods.editable import editable_words, word_constraints


class GoalOracle:
    """An `Oracle` for one text. No candidate is queried twice."""

    def __init__(
        self, search: SearchMethod, transformation: Any, initial: Any, target: int
    ) -> None:
        self.search, self.transformation = search, transformation
        self.original, self.target = initial.attacked_text, target
        self.results: dict[Edits, Any] = {(): initial}  # None where a constraint said no

    def __call__(self, candidates: Sequence[Edits]) -> list[Verdict | None]:
        texts = self._allowed([edits for edits in candidates if edits not in self.results])
        # A budget goes to the candidates that came first.
        distinct = list({text.text: text for text in texts.values()}.values())
        goal = self.search.goal_function
        if distinct and goal.num_queries >= goal.query_budget:
            raise BudgetSpent
        allowance = self.transformation.classifier.allowance
        answers = self.search.get_goal_results(allowance.covered(distinct))[0]
        known = {result.attacked_text.text: result for result in answers}
        self.results |= {edits: known.get(text.text) for edits, text in texts.items()}
        return [self._verdict(self.results.get(edits)) for edits in candidates]

    def holds_unbatched(self, edits: Edits) -> bool:
        """The verdict of one of our goals on the text sent alone, which then serves the record."""
        self.search.goal_function._ask_unbatched(self._text(edits))
        [verdict] = self([edits])
        return bool(verdict and verdict.reached)

    def allows(self, candidates: Sequence[Edits]) -> list[bool]:
        attack = self.search.filter_transformations.__self__
        if not (attack.constraints or attack.pre_transformation_constraints):
            return [True] * len(candidates)
        allowed = self._allowed(candidates)
        return [edits in allowed for edits in candidates]

    def _allowed(self, candidates: Sequence[Edits]) -> dict[Edits, AttackedText]:
        texts = {edits: self._text(edits) for edits in candidates if self._may_build(edits)}
        distinct = list({text.text: text for text in texts.values()}.values())
        passed = self.search.filter_transformations(distinct, self.original, self.original)
        strings = {text.text for text in passed}
        return {edits: text for edits, text in texts.items() if text.text in strings}

    def _text(self, edits: Edits) -> AttackedText:
        return edited_text(self.original, edits, self.transformation)

    def _may_build(self, edits: Edits) -> bool:
        """Constraints such as `MaxModificationRate` expect one word a step: ask about the last."""
        document = document_of(self.original)
        if not word_constraints(self.search) or (changed := words_changed(document, edits)) < 2:
            return True
        rest, last = edits[:-1], edits[-1]
        partial = self._text(rest)
        # They count indices, and a deleted word has none: lend it one that is no word's.
        indices = partial.attack_attrs["modified_indices"]
        indices |= {-1 - lent for lent in range(changed - 1 - len(indices))}
        still_open = editable_words(self.search, partial, self.transformation)
        spans = [follow(document.words[w], rest) for w in overlapping(document.words, last[:2])]
        words = {w for span in spans if span for w in overlapping(document_of(partial).words, span)}
        return bool(still_open) and words <= set(still_open)

    def _verdict(self, result: Any) -> Verdict | None:
        if result is None:
            return None
        return Verdict(result.goal_status == Status.SUCCEEDED, odds_of(result, self.target))
