"""Synonyms: a source's suggestions, with another lemma, the same inflection and no opposites."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from textattack_relitc.core.editor import Editor
from textattack_relitc.core.lexicon.antonyms import opposites
from textattack_relitc.core.lexicon.context import substitutes
from textattack_relitc.core.lexicon.inflections import inflected_like, lemmas, part_of_speech
from textattack_relitc.core.text import Document

# Suggestions for a word of a document with a part of speech, the best first.
Source = Callable[[Document, int, str], list[str]]

_SUGGESTIONS = 20
_LEAST_COSINE = 0.6


@dataclass(frozen=True)
class VectorSource:
    """Neighbours in a TextAttack word embedding."""

    embedding: Any

    def __call__(self, document: Document, word: int, part: str) -> list[str]:
        try:
            index = self.embedding.word2index(document.word(word).lower())
        except KeyError:
            return []
        near = map(int, self.embedding.nearest_neighbours(index, _SUGGESTIONS))
        return [
            self.embedding.index2word(n)
            for n in near
            if self.embedding.get_cos_sim(index, n) >= _LEAST_COSINE
        ]


def wordnet_source(document: Document, word: int, part: str) -> list[str]:
    from nltk.corpus import wordnet

    senses = wordnet.synsets(
        document.word(word).lower(), {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}[part]
    )
    return [name for sense in senses for name in sense.lemma_names()]


@dataclass(frozen=True)
class MaskedLMSource:
    lm: Editor

    def __call__(self, document: Document, word: int, part: str) -> list[str]:
        return list(substitutes(self.lm, document, word, _SUGGESTIONS, show_original=True))


def synonyms(source: Source, lm: Editor, document: Document, word: int) -> list[str]:
    written = document.word(word).lower()
    if written in ENGLISH_STOP_WORDS or not (part := part_of_speech(lm, document, word)):
        return []
    suggested = [each.lower() for each in source(document, word, part)]
    forms = {
        each: inflected_like(each, written, part)
        for each in suggested
        if each not in ENGLISH_STOP_WORDS
    }
    found = {each: form for each, form in forms.items() if form and form != written}
    if not found:
        return []
    # The lemmas too, since the opposite of "loved" may show only as that of "love".
    bases = {form: lemmas(form).get(part, (form,))[0] for form in found.values()}
    opposed = opposites(lm, written, [*found, *bases])
    if (lemma := lemmas(written)[part][0]) != written:
        opposed |= opposites(lm, lemma, list(bases.values()))
    return list(
        dict.fromkeys(
            form for each, form in found.items() if not {each, form, bases[form]} & opposed
        )
    )
