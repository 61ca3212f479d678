"""Searching for edits that move an explanation."""

import itertools
from collections.abc import Iterator

from textattack.goal_function_results import GoalFunctionResultStatus as Status
from textattack.shared import AttackedText
from textattack.transformations import WordDeletion

from textattack_relitc.core.counterfactual.paper.masking import by_relevance
from textattack_relitc.core.errors import InputError, check_choice, check_count
from textattack_relitc.host.predictions import Prediction, odds_of
from textattack_relitc.search_methods.word_search import WordSearch, in_turns
from textattack_relitc.transformations.deletion import LeastRelevantDeletion

_POOL = 3  # candidates queried for each one that is explained
_A_WORD = 3  # candidates that a word offers before the next word has its turn
_MOST_ROUNDS = 154  # for the words of any text, so that the cost grows in proportion to its length
_SPARE_ROUNDS = 3  # beyond one for each word that may change, and two for each further kind


class GreedyExplanationShift(WordSearch):
    """Edits one word at a time until `ExplanationShiftGoal` is met. Takes any transformation.

    Args:
        search: "best" looks for the worst case: it explains the most promising next edits of the
            text whose explanation has moved furthest. "paper" is section 3.3 of Atmakuri et al.
            (2022), with one candidate for each word.
        width: The most candidates that a round of "best" explains.
        guards: Whether to refuse edits to a negation, a number, a degree or a modal. By default
            "best" does, and "paper" does not.

    Raises:
        InputError: An option is out of range.
    """

    def __init__(self, search: str = "best", *, width: int = 6, guards: bool | None = None) -> None:
        check_choice("search", search, ("best", "paper"))
        check_count("width", width)
        if guards not in (None, True, False):
            raise InputError(f"guards must be True or False, not {guards!r}.")
        self.search, self.width = search, width
        self.guards = search == "best" if guards is None else bool(guards)

    def perform_search(self, initial_result: Prediction) -> Prediction:
        goal = self._goal
        scores, words = goal.relevance(goal.original), goal.classifier.words_read(goal.original)
        if self.search == "best":
            return self._best(initial_result, words)
        deletes = all(isinstance(kind, LeastRelevantDeletion | WordDeletion) for kind in self.kinds)
        return self._paper(initial_result, by_relevance(-abs(scores) if deletes else scores, words))

    def _paper(self, initial: Prediction, order: list[int]) -> Prediction:
        """One candidate for each word in turn, kept if the label stays."""
        current = initial
        for word in order:
            text = current.attacked_text
            offer = self._edits_of(text, word)[:1]
            allowed = self.filter_transformations(offer, text, initial.attacked_text)
            results, out_of_budget = self.get_goal_results(allowed)
            if results and results[0].output == initial.output:
                current = results[0]
            if current.goal_status == Status.SUCCEEDED or out_of_budget or self._is_full(current):
                break
        return current

    def _best(self, initial: Prediction, words: list[int]) -> Prediction:
        """Extend the text that has moved furthest; when it can go no further, the next best."""
        goal, best = self._goal, initial
        seen: set[str] = set()
        frontier = {initial: self._next_edits(initial, words, seen)}
        straight = min(self._most_words(), _MOST_ROUNDS)
        for done in range(straight + _SPARE_ROUNDS + 2 * (len(self.kinds) - 1)):
            # Most rows give way on the first descent, so that one is narrow.
            width = self.width if done >= straight else (self.width + 1) // 2
            pool: list[AttackedText] = []
            while frontier and not pool:
                current = max(frontier, key=lambda result: result.score)
                if current is initial or self._keeps_meaning(current):
                    pool = list(itertools.islice(frontier[current], _POOL * width))
                if not pool:
                    del frontier[current]
            if not pool:
                break
            results, out_of_budget = goal.screen(pool)
            shortlist = self._promising(results, current, width)
            goal.assess(shortlist, self._keeps_meaning)
            frontier |= {each: self._next_edits(each, words, seen) for each in shortlist}
            further = sorted((r for r in shortlist if r.score > best.score), key=lambda r: -r.score)
            best = next(filter(self._keeps_meaning, further), best)
            if best.goal_status == Status.SUCCEEDED or out_of_budget:
                break
        return best

    def _keeps_meaning(self, result: Prediction) -> bool:
        """The encoder and the critic read only a text that is about to be extended or confirmed."""
        return self._allows(result.attacked_text, self._goal.initial_attacked_text, dear=True)

    def _promising(
        self, results: list[Prediction], current: Prediction, count: int
    ) -> list[Prediction]:
        """Attributions add up to the log-odds, so edits that move those most come first."""
        label, odds = current.output, odds_of(current, current.output)
        kept = [result for result in results if result.output == label]
        return sorted(kept, key=lambda result: -abs(odds_of(result, label) - odds))[:count]

    def _next_edits(
        self, result: Prediction, words: list[int], seen: set[str]
    ) -> Iterator[AttackedText]:
        """Lazily: a few edits of each word, from the one that has moved least, then the rest."""
        if self._is_full(result):
            return
        text, rest = result.attacked_text, []

        def unseen(edits: list[AttackedText]) -> Iterator[AttackedText]:
            for edit in edits:
                if edit.text not in seen and self._allows(edit, text, dear=False):
                    seen.add(edit.text)
                    yield edit

        for word in by_relevance(self._goal.unmoved(result), words):
            edits = self._edits_of(text, word)
            rest.append(edits[_A_WORD:])
            yield from unseen(edits[:_A_WORD])
        yield from unseen(in_turns(rest))

    def extra_repr_keys(self) -> list[str]:
        return ["search", "width", "guards"] if self.search == "best" else ["search", "guards"]
