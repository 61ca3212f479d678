"""Telling a word's opposites from its synonyms, with no list of either.

Opposites fill frames such as "neither good nor ..." far more readily than frames that restate.
"""

import math
from collections.abc import Sequence

import torch

from textattack_relitc.core.editor import Editor

_CONTRASTS = (("neither {} nor", "."), ("whether {} or", "."), ("the opposite of {} is", "."))
_RESTATEMENTS = (('"{}" means "', '".'), ("{}, in other words", "."))
_NEGATING = ("un", "in", "im", "il", "ir", "dis", "non", "anti", "mis", "ab")
_LIKELY = math.log(0.004)  # in the contrasting frames
_CERTAIN = math.log(0.05)


def _negates(word: str, other: str) -> bool:
    return (
        any(other == prefix + word for prefix in _NEGATING)
        or other == word.removesuffix("ful") + "less"
    )


def opposites(lm: Editor, word: str, candidates: Sequence[str]) -> set[str]:
    word = word.lower()
    bodies = [
        (*lm.tokenize(before.format(word))[0][: lm.max_body - 4], lm.mask, *lm.tokenize(after)[0])
        for before, after in _CONTRASTS + _RESTATEMENTS
    ]
    frames = torch.cat(lm.predict([(body, 0) for body in bodies]))
    contrast, restated = (
        part.logsumexp(0) - math.log(len(part)) for part in frames.split(len(_CONTRASTS))
    )

    def opposes(candidate: str) -> bool:
        if _negates(word, candidate) or _negates(candidate, word):
            return True
        token, *more = lm.tokenize(candidate)[0]
        return not more and bool(
            contrast[token] > min(_CERTAIN, max(_LIKELY, float(restated[token])))
        )

    return set(filter(opposes, candidates))
