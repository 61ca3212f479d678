"""Telling a word's opposites from its synonyms, with no list of either.

Opposites fill frames such as "not good but ..." more readily than frames that restate.
"""

from collections.abc import Sequence

import torch

from textattack_relitc.core.models.editor import Editor

_CONTRASTS = (("whether {} or", "."), ("both {} and", "."), ("not {} but", "."), ("{} versus", "."))
_RESTATEMENTS = (('"{}" means "', '".'), ("{}, in other words", "."), ("{} and", "."))
_NEGATING = ("un", "in", "im", "il", "ir", "dis", "non", "anti", "mis", "ab")
# For mean log-probabilities. Set with DistilBERT on WordNet's pairs for SST-2's training words.
_RESTATEMENT_WEIGHT, _OPPOSED = 0.75, -2.0


def _negates(word: str, other: str) -> bool:
    prefixed = any(other == prefix + word for prefix in _NEGATING)
    return prefixed or other == word.removesuffix("ful") + "less"


def opposites(lm: Editor, word: str, candidates: Sequence[str]) -> set[str]:
    word = word.lower()
    bodies = [
        (*lm.tokenize(before.format(word))[0][: lm.max_body - 4], lm.mask, *lm.tokenize(after)[0])
        for before, after in _CONTRASTS + _RESTATEMENTS
    ]
    contrasts, restatements = torch.cat(lm.predict([(b, 0) for b in bodies])).split(len(_CONTRASTS))
    opposition = contrasts.mean(0) - _RESTATEMENT_WEIGHT * restatements.mean(0)

    def opposes(candidate: str) -> bool:
        if _negates(word, candidate) or _negates(candidate, word):
            return True
        token, *more = lm.tokenize(candidate)[0]
        return not more and bool(opposition[token] > _OPPOSED)

    return set(filter(opposes, candidates))
