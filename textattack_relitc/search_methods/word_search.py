"""What the searches of an audit share: the edits on offer for a word, and which are allowed."""

import itertools
from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeVar

from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText

from textattack_relitc.constraints.max_words_edited import MaxWordsEdited
from textattack_relitc.constraints.same_meaning import SameMeaning
from textattack_relitc.constraints.sentence_similarity import SentenceSimilarity
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.lexicon.guards import is_english_word, keeps_meaning
from textattack_relitc.core.text.alignment import follow, touched_words, words_changed
from textattack_relitc.core.text.document import Edit, overlapping
from textattack_relitc.goal_functions.explanation_shift import ExplanationShiftGoal
from textattack_relitc.host.predictions import Prediction
from textattack_relitc.host.texts import document_of, edits_between, host_spans
from textattack_relitc.search_methods.editable import word_constraints
from textattack_relitc.transformations.misspelling import WordSwapMisspelling

Item = TypeVar("Item")

_DEAR = (SentenceSimilarity, SameMeaning)  # the constraints that run a model


def in_turns(groups: Iterable[Iterable[Item]]) -> list[Item]:
    return [item for turn in itertools.zip_longest(*groups) for item in turn if item is not None]


class WordSearch(SearchMethod):
    """Edits one word at a time, with any transformation, for `ExplanationShiftGoal`."""

    guards: bool

    def check_transformation_compatibility(self, transformation: Any) -> bool:
        self.kinds = list(getattr(transformation, "transformations", [transformation]))
        return True

    @property
    def is_black_box(self) -> bool:
        return False

    @property
    def _goal(self) -> ExplanationShiftGoal:
        if not isinstance(goal := self.goal_function, ExplanationShiftGoal):
            raise InputError(
                f"{type(self).__name__} needs ExplanationShiftGoal, not {type(goal).__name__}."
            )
        return goal

    @property
    def _constraints(self) -> list[Any]:
        return list(self.filter_transformations.__self__.constraints)

    def _limits(self) -> list[int]:
        original = self._goal.initial_attacked_text
        return [c.limit(original) for c in self._constraints if isinstance(c, MaxWordsEdited)]

    def _most_words(self) -> int:
        """How many words may change. With no such constraint, as many as its default allows."""
        return min(self._limits() or [MaxWordsEdited().limit(self._goal.initial_attacked_text)])

    def _size(self, result: Prediction) -> int:
        goal = self._goal
        edits = edits_between(goal.initial_attacked_text, result.attacked_text)
        return words_changed(goal.original, edits)

    def _is_full(self, result: Prediction) -> bool:
        return any(self._size(result) >= limit for limit in self._limits())

    def _edits_of(self, text: AttackedText, word: int) -> list[AttackedText]:
        """The edits of a word of the original, if it is still unedited, the kinds taking turns."""
        goal = self._goal
        edits = edits_between(goal.initial_attacked_text, text)
        span = follow(goal.original.words[word], edits)
        if span is None or word in touched_words(goal.original, edits):
            return []
        indices = list(overlapping(host_spans(text), span))
        turn = word % len(self.kinds)
        offers = []
        for kind in self.kinds[turn:] + self.kinds[:turn]:
            made = kind(
                text,
                pre_transformation_constraints=word_constraints(self),
                indices_to_modify=indices,
            )
            own = [new for new in made if self._is_about(word, edits, new)]
            offers.append(self._guarded(kind, text, own) if self.guards else own)
        return in_turns(offers)

    def _is_about(self, word: int, before: list[Edit], text: AttackedText) -> bool:
        """Whether the new edit is to `word`, or to no word at all, as an insertion is.

        One of TextAttack's words, such as "well-made", can hold several of ours.
        """
        original, after = self._goal.original, edits_between(self._goal.initial_attacked_text, text)
        new = touched_words(original, after) - touched_words(original, before)
        return not new or word in new

    def _guarded(
        self, kind: Any, text: AttackedText, offers: list[AttackedText]
    ) -> list[AttackedText]:
        """Those that keep the meaning. A misspelling is a real word only if it has to be."""
        swaps = [_swaps(text, offer) for offer in offers]
        kept = [n for n, own in enumerate(swaps) if all(keeps_meaning(*swap) for swap in own)]
        if isinstance(kind, WordSwapMisspelling):
            kept = [n for n in kept if not any(is_english_word(new) for _, new in swaps[n])] or kept
        return [offers[n] for n in kept]

    def _allows(self, text: AttackedText, current: AttackedText, dear: bool) -> bool:
        """Whether an edit of `current` passes the cheap constraints, or else the dear ones."""
        original = self._goal.initial_attacked_text
        return all(
            each.call_many([text], original if each.compare_against_original else current)
            for each in self._constraints
            if (type(each) in _DEAR) == dear
        )


def _swaps(text: AttackedText, edited: AttackedText) -> list[tuple[str, str]]:
    """Each word that goes, with each that comes in its place; "" stands for none."""
    before, after = (
        Counter(document.word(index) for index in range(len(document.words)))
        for document in map(document_of, (text, edited))
    )
    return list(itertools.product(before - after or [""], after - before or [""]))
