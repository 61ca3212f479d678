"""The base of our transformations: edits to one word, made on character spans."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from textattack.shared import AttackedText
from textattack.transformations import WordSwap

from textattack_relitc.core.lexicon.obscenity import obscenities
from textattack_relitc.core.text.alignment import follow_all
from textattack_relitc.core.text.changes import Change, edits_for
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.texts import (
    document_of,
    edited_text,
    edits_between,
    root_of,
    words_within,
)

Place = tuple[Document, int]
REMEMBERED_PLACES = 1024  # a search asks about each word again for every text that it extends


def original_places(text: AttackedText, words: Sequence[int]) -> list[Place]:
    """Each word in the unedited text, where it has its meaning; a new word in `text` itself."""
    root, document = root_of(text), document_of(text)
    original = document_of(root)
    followed = follow_all(original.words, edits_between(root, text))
    was = {span: index for index, span in enumerate(followed)}

    def place(word: int) -> Place:
        index = was.get(document.words[word])
        is_unedited = index is not None and original.word(index) == document.word(word)
        return (original, index) if index is not None and is_unedited else (document, word)

    return list(map(place, words))


class WordEdit(WordSwap):
    """A `WordSwap`, deletions included, so that TextAttack's constraints and searches apply."""

    allow_obscene = False  # a slip of one letter can make an obscene word

    @abstractmethod
    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        """For each of our `words`, what may stand in its place, the best first. "" deletes it."""

    def _get_transformations(
        self, current_text: AttackedText, indices_to_modify: Iterable[int]
    ) -> list[AttackedText]:
        document, words = document_of(current_text), words_within(current_text, indices_to_modify)
        had = obscenities(document.text)
        return [
            edited_text(current_text, edits, self)
            for word, offered in zip(words, self.replacements(current_text, words), strict=True)
            for new in offered
            if self.allow_obscene or obscenities(new) <= had
            if (edits := edits_for(document, [Change(word, new)]))
        ]
