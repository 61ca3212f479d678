"""Puts RELITC's candidates to an attack's constraints and goal function."""

from collections.abc import Sequence
from typing import Any

from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText

from textattack_relitc.core.counterfactual.referee import Verdict
from textattack_relitc.core.errors import BudgetSpent
from textattack_relitc.core.text.alignment import follow
from textattack_relitc.core.text.changes import Changes, edits_for
from textattack_relitc.core.text.document import overlapping
from textattack_relitc.host.predictions import odds_of
from textattack_relitc.host.texts import document_of, edited_text
from textattack_relitc.search_methods.editable import editable_words, word_constraints


class GoalReferee:
    """A `Referee` for one text. No candidate is queried twice."""

    def __init__(
        self, search: SearchMethod, transformation: Any, original: AttackedText, target: int
    ) -> None:
        self.search, self.transformation = search, transformation
        self.original, self.target = original, target
        self.results: dict[Changes, Any] = {}  # None where a constraint said no

    def __call__(self, candidates: Sequence[Changes]) -> list[Verdict | None]:
        texts = {
            c: self._text(c) for c in candidates if c not in self.results and self._may_build(c)
        }
        distinct = {text.text: text for text in reversed(texts.values())}
        allowed = self.search.filter_transformations(
            list(distinct.values()), self.original, self.original
        )
        # That call sorts alphabetically; a budget should go to the candidates that came first.
        place = {text.text: index for index, text in enumerate(reversed(distinct.values()))}
        allowed.sort(key=lambda text: place[text.text])
        goal = self.search.goal_function
        if allowed and goal.num_queries >= goal.query_budget:
            raise BudgetSpent
        answers = {result.attacked_text.text: result for result in self._query(allowed)}
        self.results |= {changes: answers.get(text.text) for changes, text in texts.items()}
        return [self._verdict(self.results.get(changes)) for changes in candidates]

    def screen(self) -> "GoalReferee | None":
        """A referee that is quicker and can be wrong, if the goal function has one to offer."""
        if not getattr(self.search.goal_function, "_can_screen", False):
            return None
        return _Screen(self.search, self.transformation, self.original, self.target)

    def _query(self, texts: list[AttackedText]) -> list[Any]:
        return self.search.get_goal_results(texts)[0]

    def _text(self, changes: Changes) -> AttackedText:
        return edited_text(
            self.original, edits_for(document_of(self.original), changes), self.transformation
        )

    def _may_build(self, changes: Changes) -> bool:
        """Constraints such as `MaxModificationRate` expect one word a step: ask about the last."""
        if len(changes) < 2 or not word_constraints(self.search):
            return True
        rest, last = changes[:-1], changes[-1]
        document, partial = document_of(self.original), self._text(rest)
        # They count indices, and a deleted word has none: lend it one that is no word's.
        partial.attack_attrs["modified_indices"] |= {-1 - c.word for c in rest if not c.new}
        span = follow(document.words[last.word], edits_for(document, rest))
        words = overlapping(document_of(partial).words, span or (0, 0))
        return set(words) <= set(editable_words(self.search, partial, self.transformation))

    def _verdict(self, result: Any) -> Verdict | None:
        if result is None:
            return None
        return Verdict(result.goal_status == Status.SUCCEEDED, odds_of(result, self.target))


class _Screen(GoalReferee):
    def _query(self, texts: list[AttackedText]) -> list[Any]:
        with self.search.goal_function._screening():
            return super()._query(texts)
