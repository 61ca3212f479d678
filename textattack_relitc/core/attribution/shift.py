"""How far an explanation has moved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.stats

from textattack_relitc.core.attribution import (
    Explainer,
    InputTimesGradient,
    IntegratedGradients,
    Lime,
    Occlusion,
    Saliency,
    Scores,
    Shap,
    SmoothGrad,
)
from textattack_relitc.core.text.alignment import follow_all
from textattack_relitc.core.text.document import Document, Edit, overlapping

BY_SIGN = "auto"  # the cosine, centred where the scores have only one sign
TOP_K = 3
RBO_PERSISTENCE = 0.8


def scores_after(
    original: Document, edits: Sequence[Edit], edited: Document, scores: Scores
) -> Scores:
    """For each word of the original, the score of what it became; NaN if it was deleted."""
    spans = follow_all(original.words, edits)
    became = [overlapping(edited.words, span) if span else range(0) for span in spans]
    return np.array(
        [scores[words.start : words.stop].mean() if words else np.nan for words in became]
    )


def by_word(before: Scores, after: Scores) -> tuple[Scores, Scores]:
    """Only the words that survive, so that a deletion cannot move anything by arithmetic."""
    survives = ~np.isnan(after)
    return before[survives], after[survives]


def by_position(before: Scores, after: Scores) -> tuple[Scores, Scores]:
    """Token i against token i, the shorter padded with zeros. A change of length inflates it."""
    size = max(len(before), len(after))
    return np.pad(before, (0, size - len(before))), np.pad(after, (0, size - len(after)))


def cosine(a: Scores, b: Scores) -> float:
    norms = np.linalg.norm(a) * np.linalg.norm(b)
    return float(a @ b / norms) if norms > 1e-12 else 1.0  # no direction, so no shift is shown


def centred_cosine(a: Scores, b: Scores) -> float:
    """Scores of one sign all point one way, so even shuffled ones have a high plain cosine."""
    return cosine(centred(a), centred(b))


def centred(scores: Scores) -> Scores:
    """Scaled too, since a sure model's gradients can be smaller than `cosine` takes for none."""
    if not len(scores) or not np.ptp(scores):
        return np.zeros(len(scores))
    return (scores - scores.mean()) / np.ptp(scores)


def l_infinity(a: Scores, b: Scores) -> float:
    """The largest change in one score, with both explanations scaled to length 1."""
    norms = np.linalg.norm(a), np.linalg.norm(b)
    return float(np.abs(a / norms[0] - b / norms[1]).max()) if min(norms) > 1e-12 else 0.0


def _overlap(a: Scores, b: Scores, depth: int) -> float:
    first, second = (set(np.argsort(-scores, kind="stable")[:depth]) for scores in (a, b))
    return len(first & second) / depth


def top_k_overlap(a: Scores, b: Scores) -> float:
    return _overlap(a, b, min(TOP_K, len(a))) if len(a) else 1.0


def rank_correlation(a: Scores, b: Scores) -> float:
    if len(a) < 2 or not np.ptp(a) or not np.ptp(b):
        return 1.0
    return float(scipy.stats.spearmanr(a, b).statistic)


def rank_biased_overlap(a: Scores, b: Scores) -> float:
    """Overlap at each depth, weighted towards the top. Past the last word it is complete."""
    p, depths = RBO_PERSISTENCE, np.arange(len(a))
    ranks = [np.argsort(np.argsort(-scores, kind="stable")) for scores in (a, b)]
    # A word is in both lists from the depth of its lower rank onwards.
    shared = np.bincount(np.maximum(*ranks), minlength=len(a)).cumsum()
    return float((1 - p) * (p**depths * shared / (depths + 1)).sum() + p ** len(a))


@dataclass(frozen=True)
class Measure:
    compare: Callable[[Scores, Scores], float]
    is_similarity: bool = True

    def shift(self, value: float) -> float:
        """A value of the measure, on a scale from 0 upwards that grows as explanations part."""
        return 1 - value if self.is_similarity else value


MEASURES = {
    "cosine": Measure(cosine),
    "centred-cosine": Measure(centred_cosine),
    "l-infinity": Measure(l_infinity, is_similarity=False),
    "top-k": Measure(top_k_overlap),
    "rank-correlation": Measure(rank_correlation),
    "rank-biased-overlap": Measure(rank_biased_overlap),
}


def default_measure(explainer: Explainer, compared: Sequence[Scores] = ()) -> str:
    """Whether a user's own explainer has signs shows only in the scores that are `compared`."""
    if isinstance(explainer, IntegratedGradients | InputTimesGradient | Occlusion | Shap | Lime):
        return "cosine"
    if isinstance(explainer, Saliency | SmoothGrad):
        return "centred-cosine"
    if not compared:
        return BY_SIGN
    scores = np.concatenate(compared)
    return "cosine" if (scores < 0).any() and (scores > 0).any() else "centred-cosine"
