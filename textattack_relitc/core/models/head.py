"""What a classifier's output scores mean."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cachetools
import torch

from textattack_relitc.core.errors import InputError, check_choice, check_range
from textattack_relitc.core.models.naming import NO_ANSWER

NO_LABEL = "(none)"

_TINY = 1e-12
_CLEAR = 1e-4
_CERTAIN = 1e4  # the logit that stands for an infinite one
_MOST_APART = 100  # so that a softmax over all labels loses none of their logits
_MOST_OVERRULED = 500_000


@dataclass(eq=False)
class Head:
    """Turns raw scores into classes.

    A sigmoid head, with one output or many, is seen as two classes: `column` below `threshold`,
    and at or above it. To study all its labels at once, `is_multi_label` makes each a class,
    beside the class `NO_LABEL`, whose logit is that of the threshold.
    """

    labels: tuple[str, ...]
    gives_logits: bool
    column: int | None = None
    threshold: float = 0.5
    is_multi_label: bool = False
    # The class for each row of probabilities in which the model's own rule picks another.
    _overruled: cachetools.LRUCache[bytes, int] = dataclasses.field(
        default_factory=lambda: cachetools.LRUCache(_MOST_OVERRULED), repr=False
    )

    @classmethod
    def describe(
        cls,
        names: Sequence[str],
        outputs: int,
        *,
        gives_logits: bool,
        sigmoid: bool,
        label: str | int | None = None,
        threshold: float | None = None,
        every_label: bool = False,
    ) -> "Head":
        if len(set(map(str.lower, names))) < len(names):
            raise InputError(f"The label names must differ: {', '.join(names)}.")
        if len(names) != outputs and (outputs, len(names)) != (1, 2):
            raise InputError(f"The model has {outputs} outputs, but {len(names)} label names.")
        if not sigmoid:
            if label is not None or threshold is not None:
                raise InputError(
                    "`label` and a label threshold are for sigmoid heads, and this model picks "
                    "one class. Use `target` to choose the class to flip to."
                )
            return cls(tuple(names), gives_logits)
        threshold = 0.5 if threshold is None else threshold
        check_range("The label threshold", threshold, 1e-6, 1 - 1e-6)
        if len(names) > outputs:
            return cls(tuple(names), gives_logits, 0, threshold)
        if label is None and outputs > 1 and every_label:
            return cls((*names, NO_LABEL), gives_logits, None, threshold, is_multi_label=True)
        if label is None and outputs > 1:
            raise InputError(
                f"This model is multi-label. Set `label` to one of: {', '.join(names)}."
            )
        column = 0 if label is None else label_index(label, names)
        return cls((f"not {names[column]}", names[column]), gives_logits, column, threshold)

    @property
    def is_sigmoid(self) -> bool:
        return self.column is not None or self.is_multi_label

    def logits(self, scores: torch.Tensor) -> torch.Tensor:
        """(rows, classes) logits from (rows, outputs) raw scores."""
        scores = torch.where(scores.isinf(), scores.sign() * _CERTAIN, scores)
        if not self.gives_logits:
            scores = scores.clamp_min(_TINY).log() if not self.is_sigmoid else scores.logit(_TINY)
        if self.is_multi_label:
            bar = torch.full_like(scores[:, :1], self.threshold).logit()
            return torch.cat([scores.clamp(-_MOST_APART, _MOST_APART), bar], dim=1)
        if self.column is None:
            return scores
        chosen = scores[:, self.column]
        return torch.stack([torch.zeros_like(chosen), chosen], dim=1)

    def of_network(self) -> "Head":
        """This head as it reads the network, which gives logits whatever its wrapper returns."""
        return dataclasses.replace(self, gives_logits=True)

    def overrule(self, probabilities: torch.Tensor, label: int) -> torch.Tensor:
        """These probabilities, for which `decide` now gives `label`, as a tuned threshold may."""
        if self.decide(probabilities) == label and self.is_clear(probabilities):
            return probabilities
        # A change in the last digit, so that another text with these scores keeps its own class.
        marked = probabilities.clone()
        marked[label] = math.nextafter(float(marked[label]), 1)
        self._overruled[_key(marked)] = label
        return marked

    def decide(self, probabilities: torch.Tensor) -> int:
        if self._overruled and (label := self._overruled.get(_key(probabilities))) is not None:
            return label
        if self.column is None:
            return int(probabilities.argmax())
        return int(probabilities[1] >= self.threshold - _TINY)

    def is_clear(self, probabilities: torch.Tensor) -> bool:
        """Whether the decision is too far from a tie for rounding, or a tie rule, to turn it."""
        if self._overruled and _key(probabilities) in self._overruled:
            return True
        if self.column is not None:
            return abs(float(probabilities[1]) / self.threshold - 1) > _CLEAR
        first, second = probabilities.topk(2).values.tolist()
        return first - second > _CLEAR

    def runner_up(self, probabilities: torch.Tensor) -> int:
        others = probabilities.clone()
        others[self.decide(probabilities)] = -math.inf
        others[[label == NO_ANSWER for label in self.labels]] = -math.inf
        return int(others.argmax())


def _key(probabilities: torch.Tensor) -> bytes:
    return probabilities.detach().cpu().double().numpy().tobytes()


def label_index(label: str | int, names: Sequence[str]) -> int:
    """The position of a label given by name, in any case, or by index.

    A number that names a class means that class.
    """
    lowered = [name.lower() for name in names]
    for written in (str(label).lower(), f"{label}.0"):
        if written in lowered:
            return lowered.index(written)
    if str(label) not in map(str, range(len(names))):
        check_choice("label", label, names)
    return int(label)


def log_odds(logits: torch.Tensor, labels: torch.Tensor | int) -> torch.Tensor:
    """For each row, the log-odds of its label against all the other classes."""
    index = torch.as_tensor(labels, device=logits.device).expand(len(logits))[:, None]
    return logits.gather(1, index)[:, 0] - logits.scatter(1, index, -math.inf).logsumexp(1)
