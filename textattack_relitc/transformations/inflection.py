"""Changing a word's inflection."""

from collections.abc import Sequence

from textattack.shared import AttackedText

from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.choices import DEFAULT_BASE
from textattack_relitc.core.lexicon.context import load_masked_lm
from textattack_relitc.core.lexicon.inflections import guessed_forms, other_forms, part_of_speech
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.text.document import Document
from textattack_relitc.transformations.word_edit import (
    REMEMBERED_PLACES,
    Place,
    WordEdit,
    original_places,
)


class WordSwapInflection(WordEdit):
    """Swaps an English word for another form of it, within its part of speech.

    Args:
        masked_lm: The masked language model that picks a word's part of speech.
        dictionary: Whether to inflect only the words of lemminflect's dictionary. Otherwise its
            rules guess the forms of the others, which can make words that do not exist.

    Raises:
        InputError: The model cannot be loaded.
    """

    def __init__(self, *, masked_lm: str | Editor = DEFAULT_BASE, dictionary: bool = True) -> None:
        super().__init__()
        self.lm = load_masked_lm(masked_lm, current_device())
        self.masked_lm, self.dictionary = self.lm.name, dictionary
        self._known: BatchCache[Place, list[str]] = BatchCache(REMEMBERED_PLACES)

    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        places = original_places(text, words)
        return self._known.lookup(places, lambda new: [self._forms(*place) for place in new])

    def _forms(self, document: Document, word: int) -> list[str]:
        if part := part_of_speech(self.lm, document, word):
            return other_forms(document.word(word), part)
        return [] if self.dictionary else guessed_forms(self.lm, document, word)

    def extra_repr_keys(self) -> list[str]:
        return ["masked_lm", "dictionary"]
