"""Whether a function's scores are logits or probabilities, by all that it has answered so far."""

import dataclasses

import torch

from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import UnusableModel
from textattack_relitc.core.models.head import Head

_SLACK = 0.02  # by which rounded probabilities may miss their range and their sum


class Misread(UnusableModel):
    """Answers have been used under a guess that was wrong."""


class Guess:
    """Keeps `head.gives_logits` true to the answers."""

    def __init__(self, head: Head, scores: torch.Tensor) -> None:
        self.head = head
        self._surely_logits = bool(scores.min() < 0 or scores.max() > 1)
        self._is_used = self._is_reported = self._was_wrong = False
        # Rows of zeros say nothing, but are commoner among logits.
        has_zeros = not head.is_sigmoid and not scores.any(1).all()
        head.gives_logits = self._reading(scores, otherwise=has_zeros)

    def check(self, scores: torch.Tensor) -> None:
        """Follow these answers. Raises `Misread` from the time that it is too late for that."""
        reading = self._reading(scores, otherwise=self.head.gives_logits)
        if reading != self.head.gives_logits:
            self.head.gives_logits, self._was_wrong = reading, self._was_wrong or self._is_used
        if self._was_wrong:
            kinds = ["probabilities", "logits"][:: 1 if self.head.gives_logits else -1]
            raise Misread(
                f"The model's first scores looked like {kinds[0]}, and later ones show that they "
                f"are {kinds[1]}, so the results so far are wrong. Make the model return "
                "probabilities for every text, by a softmax or a sigmoid."
            )
        self._is_used = self._is_used or self._matters(scores)

    def report(self) -> None:
        """What has been read so far is in someone's hands, and cannot be taken back."""
        self._is_reported = self._is_reported or self._is_used

    def take_back(self) -> bool:
        """After `Misread`: whether the work so far can simply be done again."""
        if not self._is_reported:
            self._is_used = self._was_wrong = False
        return not self._is_reported

    def _reading(self, scores: torch.Tensor, otherwise: bool) -> bool:
        self._surely_logits |= bool(scores.min() < -_SLACK or scores.max() > 1 + _SLACK)
        if self._surely_logits or self.head.is_sigmoid:
            return self._surely_logits
        scores = scores[scores.any(1)]
        missing = 1 - scores.sum(1)
        # A service may round many small probabilities to 0, or give only the largest.
        is_cut = ((scores == 0).sum(1) > 0) & ((scores > 0).sum(1) > 1) & (missing > 0)
        if ((missing.abs() > _SLACK) & ~(is_cut & (missing < 0.5))).any():
            warn_once(
                "The model's scores lie between 0 and 1 but do not add up to 1, and are read as "
                "logits. If it is multi-label, set `label` to the one to flip."
            )
            self._surely_logits = True
            return True
        return otherwise and not ((scores > 0).sum(1) > 1).any()

    def _matters(self, scores: torch.Tensor) -> bool:
        other = dataclasses.replace(self.head, gives_logits=not self.head.gives_logits)
        return not torch.allclose(
            self.head.logits(scores).softmax(1), other.logits(scores).softmax(1)
        )
