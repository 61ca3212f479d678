"""Swapping a word for a synonym."""

from collections.abc import Sequence

from textattack.shared import AttackedText

from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import check_choice, check_count, first_line
from textattack_relitc.core.lexicon import synonyms as lexicon
from textattack_relitc.core.lexicon.context import load_masked_lm
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.editor_store import DEFAULT_BASE
from textattack_relitc.host.devices import current_device
from textattack_relitc.host.texts import document_of
from textattack_relitc.host.vectors import counter_fitted_vectors
from textattack_relitc.transformations.word_edit import WordEdit

_REMEDIES = {
    "counter-fitted": "Run once with access to textattack.s3.amazonaws.com, "
    "or copy word_embeddings/ into TextAttack's cache",
    "wordnet": "Get it with: python -m nltk.downloader wordnet omw-1.4",
}


class WordSwapSynonym(WordEdit):
    """English synonyms with another lemma and the same inflection.

    `synonyms` is "counter-fitted", "wordnet" or "masked-lm"; the last also stands in for a source
    that cannot be had. `masked_lm` also picks the part of speech and filters out opposites.
    """

    def __init__(
        self,
        synonyms: str = "counter-fitted",
        *,
        masked_lm: str | Editor = DEFAULT_BASE,
        max_candidates: int = 8,
    ) -> None:
        check_choice("source of synonyms", synonyms, (*_REMEDIES, "masked-lm"))
        check_count("max_candidates", max_candidates)
        super().__init__()
        self.lm = load_masked_lm(masked_lm, current_device())
        self.source, self.masked_lm, self.max_candidates = synonyms, self.lm.name, max_candidates
        try:
            self._suggest = self._open(synonyms)
        except (OSError, LookupError) as error:
            cause = first_line(error) if isinstance(error, OSError) else "NLTK does not find it"
            warn_once(
                f"The {synonyms} synonyms cannot be had ({cause:.150}), "
                f"so a masked LM suggests them. {_REMEDIES[synonyms]}."
            )
            self.source, self._suggest = "masked-lm", self._open("masked-lm")

    def _open(self, source: str) -> lexicon.Source:
        if source == "counter-fitted":
            return lexicon.VectorSource(counter_fitted_vectors())
        if source == "wordnet":
            from nltk.corpus import wordnet

            wordnet.ensure_loaded()
            return lexicon.wordnet_source
        return lexicon.MaskedLMSource(self.lm)

    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        document = document_of(text)
        return [
            lexicon.synonyms(self._suggest, self.lm, document, word)[: self.max_candidates]
            for word in words
        ]

    def extra_repr_keys(self) -> list[str]:
        return ["source", "masked_lm", "max_candidates"]
