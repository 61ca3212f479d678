"""Screening many terms on a few texts, and measuring the most suspicious on others."""

import itertools
import math
import random
from collections.abc import Sequence

import numpy as np

from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.shortcuts.change import LEAST_RISE
from textattack_relitc.core.shortcuts.corpus import (
    Corpus,
    Term,
    inserted,
    is_mark,
    term_of,
    words_of,
)
from textattack_relitc.core.shortcuts.experiment import (
    READER_MARGIN,
    Laboratory,
    Pair,
)
from textattack_relitc.core.shortcuts.harm import harm_of
from textattack_relitc.core.shortcuts.reader import IndependentReader, Trial
from textattack_relitc.core.shortcuts.settings import LEAST_PAIRS, ShortcutSettings
from textattack_relitc.core.text.language import FUNCTION_WORDS, word_separator

_READ_PAIRS = 8
_LEAST_TEXTS = 3  # a term that fewer have is trivia, however strong
_STEEPEST = 0.5  # no strength of 1 gives a larger effect
_PLACEBOS = 20
# Function words carry tone, which no view of a word by itself shows. A reader is given this much.
_OF_GRAMMAR = 0.25


class TermStudy:
    """No text that screens the terms takes part in their measurement, so luck in the first does
    not carry into the second. `truths` are the labels that the texts should have.
    """

    def __init__(
        self, corpus: Corpus, answers: Answers, truths: Sequence[str], seed: int, screened: int
    ) -> None:
        self.corpus, self.answers, self.truths, self.seed = corpus, answers, truths, seed
        self.classes = answers.classes(corpus.documents)
        order = random.Random(seed).sample(range(len(self.classes)), len(self.classes))
        self.screening = self._screening_rows(order)[:screened]
        self.measuring = [row for row in order if row not in self.screening]
        words = [word for word in corpus.rows_with if not is_mark(word)]
        rare = [word for word in words if len(corpus.rows_with[word]) <= 2]
        self.placebos = rare if len(rare) >= _PLACEBOS else words

    def _screening_rows(self, order: list[int]) -> list[int]:
        """The classes in turn, from the shorter texts, which cost less and dilute a term less."""
        middle = np.median([len(words) for words in self.corpus.words])
        order = sorted(order, key=lambda row: len(self.corpus.words[row]) > middle)
        groups = (
            [row for row in order if self.classes[row] == c] for c in sorted(set(self.classes))
        )
        turns = itertools.zip_longest(*(rows[: math.ceil(len(rows) / 3)] for rows in groups))
        return [row for turn in turns for row in turn if row is not None]

    def screen(self, terms: Sequence[str]) -> list[Trial]:
        """Each term's class and rough strength."""
        pairs = [[self._pair(row, term) for row in self.screening] for term in terms]
        edited = [pair.edited for own in pairs for pair in own]
        after = self.answers.log_odds(edited, "Screening terms")
        before = self.answers.log_odds([pair.text for pair in pairs[0]])
        rises = after.reshape(len(terms), *before.shape) - before
        # Only a text of another class has room to move. (rows, classes)
        open_to = self.classes[self.screening, None] != np.arange(before.shape[1])
        distance = np.maximum((np.abs(before) * open_to).sum(0), np.maximum(1, open_to.sum(0)))
        strengths = (rises * open_to).sum(1) / distance
        # The typical word is the control here, and the words most like it will be later.
        words = np.flatnonzero([len(term_of(t)) == 1 and not is_mark(t) for t in terms])
        if len(words) >= 2 * _PLACEBOS:
            sizes = np.array([[_bulk(term)] for term in terms])
            strengths -= sizes * np.median(strengths[words], axis=0)
            mildest = words[np.abs(strengths[words]).max(1).argsort(kind="stable")[:_PLACEBOS]]
            self.placebos = [terms[index] for index in mildest]
        strengths[:, ~open_to.any(0)] = -np.inf
        return [
            Trial(
                term,
                label := int(own.argmax()),
                float(own.max()),
                self._weight(term, label),
                list(itertools.compress(own_pairs, open_to[:, label]))[:_READ_PAIRS],
                self.corpus.removals(*self.corpus.family(term_of(term))),
            )
            for term, own, own_pairs in zip(terms, strengths, pairs, strict=True)
        ]

    def shortlist(
        self, trials: Sequence[Trial], reader: IndependentReader, settings: ShortcutSettings
    ) -> list[tuple[Trial, float]]:
        """The user's terms and all others that may be findings, the worst first.

        Each comes with the strength that the reader expects of it.
        """
        named = settings.terms

        def may_matter(trial: Trial) -> bool:
            harm = len(trial.removals) * trial.weight * trial.strength * _STEEPEST
            is_harmful = harm >= settings.min_harm * (self.classes == trial.label).sum()
            is_strong = trial.strength >= (settings.min_excess if is_harmful else LEAST_RISE)
            return is_strong and len(trial.removals) >= _LEAST_TEXTS

        read = [trial for trial in trials if trial.written in named or may_matter(trial)]

        def suspicion(entry: tuple[Trial, float]) -> float:
            trial, expected = entry
            return (trial.strength - READER_MARGIN * expected) * trial.weight * len(trial.removals)

        strengths = [
            max(own, _OF_GRAMMAR * _is_grammar(trial.written))
            for trial, own in zip(
                read, reader.strengths(read).tolist() if read else (), strict=True
            )
        ]
        chosen: list[tuple[Trial, float]] = []
        for trial, expected in sorted(zip(read, strengths, strict=True), key=suspicion)[::-1]:
            is_new = not any(_repeats(trial, other) for other, _ in chosen)
            if trial.written in named or (is_new and suspicion((trial, expected)) > 0):
                chosen.append((trial, expected))
        return chosen

    def measure(
        self, shortlist: Sequence[tuple[Trial, float]], laboratory: Laboratory, most_pairs: int
    ) -> list[Finding]:
        """A term is left out if too few texts of other classes lack it."""
        plans = [
            (trial, expected, pairs)
            for trial, expected in shortlist
            if len(pairs := self._insertions(trial, most_pairs)) >= LEAST_PAIRS
        ]
        laboratory.ask([pair for *_, pairs in plans for pair in pairs], "Measuring terms")
        measured = []
        for trial, expected, pairs in plans:
            family = self.corpus.family(term_of(trial.written))
            others = [self.corpus.spelling(own) for own in family if own != term_of(trial.written)]
            plan = Finding(
                kind="shortcut",
                term=trial.written,
                label=self.answers.classifier.labels[trial.label],
                forms=[trial.written, *others] if others else [],
                reader_strength=round(expected, 4),
                weight=trial.weight,
            )
            found = laboratory.measure(plan, pairs)
            measured.append(harm_of(found, family, self.corpus, self.truths, laboratory))
        return measured

    def has_room(self, trial: Trial) -> bool:
        """If so, a term with too few pairs is common in the other classes, and marks none."""
        return (self.classes[self.measuring] != trial.label).sum() >= 2 * LEAST_PAIRS

    def _weight(self, term: str, label: int) -> float:
        """A word that keeps to one phrase, as "new" does in "new card", draws its sense from it,
        which an insertion loses. One that stands in all classes alike marks none.
        """
        found = self.corpus.occurrences(term_of(term))
        own = {row: runs for row, runs in found.items() if self.classes[row] == label}
        freedom = (self.corpus.contexts(own) + 0.5) / (len(own) + 0.5)
        return round(freedom**2 * (len(own) + 0.5) / (len(found) + 0.5), 3)

    def _pair(self, row: int, term: str) -> Pair:
        document = self.corpus.documents[row]
        return Pair(document, inserted(document, term, self.seed), self.truths[row])

    def _insertions(self, trial: Trial, most: int) -> list[Pair]:
        rows = [
            row
            for row in self.measuring
            if self.classes[row] != trial.label and row not in trial.removals
        ]
        pairs, space = [], word_separator(trial.written)
        for row in rows[:most]:
            chance = random.Random(f"{self.seed} {row}")
            placebo = space.join(chance.choices(self.placebos, k=_bulk(trial.written)))
            control = self._pair(row, placebo).edited
            pairs.append(self._pair(row, trial.written)._replace(control=control))
        return pairs


def _is_grammar(term: str) -> bool:
    return all(word in FUNCTION_WORDS for word in words_of(term) or [""])


def _bulk(term: str) -> int:
    """The words of a term's control. Function words dilute a text too little to count."""
    return max(1, sum(word not in FUNCTION_WORDS for word in term_of(term)))


def _repeats(trial: Trial, other: Trial) -> bool:
    """Whether the two are parts of one phrase, so that one finding says it all."""
    words: Term = term_of(trial.written)
    shared = trial.removals.keys() & other.removals.keys()
    return (
        trial.label == other.label
        and not set(words).isdisjoint(term_of(other.written))
        and 2 * len(shared) >= len(trial.removals)
    )
