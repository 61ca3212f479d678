"""Swapping a word for a synonym."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textattack.shared import AttackedText

from textattack_relitc.core.backends.cache import BatchCache
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.devices import current_device
from textattack_relitc.core.choices import DEFAULT_BASE
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import check_choice, check_count, first_line
from textattack_relitc.core.lexicon import synonyms as lexicon
from textattack_relitc.core.lexicon.context import load_masked_lm
from textattack_relitc.core.lexicon.sense import ENTAILMENT_MODEL, SenseCheck
from textattack_relitc.core.lexicon.wordnet import WORDNET_URL, load_wordnet
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.models.pretrained import short_name
from textattack_relitc.core.scoring.content import CONTENT_MODEL, load_encoder
from textattack_relitc.host.vectors import counter_fitted_vectors
from textattack_relitc.transformations.word_edit import (
    REMEMBERED_PLACES,
    Place,
    WordEdit,
    original_places,
)

_REMEDIES = {
    "counter-fitted": "Run once with access to textattack.s3.amazonaws.com, "
    "or copy word_embeddings/ into TextAttack's cache",
    "wordnet": f"Download {WORDNET_URL} and give it as --synonyms FILE",
}
_SOURCES = (*_REMEDIES, "masked-lm")


class WordSwapSynonym(WordEdit):
    """Swaps an English word for a synonym that has its sense in that sentence, and its inflection.

    It offers none rather than a doubtful one, so about half of the content words have no synonym.

    Args:
        synonyms: Where suggestions come from: "counter-fitted", "wordnet", "masked-lm", or the path
            of NLTK's wordnet.zip or of a folder with WordNet's database. If one of the first two
            cannot be downloaded, the masked language model stands in, with a warning.
        masked_lm: The masked language model. It also picks the part of speech.
        max_candidates: The most synonyms of one word.
        check_sense: Whether suggestions must pass the check of their sense. A masked language
            model's always must, since without it they are only words that fit the place.
        similarity_model: The check's sentence encoder: a name, or a `SentenceTransformer`.
        entailment_model: The check's NLI model.

    Raises:
        InputError: The source is unknown, or a model or a file cannot be loaded.

    Example:
        `WordSwapSynonym("wordnet")(AttackedText("a huge mistake"))`
    """

    def __init__(
        self,
        synonyms: str | Path = "masked-lm",
        *,
        masked_lm: str | Editor = DEFAULT_BASE,
        max_candidates: int = 8,
        check_sense: bool = True,
        similarity_model: Any = CONTENT_MODEL,
        entailment_model: str = ENTAILMENT_MODEL,
    ) -> None:
        is_path = synonyms not in _SOURCES and Path(str(synonyms)).exists()
        if not is_path:
            check_choice("source of synonyms", synonyms, (*_SOURCES, "a path to WordNet"))
        check_count("max_candidates", max_candidates)
        super().__init__()
        self.lm = load_masked_lm(masked_lm, current_device())
        self.source = "wordnet" if is_path else str(synonyms)
        self.masked_lm, self.max_candidates = self.lm.name, max_candidates
        try:
            self._suggest = self._open(synonyms if is_path else None)
        except OSError as error:
            warn_once(
                f"The {synonyms} synonyms cannot be had ({first_line(error):.150}), "
                f"so a masked LM suggests them. {_REMEDIES[self.source]}."
            )
            self.source = "masked-lm"
            self._suggest = self._open(None)
        self.check, self.sense_models = None, []
        if check_sense or self.source == "masked-lm":
            if isinstance(encoder := similarity_model, str | Path):
                with exclusive():
                    encoder = load_encoder(str(encoder), current_device())
            self.check = SenseCheck(encoder, entailment_model)
            self.sense_models = [short_name(encoder.tokenizer.name_or_path), self.check.name]
        self._known: BatchCache[Place, list[str]] = BatchCache(REMEMBERED_PLACES)

    def _open(self, path: str | Path | None) -> lexicon.Source:
        if self.source == "counter-fitted":
            return lexicon.VectorSource(counter_fitted_vectors())
        if self.source == "wordnet":
            return lexicon.WordNetSource(load_wordnet(path))
        return lexicon.MaskedLMSource(self.lm)

    def replacements(self, text: AttackedText, words: Sequence[int]) -> list[list[str]]:
        def find(places: list[Place]) -> list[list[str]]:
            found = (lexicon.synonyms(self._suggest, self.lm, self.check, *p) for p in places)
            return [each[: self.max_candidates] for each in found]

        return self._known.lookup(original_places(text, words), find)

    def extra_repr_keys(self) -> list[str]:
        return ["source", "masked_lm", "max_candidates", "sense_models"]
