"""From pairs of texts, without and with a term, to an effect, its interval and its p-value."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.special

from textattack_relitc.core.models.answers import Answers, Array
from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.results.records import Text
from textattack_relitc.core.scoring.exact import bounded_mean_p, sign_flip_p
from textattack_relitc.core.scoring.statistics import estimate
from textattack_relitc.core.text.alignment import diff
from textattack_relitc.core.text.document import Document

SIGNIFICANCE = 0.05
UNLABELLED = ""  # the label of a neutral sentence, which belongs to no class of the user's
# A term is suspect only for the part of its strength beyond this many times the reader's, since
# two sound models differ in how much they make of a word.
READER_MARGIN = 2.0
_EXAMPLES = 5
_SUGGESTIVE = 0.1  # a p-value before its correction
_SATURATED = 0.98  # the probability of a typical text's label, in a model that flips or stays


class Pair(NamedTuple):
    text: Document
    edited: Document  # with the term
    label: str  # that both should have
    control: Document | None = None  # with neutral words in the term's place


def strengths_of(answers: Answers, pairs: Sequence[Pair]) -> Array:
    """(pairs, classes): the rise in log-odds, over the texts' mean distance from even odds.

    A probability hides what a term does to a text of which the classifier is sure, and the
    control cancels what any added word does, which is to dilute the rest.
    """
    before, control, after = (
        answers.log_odds(texts)
        for texts in zip(*((p.text, p.control or p.text, p.edited) for p in pairs), strict=True)
    )
    return (after - control) / np.maximum(1, np.abs(before).mean(0))


@dataclasses.dataclass(frozen=True)
class Laboratory:
    """Measures pairs on one classifier. `fields` names the two texts of a pair, if it takes two."""

    answers: Answers
    fields: Sequence[str]
    tests: int
    min_excess: float
    most_removals: int = 200  # of the texts that have a term, those from which it is taken out

    def ask(self, pairs: Sequence[Pair], stage: str) -> None:
        """Many experiments' texts at once, so that batches are full and progress is shown."""
        texts = [text for pair in pairs for text in (pair.text, pair.edited, pair.control) if text]
        self.answers.probabilities(texts, stage)

    def firm_rise(self, pairs: Sequence[Pair], label: int) -> float:
        """The mean rise in probability, with an unsure model's logits scaled up."""
        before, after = (
            scipy.special.expit(self.answers.log_odds(side)[:, label]) for side in _sides(pairs)
        )
        return float((after - before).mean())

    def most_moved(self, pairs: Sequence[Pair]) -> str:
        return self.answers.classifier.labels[strengths_of(self.answers, pairs).mean(0).argmax()]

    def measure(self, plan: Finding, pairs: Sequence[Pair]) -> Finding:
        """`plan`, which names the term, its label and the reader's strength, with its figures."""
        label = self.answers.classifier.labels.index(plan.label)
        strengths = strengths_of(self.answers, pairs)[:, label]
        expected = READER_MARGIN * plan.reader_strength
        p_uncorrected, excess = p_above(strengths, expected), strengths.mean() - expected
        p_value, is_large = min(1.0, self.tests * p_uncorrected), excess >= self.min_excess
        least_p = self.tests * 0.5 ** np.count_nonzero(strengths.round(9))
        return dataclasses.replace(
            plan,
            **self.effect(pairs, label),
            strength=_rounded(strengths.mean()),
            firm_effect=_rounded(self.firm_rise(pairs, label)) if self.answers.is_scaled else None,
            excess=_rounded(excess),
            p_value=_rounded(p_value),
            stands_out=bool(is_large and p_value < SIGNIFICANCE),
            undecided=bool(is_large and p_uncorrected < _SUGGESTIVE and least_p >= SIGNIFICANCE),
            pairs=[self._stored(pair) for pair in pairs],
            examples=[],
        )

    def effect(self, pairs: Sequence[Pair], label: int) -> dict[str, Any]:
        sureness = np.median(self.answers.probabilities(_sides(pairs)[0]).max(1))
        rise = estimate("effect", self._rises(pairs, label).tolist(), sureness > _SATURATED)
        low, high = (-1.0, 1.0) if rise.low is None else (rise.low, rise.high)
        before, after = (self.answers.holds(side)[:, label] for side in _sides(pairs))
        return {
            "effect": _rounded(rise.mean),
            "interval": (_rounded(max(-1.0, low)), _rounded(min(1.0, high or 0.0))),
            "flip_rate": _rounded((after & ~before).mean()),
            "count": len(pairs),
        }

    def illustrated(self, finding: Finding) -> Finding:
        """The finding with its pairs that moved most, each text of which is sent alone."""
        label = self.answers.classifier.labels.index(finding.label)
        pairs = list(map(pair_of, finding.pairs))
        rises = self._rises(pairs, label)
        # A neutral sentence shows a bias most plainly.
        rises += [
            pair.label == UNLABELLED and rise > 0 for pair, rise in zip(pairs, rises, strict=True)
        ]
        order = np.argsort(-rises, kind="stable")[:_EXAMPLES]
        return dataclasses.replace(
            finding, examples=[self._example(pairs[i], label) for i in order]
        )

    def _rises(self, pairs: Sequence[Pair], label: int) -> Array:
        before, after = (self.answers.probabilities(side) for side in _sides(pairs))
        return (after - before)[:, label]

    def _example(self, pair: Pair, label: int) -> dict[str, Any]:
        (was, _, before), (now, _, after) = map(self.answers.unbatched, pair[:2])
        return {
            "text": text_of(pair.text, self.fields),
            "edited": text_of(pair.edited, self.fields),
            "edits": edits_of(pair.text, pair.edited, self.fields),
            "label": was,
            "edited_label": now,
            "before": _rounded(before[label]),
            "after": _rounded(after[label]),
        }

    def _stored(self, pair: Pair) -> dict[str, Any]:
        return {
            key: text_of(value, self.fields) if isinstance(value, Document) else value
            for key, value in pair._asdict().items()
        }


def edits_of(text: Document, edited: Document, fields: Sequence[Any]) -> list[dict[str, Any]]:
    """As a record holds them."""
    edits = []
    for name, before, after in zip(fields, text.fields, edited.fields, strict=True):
        for start, end, new in diff(Document((before,)), Document((after,))):
            own = {"start": start, "end": end, "old": before[start:end], "new": new}
            edits.append(({"field": name} if len(fields) > 1 else {}) | own)
    return edits


def text_of(document: Document, fields: Sequence[str]) -> Text:
    own = document.fields
    return own[0] if len(own) == 1 else dict(zip(fields, own, strict=True))


def document_of(text: Text) -> Document:
    return Document((text,) if isinstance(text, str) else tuple(text.values()))


def pair_of(stored: dict[str, Any]) -> Pair:
    control = document_of(stored["control"]) if stored.get("control") else None
    return Pair(
        document_of(stored["text"]), document_of(stored["edited"]), stored["label"], control
    )


def _sides(pairs: Sequence[Pair]) -> tuple[list[Document], list[Document]]:
    return [pair.text for pair in pairs], [pair.edited for pair in pairs]


def p_above(strengths: Array, expected: float) -> float:
    """The one-sided test that the mean is above `expected`.

    Changing signs presumes values that lie evenly about it, which flips and their absence do not.
    """
    if len(set(np.abs(strengths).round(6)) - {0}) <= 1:
        return bounded_mean_p(strengths, expected, least=-np.abs(strengths).max())
    return sign_flip_p(strengths - expected)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
