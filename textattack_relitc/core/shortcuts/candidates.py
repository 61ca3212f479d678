"""The terms that are worth an experiment."""

import random
from collections import Counter, defaultdict

import numpy as np

from textattack_relitc.core.models.answers import Answers, Array
from textattack_relitc.core.shortcuts.corpus import Corpus, Term, is_mark

_WORDS = 1500  # the most frequent, which get an attribution
_DELETIONS = 3  # texts from which each of them is deleted
_FLIP_TEXTS = 400
_LONGEST = 4  # words of a phrase, and of a smallest flip


def candidates(
    corpus: Corpus, answers: Answers, chance: random.Random, attributes: bool
) -> list[Term]:
    """Words taken in turn from three rankings, and the set phrases that they stand in.

    A word's attribution is small wherever the classifier is sure without it, so one ranking is by
    how well the word's presence predicts the classifier's label. That one alone costs no query.
    """
    rankings = [_associations(corpus, answers)]
    if attributes:
        scores = _attributions(corpus, answers, chance)
        rankings.append({w: own.max() * len(corpus.rows_with[w]) for w, own in scores.items()})
        rankings.append(_smallest_flips(corpus, answers, scores, chance))
    place: dict[str, int] = {}
    for ranking in rankings:
        words = [word for word in ranking if len(corpus.rows_with[word]) > 1]
        for rank, word in enumerate(sorted(words, key=lambda word: -ranking[word])):
            place[word] = min(rank, place.get(word, rank))
    terms = [*((word,) for word in place), *_set_phrases(corpus)]
    return sorted(terms, key=lambda term: min(place.get(word, len(place)) for word in term))


def _attributions(corpus: Corpus, answers: Answers, chance: random.Random) -> dict[str, Array]:
    """Occlusion: for each class, the mean fall in its log-odds when the word is deleted."""
    words = [word for word in corpus.commonest(_WORDS) if len(corpus.rows_with[word]) > 1]
    trials = []
    for word in words:
        found = corpus.occurrences((word,))
        for row in chance.sample(list(found), min(_DELETIONS, len(found))):
            trials.append((word, corpus.documents[row], corpus.without(row, found[row])))
    after = answers.log_odds([trial[2] for trial in trials], "Attributing")
    before = answers.log_odds([trial[1] for trial in trials])
    falls = defaultdict(list)
    for (word, _, _), fall in zip(trials, before - after, strict=True):
        falls[word].append(fall)
    return {word: np.mean(own, axis=0) for word, own in falls.items()}


def _smallest_flips(
    corpus: Corpus, answers: Answers, attributions: dict[str, Array], chance: random.Random
) -> dict[str, float]:
    """How often each word is among the fewest whose deletion changes a text's label."""
    classes = answers.classes(corpus.documents)
    ranked = {}
    for row in chance.sample(range(len(classes)), min(_FLIP_TEXTS, len(classes))):
        own = {w: attributions[w][classes[row]] for w in corpus.words[row] if w in attributions}
        ranked[row] = sorted((word for word in own if own[word] > 0), key=lambda w: -own[w])
    credit: defaultdict[str, float] = defaultdict(float)
    for size in range(1, _LONGEST):
        rows = [row for row in ranked if size <= len(ranked[row]) and size < len(corpus.words[row])]
        cut = [
            corpus.without(
                row,
                [
                    range(i, i + 1)
                    for i, w in enumerate(corpus.words[row])
                    if w in ranked[row][:size]
                ],
            )
            for row in rows
        ]
        answers.probabilities(cut, "Finding the smallest flips")
        for row, label in zip(rows, answers.classes(cut), strict=True):
            if label != classes[row]:
                for word in ranked.pop(row)[:size]:
                    credit[word] += 1 / size
    return credit


def _associations(corpus: Corpus, answers: Answers) -> dict[str, float]:
    """The largest standardised residual of a word's count in any class."""
    classes = answers.classes(corpus.documents)
    shares = np.bincount(classes) / len(classes)
    scores = {}
    for word, rows in corpus.rows_with.items():
        if len(rows) > 1:
            seen, expected = np.bincount(classes[rows], minlength=len(shares)), shares * len(rows)
            scores[word] = float(((seen - expected) / np.sqrt(expected + 1)).max())
    return scores


def _set_phrases(corpus: Corpus) -> list[Term]:
    """Phrases of four texts or more that account for half of the uses of one of their words.

    One that nearly always stands within a longer phrase is left out for that.
    """
    counts: Counter[Term] = Counter()
    for row, words in enumerate(corpus.words):
        runs = (
            range(start, start + size)
            for size in range(2, _LONGEST + 1)
            for start in range(len(words) - size + 1)
            if not any(map(is_mark, words[start : start + size]))
        )
        counts.update(
            dict.fromkeys((words[r.start : r.stop] for r in runs if corpus.is_phrase(row, r)), 1)
        )
    common = {
        term: count
        for term, count in counts.items()
        if count >= max(4, min(len(corpus.rows_with[word]) for word in term) / 2)
    }
    inner = {
        part
        for term, count in common.items()
        for part in (term[1:], term[:-1])
        if count >= 0.8 * common.get(part, np.inf)
    }
    return [term for term in common if term not in inner]
