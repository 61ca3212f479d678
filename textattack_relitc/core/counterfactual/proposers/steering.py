"""Which words to write at a mask: those that fit, speak for the target and keep to the subject."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from textattack_relitc.core.counterfactual.evidence import WordScores
from textattack_relitc.core.models.editor import Editor, Tokens
from textattack_relitc.core.models.head import log_odds

# Weights beside the editor's log-probability, and the most that each term can count.
_CONTRAST, _MAX_CONTRAST = 1.5, 3.0
_CLASSIFIER, _MAX_CLASSIFIER = 2.0, 1.5
_SIMILARITY = 8.0
_POOL = 6  # times `top_k` words are weighed by the editor before the classifier sees the best


class Mask(NamedTuple):
    """What is known at one mask. The tensors run over the editor's vocabulary."""

    log_probabilities: torch.Tensor  # under the target's control code
    contrast: torch.Tensor  # how much likelier a word is under that code than under the source's
    allowed: torch.Tensor
    hidden: Tokens  # of the word that it replaces, if it replaces just one
    force: float  # how much this word has to speak for the target


class Option(NamedTuple):
    token: int
    score: float


@dataclass
class Contrasts:
    """`Mask.contrast` at some words of a passage, which serves for the masks near them too."""

    by_word: dict[int, torch.Tensor] = field(default_factory=dict)

    def near(self, word: int) -> torch.Tensor:
        return self.by_word[min(self.by_word, key=lambda other: abs(other - word))]


class Steering:
    """Ranks the editor's words at a mask, for a flip from `source` to `target`.

    With `word_scores`, the classifier also scores the best `top_k` of them, each on its own.
    """

    def __init__(
        self,
        editor: Editor,
        word_scores: WordScores | None,
        source: int,
        target: int,
        top_k: int,
        force: float = 1.0,
    ) -> None:
        self.editor, self.word_scores = editor, word_scores
        self.source, self.target = source, target
        self.top_k, self.force = top_k, force

    def predict_sharing(
        self, bodies: Sequence[Tokens], words: Sequence[int], contrasts: Contrasts
    ) -> list[torch.Tensor]:
        """For each body, the (masks, vocabulary) log-probabilities under the target's code.

        Empty `contrasts` are measured on the first body, whose masks stand for `words`.
        """
        other = self.source if self.editor.follows_codes else self.target
        extra = [] if contrasts.by_word else [(bodies[0], other)]
        rows = self.editor.predict(
            [*((body, self.target) for body in bodies), *extra], approximate=True
        )
        if extra:
            contrasts.by_word = dict(zip(words, rows[0] - rows.pop(), strict=True))
        return rows

    def rank(self, masks: Sequence[Mask]) -> list[list[Option]]:
        """For each mask, tokens with their scores, the best first."""
        shortlists = list(map(self._shortlist, masks))
        bonuses = self._by_classifier([tokens for tokens, _ in shortlists])
        ranked = []
        for mask, (tokens, scores), bonus in zip(masks, shortlists, bonuses, strict=True):
            total = scores + self.force * mask.force * _CLASSIFIER * bonus
            order = total.argsort(descending=True, stable=True)
            ranked.append(list(map(Option, tokens[order].tolist(), total[order].tolist())))
        return ranked

    def _shortlist(self, mask: Mask) -> tuple[torch.Tensor, torch.Tensor]:
        pool = min(_POOL * self.top_k, int(mask.allowed.sum()))
        scores, tokens = mask.log_probabilities.masked_fill(~mask.allowed, -math.inf).topk(pool)
        contrast = mask.contrast[tokens].clamp_max(_MAX_CONTRAST)
        scores = scores + self.force * mask.force * _CONTRAST * contrast
        if mask.hidden:  # in the editor's embeddings a word lies close to its opposite
            table = self.editor.model.get_input_embeddings().weight.detach()
            cosines = torch.cosine_similarity(table[tokens], table[list(mask.hidden)].mean(0), -1)
            scores = scores + _SIMILARITY * cosines.float().cpu()
        best = scores.topk(min(self.top_k, pool))
        return tokens[best.indices], best.values

    def _by_classifier(self, shortlists: list[torch.Tensor]) -> list[torch.Tensor]:
        """In units of the spread at each mask, since classifiers differ in how sure they are."""
        if self.word_scores is None or not self.word_scores.is_free:
            return [torch.zeros(len(tokens)) for tokens in shortlists]
        words = [self.editor.spell([t]).lower() for tokens in shortlists for t in tokens.tolist()]
        odds = log_odds(self.word_scores(words), self.target).split(list(map(len, shortlists)))
        return [
            ((own - own.mean()) / (own.var(correction=0).sqrt() + 1e-3)).clamp_max(_MAX_CLASSIFIER)
            if len(own)
            else own
            for own in odds
        ]
