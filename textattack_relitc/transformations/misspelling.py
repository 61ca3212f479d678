"""Misspelling a word."""

import random
from collections.abc import Sequence
from pathlib import Path

from textattack.shared import AttackedText

from textattack_relitc.core.errors import check_count
from textattack_relitc.core.lexicon.misspellings import load_misspellings
from textattack_relitc.host.texts import document_of
from textattack_relitc.transformations.word_edit import WordEdit


class WordSwapMisspelling(WordEdit):
    """Misspellings that people have made, and QWERTY slips for words that the corpus lacks.

    `misspellings` is a file in Birkbeck's format, or "qwerty" for no corpus; by default Birkbeck's
    is downloaded. With `recognisable`, a misspelling is at most two letters from its word.
    """

    def __init__(
        self,
        misspellings: str | Path | None = None,
        *,
        recognisable: bool = True,
        max_candidates: int = 8,
    ) -> None:
        check_count("max_candidates", max_candidates)
        super().__init__()
        self._corpus = load_misspellings(misspellings)
        self.source, self.recognisable, self.max_candidates = (
            self._corpus.name,
            recognisable,
            max_candidates,
        )

    @property
    def deterministic(self) -> bool:
        return False

    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        found = [self._corpus.of(document_of(text).word(word), self.recognisable) for word in words]
        return [random.sample(each, min(len(each), self.max_candidates)) for each in found]

    def extra_repr_keys(self) -> list[str]:
        return ["source", "recognisable", "max_candidates"]
