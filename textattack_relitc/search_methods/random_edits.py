"""Edits made blindly: the control beside an attack on an explanation."""

import random

from textattack_relitc.host.predictions import Prediction
from textattack_relitc.search_methods.word_search import WordSearch


class RandomEdits(WordSearch):
    """Edits `size` random words, or as many as may change, and explains only the last text.

    Like an attack's, each edit passes the constraints and keeps the label.
    """

    def __init__(self, guards: bool) -> None:
        self.guards = guards
        self.size: int | None = None

    def perform_search(self, initial_result: Prediction) -> Prediction:
        goal, current = self._goal, initial_result
        words = goal.classifier.words_read(goal.original)
        for word in random.sample(words, len(words)):
            text = current.attacked_text
            offers = self._edits_of(text, word)
            offer = random.sample(offers, min(1, len(offers)))
            results, out_of_budget = goal.screen(
                self.filter_transformations(offer, text, initial_result.attacked_text)
            )
            if results and results[0].output == initial_result.output:
                current = results[0]
            if out_of_budget or self._size(current) >= (self.size or self._most_words()):
                break
        if current is not initial_result:
            goal.confirm(current)
        return current

    def extra_repr_keys(self) -> list[str]:
        return ["guards"]
