"""Synonyms: a source's suggestions, with another lemma, the same inflection and no opposites."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from textattack_relitc.core.lexicon.antonyms import opposites
from textattack_relitc.core.lexicon.context import substitutes
from textattack_relitc.core.lexicon.inflections import inflected_like, lemmas, part_of_speech
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.text.document import Document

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


class Form(NamedTuple):
    suggested: str
    written: str  # inflected as the word that it replaces
    lemma: str


def inflected(suggested: Iterable[str], word: str, part: str) -> list[Form]:
    """The suggestions that are another lemma and can take the form that `word` has."""
    content_words = [each for each in map(str.lower, suggested) if each not in ENGLISH_STOP_WORDS]
    return [
        Form(each, form, lemmas(form).get(part, (form,))[0])
        for each in content_words
        if (form := inflected_like(each, word, part)) and form != word
    ]


def unopposed(forms: list[Form], word: str, part: str, lm: Editor) -> list[Form]:
    if not forms:
        return []
    opposed = opposites(lm, word, [spelling for form in forms for spelling in form])
    # The lemma too, since the opposite of "loved" may show only as that of "love".
    if (lemma := lemmas(word)[part][0]) != word:
        opposed |= opposites(lm, lemma, [form.lemma for form in forms])
    return [form for form in forms if opposed.isdisjoint(form)]


def synonyms(source: Source, lm: Editor, document: Document, word: int) -> list[str]:
    written = document.word(word).lower()
    if written in ENGLISH_STOP_WORDS or not (part := part_of_speech(lm, document, word)):
        return []
    forms = inflected(source(document, word, part), written, part)
    return list(dict.fromkeys(form.written for form in unopposed(forms, written, part, lm)))
