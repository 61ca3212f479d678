"""Screening many terms on a few texts, and measuring the most suspicious on others."""

import itertools
import math
import random
from collections.abc import Sequence

import numpy as np

from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.shortcuts.corpus import Corpus, Term, inserted, is_mark, term_of
from textattack_relitc.core.shortcuts.experiment import (
    READER_MARGIN,
    Laboratory,
    Pair,
    weight,
)
from textattack_relitc.core.shortcuts.reader import IndependentReader, Trial
from textattack_relitc.core.shortcuts.settings import LEAST_PAIRS
from textattack_relitc.core.text.language import FUNCTION_WORDS, word_separator

_SCREENING_TEXTS = 12
_READ = 120  # the terms of most strength and weight, which the independent model is asked about
_READ_PAIRS = 8
_MEASURED = 20  # the most suspicious of those
_REMOVALS = 20
_PLACEBOS = 20


class TermStudy:
    """No text that screens the terms takes part in their measurement, so luck in the first does
    not carry into the second. `truths` are the labels that the texts should have.
    """

    def __init__(self, corpus: Corpus, answers: Answers, truths: Sequence[str], seed: int) -> None:
        self.corpus, self.answers, self.truths, self.seed = corpus, answers, truths, seed
        self.classes = answers.classes(corpus.documents)
        order = random.Random(seed).sample(range(len(self.classes)), len(self.classes))
        self.screening = self._screening_rows(order)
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
        return [row for turn in turns for row in turn if row is not None][:_SCREENING_TEXTS]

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
                self.corpus.removals(term_of(term)),
            )
            for term, own, own_pairs in zip(terms, strengths, pairs, strict=True)
        ]

    def shortlist(
        self, trials: Sequence[Trial], reader: IndependentReader, named: Sequence[str]
    ) -> list[tuple[Trial, float]]:
        """The `named` terms and the most suspicious others, each with the reader's strength."""
        trials = sorted(trials, key=lambda trial: -trial.strength * trial.weight)
        read = [t for rank, t in enumerate(trials) if rank < _READ or t.written in named]

        def suspicion(entry: tuple[Trial, float]) -> float:
            trial, expected = entry
            return (trial.strength - READER_MARGIN * expected) * trial.weight

        ranked = sorted(
            zip(read, reader.strengths(read).tolist(), strict=True), key=suspicion, reverse=True
        )
        chosen: list[tuple[Trial, float]] = []
        for trial, expected in ranked:
            has_room = len(chosen) < _MEASURED and suspicion((trial, expected)) > 0
            is_new = not any(_repeats(trial, other) for other, _ in chosen)
            if trial.written in named or (has_room and is_new):
                chosen.append((trial, expected))
        return chosen

    def measure(
        self, shortlist: Sequence[tuple[Trial, float]], laboratory: Laboratory, most_pairs: int
    ) -> list[Finding]:
        """A term is left out if too few texts of other classes lack it."""
        plans = [
            (trial, expected, pairs, self._removals(trial))
            for trial, expected in shortlist
            if len(pairs := self._insertions(trial, most_pairs)) >= LEAST_PAIRS
        ]
        every = [pair for _, _, put_in, taken_out in plans for pair in put_in + taken_out]
        texts = [text for pair in every for text in (pair.text, pair.edited, pair.control) if text]
        self.answers.probabilities(texts, "Measuring terms")
        return [
            laboratory.measure(
                Finding(
                    kind="shortcut",
                    term=trial.written,
                    label=self.answers.classifier.labels[trial.label],
                    reader_strength=round(expected, 4),
                    weight=trial.weight,
                    occurrences=len(trial.removals),
                    removal=laboratory.effect(taken_out, trial.label) if taken_out[1:] else None,
                ),
                put_in,
            )
            for trial, expected, put_in, taken_out in plans
        ]

    def has_room(self, trial: Trial) -> bool:
        """If so, a term with too few pairs is common in the other classes, and marks none."""
        return (self.classes[self.measuring] != trial.label).sum() >= 2 * LEAST_PAIRS

    def _weight(self, term: str, label: int) -> float:
        found = self.corpus.occurrences(term_of(term))
        own = {row: runs for row, runs in found.items() if self.classes[row] == label}
        return weight(self.corpus.contexts(own), (len(own) + 0.5) / (len(found) + 0.5))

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

    def _removals(self, trial: Trial) -> list[Pair]:
        return [
            Pair(text, self.corpus.documents[row], self.truths[row])
            for row, text in trial.removals.items()
            if text.words
        ][:_REMOVALS]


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
