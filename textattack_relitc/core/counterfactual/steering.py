"""Which words to write at a mask: those that fit, speak for the target and keep to the subject."""

import contextlib
import math
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.backends.kernels import roughly
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.editor import Editor, Tokens
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.text.document import Document

_REMEMBERED_WORDS = 50_000
_CONTRAST_WEIGHT, _CONTRAST_CAP = 1.5, 4.0
_ALONE_WEIGHT, _ALONE_CAP = 3.0, 2.5
_KINSHIP_WEIGHT = 14.0


class Option(NamedTuple):
    token: int
    fit: float  # the editor's log-probability
    typicality: float  # how much the word speaks for the target class, on the scale of `fit`
    kinship: float  # how much nearer it is to the word that it replaces than the other options are


class WordScores:
    """The classifier's logits for words that stand alone, remembered between texts."""

    def __init__(self, classifier: Classifier, rough: bool = False) -> None:
        self.classifier = classifier
        self._precision = roughly if rough else contextlib.nullcontext
        self._known: OrderedDict[str, list[float]] = OrderedDict()

    def __call__(self, words: Sequence[str]) -> torch.Tensor:
        # Counted whether remembered or not, so that a record does not depend on earlier rows.
        self.classifier.calls["steering"] += len(set(words))
        new = [word for word in dict.fromkeys(words) if word not in self._known]
        with self._precision():
            scores = self.classifier.logits(new).round(decimals=3).tolist()
        self._known.update(zip(new, scores, strict=True))
        logits = torch.tensor([self._known[word] for word in words])
        while len(self._known) > _REMEMBERED_WORDS:
            self._known.popitem(last=False)
        return logits

    def blended(
        self, document: Document, words: Sequence[int], scores: Scores, label: int
    ) -> Scores:
        """`scores`, raised for those of `words` that speak most strongly for `label` on their own.

        In a long text, attribution also points at neutral words, whose edits flip the classifier
        and leave the meaning as it was.
        """
        odds = log_odds(self([document.word(word).lower() for word in words]), label).numpy()
        strength = np.maximum(odds - np.quantile(odds, 0.75), 0)
        blend = scores / (scores[words].std() + 1e-9)
        blend[words] += strength / (strength.std() + 1e-9)
        return blend


class Steering:
    """Ranks the editor's `top_k` words at a mask, for a flip from `source` to `target`.

    A fitted editor knows what is typical: the words that it likes more under the target's control
    code than under the source's. With `alone`, the classifier also scores each word on its own.
    """

    def __init__(
        self,
        editor: Editor,
        alone: WordScores | None,
        source: int,
        target: int,
        top_k: int,
        force: float = 1.0,
    ) -> None:
        self.editor, self.alone = editor, alone
        self.source, self.target = source, target
        self.offered = editor.vocabulary.is_word.clone()
        if not editor.fitted:  # it would copy its control code into the text
            self.offered[editor.frame((), target)] = False
        self.top_k = min(top_k, int(self.offered.sum()))
        self.force = force

    def predict(self, bodies: Sequence[Tokens]) -> list[torch.Tensor]:
        """For each body, (codes, masks, vocabulary) log-probabilities, the target's code first."""
        labels = (self.target, self.source) if self.editor.fitted else (self.target,)
        rows = self.editor.predict(
            [(body, label) for body in bodies for label in labels], rough=True
        )
        return [torch.stack(rows[at : at + len(labels)]) for at in range(0, len(rows), len(labels))]

    def options(
        self, masks: Sequence[torch.Tensor], hidden: Sequence[Tokens]
    ) -> list[list[Option]]:
        """The options, best first, for (codes, vocabulary) predictions and what each mask hides."""
        predictions = torch.stack(list(masks))
        fit, tokens = predictions[:, 0].masked_fill(~self.offered, -math.inf).topk(self.top_k)
        typicality = torch.zeros_like(fit)
        if self.editor.fitted:
            contrast = fit - predictions[:, 1].gather(1, tokens)
            typicality += _CONTRAST_WEIGHT * contrast.clamp_max(_CONTRAST_CAP)
        if self.alone is not None:
            words = [self.editor.spell([token]) for token in tokens.flatten().tolist()]
            odds = log_odds(self.alone(words), self.target).view_as(fit)
            # In units of the spread at this mask, since classifiers differ in how sure they are.
            odds = (odds - odds.mean(1, keepdim=True)) / (
                odds.std(1, keepdim=True, correction=0) + 1e-3
            )
            typicality += _ALONE_WEIGHT * odds.clamp_max(_ALONE_CAP)
        kinship = torch.stack(list(map(self._kinship, tokens, hidden)))
        merit = fit + self.force * typicality + _KINSHIP_WEIGHT * kinship
        order = merit.argsort(descending=True, stable=True)
        columns = (each.gather(1, order).tolist() for each in (tokens, fit, typicality, kinship))
        return [list(map(Option, *row)) for row in zip(*columns, strict=True)]

    def _kinship(self, tokens: torch.Tensor, hidden: Tokens) -> torch.Tensor:
        """By the editor's embeddings, in which a word lies close to its opposite."""
        if not hidden:
            return torch.zeros(len(tokens))
        table = self.editor.model.get_input_embeddings().weight.detach()
        cosines = torch.cosine_similarity(table[tokens], table[list(hidden)].mean(0), -1)
        return (cosines - cosines.mean()).float().cpu()
