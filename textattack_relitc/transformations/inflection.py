"""Changing a word's inflection."""

from collections.abc import Sequence

from textattack.shared import AttackedText

from textattack_relitc.core.lexicon.context import load_masked_lm
from textattack_relitc.core.lexicon.inflections import other_forms, part_of_speech
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.editor_store import DEFAULT_BASE
from textattack_relitc.host.devices import current_device
from textattack_relitc.host.texts import document_of
from textattack_relitc.transformations.word_edit import WordEdit


class WordSwapInflection(WordEdit):
    """Other forms of an English word, within its part of speech, which `masked_lm` helps pick."""

    def __init__(self, *, masked_lm: str | Editor = DEFAULT_BASE) -> None:
        super().__init__()
        self.lm = load_masked_lm(masked_lm, current_device())
        self.masked_lm = self.lm.name

    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        document = document_of(text)
        parts = [(document.word(word), part_of_speech(self.lm, document, word)) for word in words]
        return [other_forms(written, part) if part else [] for written, part in parts]

    def extra_repr_keys(self) -> list[str]:
        return ["masked_lm"]
