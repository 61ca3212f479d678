"""Misspelling a word."""

from collections.abc import Sequence
from pathlib import Path

from textattack.shared import AttackedText

from textattack_relitc.core.backends.seeds import generators
from textattack_relitc.core.errors import check_count
from textattack_relitc.core.lexicon.guards import is_english_word
from textattack_relitc.core.lexicon.misspellings import load_misspellings
from textattack_relitc.host.texts import document_of
from textattack_relitc.transformations.word_edit import WordEdit


class WordSwapMisspelling(WordEdit):
    """Swaps a word for a misspelling that people have made, or else for a QWERTY slip.

    Args:
        misspellings: A file in the format of Birkbeck's corpus, or "qwerty" for slips alone. By
            default Birkbeck's is downloaded once; if it cannot be had, there is a warning.
        recognisable: Whether a misspelling must be at most two letters from its word, and a slip
            keep the first letter.
        max_candidates: The most misspellings of one word, drawn at random.

    Raises:
        InputError: The file cannot be read, or is in another format.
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
        sample = generators().python.sample
        return [sample(each, min(len(each), self.max_candidates)) for each in found]

    def gives_real_word(self, old: str, new: str) -> bool:
        """Whether `new` is a misspelling of `old` that is itself an English word."""
        return new.lower() in self._corpus.of(old, self.recognisable) and is_english_word(new)

    def extra_repr_keys(self) -> list[str]:
        return ["source", "recognisable", "max_candidates"]
