"""Synonyms: a source's suggestions, with another lemma, the same inflection and the same sense."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from textattack_relitc.core.lexicon.context import likeliest, prediction_at
from textattack_relitc.core.lexicon.guards import keeps_meaning
from textattack_relitc.core.lexicon.inflections import inflected_like, lemmas, part_of_speech
from textattack_relitc.core.lexicon.sense import WORST_FIT, SenseCheck
from textattack_relitc.core.lexicon.wordnet import WordNet
from textattack_relitc.core.models.editor import Editor
from textattack_relitc.core.text.document import Document

# Suggestions for a word, the best first, given its part of speech and the masked LM's prediction.
Source = Callable[[str, str, torch.Tensor], list[str]]

_NEIGHBOURS, _LEAST_COSINE = 20, 0.6
_SENSES, _A_SENSE = 5, 12
_PREDICTIONS, _REACH = 40, 12
# The log-odds of acceptance that a synonym needs. Being in WordNet is itself some evidence.
_LEAST_ODDS, _LEAST_ODDS_IN_WORDNET = -0.5, -1.0


@dataclass(frozen=True)
class VectorSource:
    """Neighbours in a TextAttack word embedding."""

    embedding: Any

    def __call__(self, word: str, part: str, prediction: torch.Tensor) -> list[str]:
        try:
            index = self.embedding.word2index(word)
        except KeyError:
            return []
        near = map(int, self.embedding.nearest_neighbours(index, _NEIGHBOURS))
        return [
            self.embedding.index2word(n)
            for n in near
            if self.embedding.get_cos_sim(index, n) >= _LEAST_COSINE
        ]


@dataclass(frozen=True)
class WordNetSource:
    """The words of a lemma's commonest senses. Which sense is meant is left to the check."""

    wordnet: WordNet

    def __call__(self, word: str, part: str, prediction: torch.Tensor) -> list[str]:
        senses = self.wordnet.senses(lemmas(word)[part][0], part)[:_SENSES]
        return [
            w for sense in senses for own in (sense.words, sense.similar) for w in own[:_A_SENSE]
        ]


@dataclass(frozen=True)
class MaskedLMSource:
    lm: Editor

    def __call__(self, word: str, part: str, prediction: torch.Tensor) -> list[str]:
        return list(likeliest(self.lm, prediction, _PREDICTIONS))


class Form(NamedTuple):
    written: str  # inflected as the word that it replaces
    lemma: str


def inflected(suggested: Iterable[str], word: str, part: str) -> list[Form]:
    """The suggestions that are another lemma and can take the form that `word` has."""
    content_words = [each for each in map(str.lower, suggested) if each not in ENGLISH_STOP_WORDS]
    return [
        Form(form, lemmas(form).get(part, (form,))[0])
        for each in content_words
        if (form := inflected_like(each, word, part)) and form != word
    ]


def _share_a_stem(word: str, other: str) -> bool:
    """As "service" and "serve" do. Such words look alike to every model, and seldom mean alike."""
    shorter, longer = sorted((word, other), key=len)
    return shorter in longer or longer.startswith(shorter[: max(4, len(shorter) - 1)])


def synonyms(
    source: Source, lm: Editor, check: SenseCheck | None, document: Document, word: int
) -> list[str]:
    written = document.word(word).lower()
    if written in ENGLISH_STOP_WORDS or not (part := part_of_speech(lm, document, word)):
        return []
    if (prediction := prediction_at(lm, document, word, True, _REACH)) is None:
        return []
    forms = dict(inflected(source(written, part, prediction), written, part))
    if check is None:
        return list(forms)
    forms = {
        new: lemma
        for new, lemma in forms.items()
        if keeps_meaning(written, new) and not _share_a_stem(written, new)
    }
    if not forms:
        return []

    def fit(new: str) -> float:
        tokens = lm.tokenize(new)[0]
        return float(prediction[tokens[0]]) if len(tokens) == 1 else WORST_FIT

    likeness = check.likeness(lemmas(written)[part][0], list(forms.values()))
    evidence = {new: (alike, fit(new)) for new, alike in zip(forms, likeness, strict=True)}
    least = _LEAST_ODDS_IN_WORDNET if isinstance(source, WordNetSource) else _LEAST_ODDS
    return check.accepted(document, word, evidence, least)
