"""Searching for edits that move an explanation."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText
from textattack.transformations import WordDeletion

from textattack_relitc.core.counterfactual.masking import by_relevance
from textattack_relitc.core.errors import InputError, check_choice, check_count
from textattack_relitc.core.text.alignment import follow, touched_words
from textattack_relitc.core.text.document import overlapping
from textattack_relitc.goal_functions.explanation_shift import ExplanationShiftGoal
from textattack_relitc.host.predictions import Prediction, odds_of
from textattack_relitc.host.texts import edits_between, host_spans
from textattack_relitc.search_methods.editable import word_constraints
from textattack_relitc.transformations.deletion import LeastRelevantDeletion

Item = TypeVar("Item")

_POOL = 3  # candidates queried for each one that is explained
_A_WORD = 3  # candidates that a word offers before the next word has its turn
_MOST_WORDS = 512  # past which a text gets no more rounds, so that its cost grows in proportion
_SPARE_ROUNDS = 3  # beyond one for each word that may change, and two for each further kind


def _in_turns(groups: Iterable[Iterable[Item]]) -> list[Item]:
    return [item for turn in itertools.zip_longest(*groups) for item in turn if item is not None]


class GreedyExplanationShift(SearchMethod):
    """Edits one word at a time until `ExplanationShiftGoal` is met. Takes any transformation.

    `search="paper"` is section 3.3 of Atmakuri et al. (2022). `search="best"` looks for the worst
    case: each round it explains the `width` most promising next edits of the best text so far.
    """

    def __init__(self, search: str = "best", *, width: int = 6) -> None:
        check_choice("search", search, ("best", "paper"))
        check_count("width", width)
        self.search, self.width = search, width

    def check_transformation_compatibility(self, transformation: Any) -> bool:
        self.kinds = list(getattr(transformation, "transformations", [transformation]))
        return True

    @property
    def is_black_box(self) -> bool:
        return False

    def perform_search(self, initial_result: Prediction) -> Prediction:
        goal = self.goal_function
        if not isinstance(goal, ExplanationShiftGoal):
            raise InputError(
                f"GreedyExplanationShift needs ExplanationShiftGoal, not {type(goal).__name__}."
            )
        scores, words = goal.relevance(goal.original), goal.classifier.words_read(goal.original)
        if self.search == "best":
            return self._best(initial_result, by_relevance(abs(scores), words))
        deletes = all(isinstance(kind, LeastRelevantDeletion | WordDeletion) for kind in self.kinds)
        return self._paper(initial_result, by_relevance(-abs(scores) if deletes else scores, words))

    def _paper(self, initial: Prediction, order: list[int]) -> Prediction:
        """One candidate for each word in turn, kept if the label stays."""
        current = initial
        for word in order:
            candidate = self._allowed(self._edits_of(current.attacked_text, word)[:1], current)
            results, out_of_budget = self.get_goal_results(candidate)
            if results and results[0].output == initial.output:
                current = results[0]
            if current.goal_status == Status.SUCCEEDED or out_of_budget:
                break
        return current

    def _best(self, initial: Prediction, order: list[int]) -> Prediction:
        """Extend the text that has moved furthest; when it can go no further, the next best."""
        goal, best = self.goal_function, initial
        frontier = {initial: self._next_edits(initial, order)}
        seen: set[str] = set()
        rounds = (
            _SPARE_ROUNDS
            + 2 * (len(self.kinds) - 1)
            + max(1, int(0.3 * min(len(order), _MOST_WORDS)))
        )
        while frontier and rounds:
            current = max(frontier, key=lambda result: result.score)
            pool = list(
                itertools.islice(
                    (t for t in frontier[current] if t.text not in seen), _POOL * self.width
                )
            )
            if not (pool := self._allowed(pool, current)):
                del frontier[current]
                continue
            seen.update(text.text for text in pool)
            results, out_of_budget = goal.screen(pool)
            kept = [result for result in results if result.output == initial.output]
            # Attributions add up to the log-odds, so edits that move those most come first.
            odds = odds_of(current, initial.output)
            kept.sort(key=lambda result: -abs(odds_of(result, initial.output) - odds))
            shortlist = kept[: self.width]
            goal.assess(shortlist)
            frontier |= {result: self._next_edits(result, order) for result in shortlist}
            best = max([best, *shortlist], key=lambda result: result.score)
            rounds -= 1
            if best.goal_status == Status.SUCCEEDED or out_of_budget:
                break
        return best

    def _next_edits(self, result: Prediction, order: list[int]) -> Iterator[AttackedText]:
        """Lazily: a few edits of each word in `order`, then the rest."""
        rest = []
        for word in order:
            edits = self._edits_of(result.attacked_text, word)
            rest.append(edits[_A_WORD:])
            yield from edits[:_A_WORD]
        yield from _in_turns(rest)

    def _edits_of(self, text: AttackedText, word: int) -> list[AttackedText]:
        """The edits of a word of the original, if it is still unedited, the kinds taking turns."""
        goal = self.goal_function
        edits = edits_between(goal.initial_attacked_text, text)
        span = follow(goal.original.words[word], edits)
        if span is None or word in touched_words(goal.original, edits):
            return []
        indices = list(overlapping(host_spans(text), span))
        turn = word % len(self.kinds)
        offers = [
            kind(
                text,
                pre_transformation_constraints=word_constraints(self),
                indices_to_modify=indices,
            )
            for kind in self.kinds[turn:] + self.kinds[:turn]
        ]
        # One of TextAttack's words, such as "well-made", can hold several of ours.
        original = goal.initial_attacked_text
        return [
            new
            for new in _in_turns(offers)
            if _is_about(word, goal, edits, edits_between(original, new))
        ]

    def _allowed(self, texts: list[AttackedText], current: Prediction) -> list[AttackedText]:
        original = self.goal_function.initial_attacked_text
        passed = {
            text.text
            for text in self.filter_transformations(texts, current.attacked_text, original)
        }
        return list({text.text: text for text in texts if text.text in passed}.values())

    def extra_repr_keys(self) -> list[str]:
        return ["search", "width"] if self.search == "best" else ["search"]


def _is_about(word: int, goal: ExplanationShiftGoal, before: list[Any], after: list[Any]) -> bool:
    """Whether the new edit is to `word`, or to no word at all, as an insertion is."""
    new = touched_words(goal.original, after) - touched_words(goal.original, before)
    return not new or word in new
