"""The base of our transformations: edits to one word, made on character spans."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from textattack.shared import AttackedText
from textattack.transformations import WordSwap

from textattack_relitc.core.text.changes import Change, edits_for
from textattack_relitc.host.texts import document_of, edited_text, words_within


class WordEdit(WordSwap):
    """A `WordSwap`, deletions included, so that TextAttack's constraints and searches apply."""

    @abstractmethod
    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        """For each of our `words`, what may stand in its place, the best first. "" deletes it."""

    def _get_transformations(
        self, current_text: AttackedText, indices_to_modify: Iterable[int]
    ) -> list[AttackedText]:
        document, words = document_of(current_text), words_within(current_text, indices_to_modify)
        return [
            edited_text(current_text, edits, self)
            for word, offered in zip(words, self.replacements(current_text, words), strict=True)
            for new in offered
            if (edits := edits_for(document, [Change(word, new)]))
        ]
