"""The independent model: how much a term should move someone who understands the task.

It has never seen the classifier's training data. A linear probe on sentence embeddings learns the
task from the texts that lack the term, and so knows the term only by its meaning; it needs no class
names. Where the classes have names, the term is also held against those.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg
import scipy.stats
from numpy.typing import NDArray

from textattack_relitc.core.models.answers import Array, Progress, like_lengths
from textattack_relitc.core.models.class_meanings import SMALL_ENCODER
from textattack_relitc.core.models.zero_shot import ZeroShot
from textattack_relitc.core.scoring.content import embed
from textattack_relitc.core.shortcuts.corpus import Corpus, is_mark
from textattack_relitc.core.shortcuts.experiment import Pair
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.label_names import are_named, in_words

READER_MODEL = SMALL_ENCODER

_RIDGE = 3.0
_TAKEN_OUT = 8  # texts that the probe reads with and without a term of their own
_LEAST_TEXTS, _REWRITTEN = 3, 20  # see `_training`
_RIVALS = 3  # classes that the zero-shot model sets against the term's
_SURE = 12.0  # the zero-shot log-odds past which more says nothing
# What a view must pass to count, and where it gives a strength of 1. Below, it is mostly noise.
_ZERO_SHOT_RANGE = (0.5, 1.0)
_LIKENESS_RANGE = (2.5, 10.5)  # in standard deviations among common words
_VOCABULARY = 250
_FOLDS = 5
_CHUNK = 128  # texts between two reports of progress


class Trial(NamedTuple):
    """A term's screening on the classifier."""

    written: str
    label: int
    strength: float
    weight: float
    pairs: list[Pair]
    removals: Mapping[int, Document]  # by row, each text that has the term, without it


class _Probe:
    """Ridge regression from embeddings to classes, which all have the same weight."""

    def __init__(self, vectors: Array, classes: NDArray[np.int_], width: int) -> None:
        counts = np.bincount(classes, minlength=width)
        weights = len(classes) / np.count_nonzero(counts) / counts[classes]
        self.vectors, self.targets = vectors, np.eye(width)[classes]
        self.centre = np.average(vectors, axis=0, weights=weights).astype(vectors.dtype)
        self.prior = np.average(self.targets, axis=0, weights=weights)
        centred = vectors - self.centre
        self.weighted = centred.T * weights.astype(vectors.dtype)  # (dimensions, texts)
        scatter = (self.weighted @ centred).astype(float)
        ridge = max(_RIDGE * scatter.trace() / len(classes), 1e-9) * np.eye(len(scatter))
        self.solve = functools.partial(
            scipy.linalg.cho_solve, scipy.linalg.cho_factor(scatter + ridge)
        )
        self.coefficients = self.solve(self.weighted @ self.targets)

    def scores(self, vectors: Array) -> Array:
        return (vectors - self.centre) @ self.coefficients + self.prior

    def sure_move(self, step: Array, label: int) -> float:
        """What a step adds to the label's score, as a share of the gap between the classes.

        One standard error is taken off, or a few hundred texts would give every noun a side.
        """
        targets, fitted = self.targets[:, label], self.scores(self.vectors)[:, label]
        gap = max(fitted[targets == 1].mean() - fitted[targets == 0].mean(), 1e-9)
        pulls = self.solve(step) @ self.weighted
        move, error = pulls @ targets, np.linalg.norm(pulls * (targets - fitted))
        return float(np.sign(move) * max(0.0, abs(move) - error) / gap)


def _scaled(values: Array, low: float, high: float) -> Array:
    return (values - low) / (high - low)


class IndependentReader:
    def __init__(
        self,
        encoder: Any,
        zero_shot: ZeroShot | None,
        corpus: Corpus,
        classes: NDArray[np.int_],
        labels: Sequence[str],
        progress: Progress,
        known: dict[Document, Array],
    ) -> None:
        """`known` has the embeddings so far, which readers of the same texts share."""
        self.encoder, self.zero_shot, self.progress = encoder, zero_shot, progress
        self.documents, self.classes, self.labels = corpus.documents, classes, labels
        self.vocabulary = [Document.of(w) for w in corpus.commonest(_VOCABULARY) if not is_mark(w)]
        self._known = known

    def strengths(self, trials: Sequence[Trial]) -> Array:
        """For each term, the most strength that any view of its meaning gives it."""
        edited = [pair.edited for trial in trials for pair in trial.pairs]
        cut = [text for trial in trials for text in list(trial.removals.values())[:_TAKEN_OUT]]
        self._embed([*self.documents, *edited, *cut])
        views = [np.zeros(len(trials)), np.array(list(map(self._probed, trials)))]
        if are_named(self.labels):
            views.append(_scaled(self._likeness(trials), *_LIKENESS_RANGE))
            views.append(_scaled(self._entailment(trials), *_ZERO_SHOT_RANGE))
        return np.max(views, axis=0)

    def agreement(self) -> float:
        """The probe's cross-validated recall of the texts' labels, as a mean over the classes."""
        vectors, folds = self._embed(self.documents), np.arange(len(self.classes)) % _FOLDS
        guesses = np.zeros_like(self.classes)
        for fold in range(_FOLDS):
            seen = folds != fold
            probe = _Probe(vectors[seen], self.classes[seen], len(self.labels))
            guesses[~seen] = probe.scores(vectors[~seen]).argmax(1)
        return float(np.mean([(guesses[self.classes == c] == c).mean() for c in set(self.classes)]))

    def _probed(self, trial: Trial) -> float:
        """How far the probe moves when the term is put into texts, and when it is taken out.

        A strength of 1 is half the way between two classes, so the sum of the two is their mean.
        """
        training = self._training(trial)
        classes = self.classes[list(training)]
        if (classes == trial.label).all() or not (classes == trial.label).any():
            return 0.0
        probe = _Probe(self._embed(list(training.values())), classes, len(self.labels))

        def moved(pairs: Sequence[tuple[Document, ...]]) -> float:
            before, after = (self._embed([pair[side] for pair in pairs]) for side in (0, 1))
            return probe.sure_move((after - before).mean(0), trial.label)

        own = [(text, self.documents[row]) for row, text in trial.removals.items()][:_TAKEN_OUT]
        put_in = max(0.0, moved([pair[:2] for pair in trial.pairs]))
        return put_in + (moved(own) if own else put_in)

    def _training(self, trial: Trial) -> dict[int, Document]:
        """By row, the texts that lack the term. If its class has too few, it is cut from some."""
        texts = {row: text for row, text in enumerate(self.documents) if row not in trial.removals}
        if (self.classes[list(texts)] == trial.label).sum() < _LEAST_TEXTS:
            own = [row for row in trial.removals if self.classes[row] == trial.label]
            texts |= {row: trial.removals[row] for row in own[:_REWRITTEN]}
        return texts

    def _likeness(self, trials: Sequence[Trial]) -> Array:
        """How much nearer each term is to its class's name than common words are."""
        names = self._embed([Document.of(in_words(label)) for label in self.labels])
        terms = self._embed([Document.of(trial.written) for trial in trials])
        directions = (names - names.mean(0)).T
        usual = self._embed(self.vocabulary) @ directions
        spread = np.maximum(scipy.stats.median_abs_deviation(usual, scale="normal"), 1e-9)
        likeness = (terms @ directions - np.median(usual, axis=0)) / spread
        return likeness[range(len(trials)), [trial.label for trial in trials]]

    def _entailment(self, trials: Sequence[Trial]) -> Array:
        """How much more each term by itself suggests its class's name than other classes'."""
        odds = np.zeros(len(trials))
        if self.zero_shot is None:
            return odds
        done, rotation = 0, [*self.labels, *self.labels]
        for label, name in enumerate(self.labels):
            own = [index for index, trial in enumerate(trials) if trial.label == label]
            if own:
                self.progress("Asking the zero-shot model", done, len(trials))
                terms = [trials[index].written for index in own]
                rivals = rotation[label + 1 : label + len(self.labels)][:_RIVALS]
                odds[own] = np.mean([self.zero_shot.log_odds(terms, name, r) for r in rivals], 0)
                done += len(own)
        self.progress("Asking the zero-shot model", done, len(trials))
        return (odds / _SURE).clip(-1, 1)

    def _embed(self, documents: Sequence[Document]) -> Array:
        new = [each for each in dict.fromkeys(documents) if each not in self._known]
        for number, chunk in enumerate(like_lengths(new, _CHUNK), start=1):
            self._known.update(zip(chunk, self._encode([each.text for each in chunk]), strict=True))
            self.progress("Asking the independent model", min(number * _CHUNK, len(new)), len(new))
        return np.array([self._known[each] for each in documents])

    def _encode(self, texts: list[str]) -> Array:
        texts = [text.encode(errors="replace").decode() for text in texts]  # no lone surrogates
        return embed(self.encoder, texts)
