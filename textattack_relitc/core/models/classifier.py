"""The classifier under study, as the algorithms see it."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch

from textattack_relitc.core.backends.compute import evaluating, in_batches, modules_of
from textattack_relitc.core.backends.flight import in_flight, shared
from textattack_relitc.core.backends.retries import retried
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.allowance import Allowance
from textattack_relitc.core.models.head import Head
from textattack_relitc.core.models.network import Network
from textattack_relitc.core.text.document import Document, ModelInput

Predict = Callable[[list[ModelInput]], Any]

_LEAD = 0.05  # in logits, of the class that a model's own rule picks over the one that scores best
_TIE = 1e-6


def answers_of(predict: Predict, inputs: list[ModelInput]) -> Any:
    with torch.no_grad(), evaluating(*modules_of(predict)):
        return predict(inputs)


def as_scores(scores: Any, rows: int) -> torch.Tensor:
    """A model's answers, as a (rows, outputs) tensor in double precision."""
    try:
        if isinstance(scores, list) and scores and isinstance(scores[0], torch.Tensor):
            scores = torch.stack(scores)
        if not isinstance(scores, torch.Tensor):
            scores = torch.from_numpy(np.array(scores, dtype=float))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The model must return a label or a row of scores for each text: {error}"
        ) from error
    if scores.ndim not in (1, 2) or len(scores) != rows:
        raise InputError(f"For {rows} texts the model gave scores shaped {tuple(scores.shape)}.")
    if scores.isnan().any():
        raise InputError("The model returned NaN.")
    return scores.detach().cpu().double().reshape(rows, -1)


def _together(predict: Predict, size: int, inputs: list[ModelInput]) -> list[torch.Tensor]:
    """The scores for several rows' texts, with those of like length in one batch."""
    order = sorted(inputs, key=lambda text: len(str(text)))
    rows = in_batches(lambda batch: as_scores(answers_of(predict, batch), len(batch)), order, size)
    known = dict(zip(order, rows, strict=True))
    return [known[text] for text in inputs]


class Answer(NamedTuple):
    """What the model says of one text that is sent alone."""

    probabilities: torch.Tensor  # those that a search sees
    probability: float  # the model's own, for the class that it picks
    unlisted_label: str | None  # a label that the model had not shown when it was set up


@dataclass(eq=False)
class Classifier:
    """The model under study, as it is handed to an `Explainer`. You never make one yourself.

    Its public members are `labels`, `logits`, `probabilities` and `decide`. They batch the texts,
    retry a call that fails, and count against a row's cap.
    """

    predict: Predict  # every prediction goes through it
    head: Head
    name: str
    fingerprint: str
    network: Network | None = None  # only if gradients can be had
    batch_size: int = 32
    calls: Counter[str] = field(default_factory=Counter)  # texts run outside the goal function
    predict_alone: Predict | None = None  # with no speed tricks, where `predict` has some
    # The model's rule for picking a class, where it has one beside its scores.
    own_classes: Callable[[list[ModelInput]], list[int]] | None = None
    allowance: Allowance = field(default_factory=Allowance)
    one_by_one: bool = False  # every text is sent alone
    screen: Predict | None = None  # in lower precision, where the model can be had so
    tabulate: Callable[[list[str]], None] | None = None  # keeps what `screen` says of words

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes, in the order of the columns."""
        return self.head.labels

    def logits(self, inputs: Sequence[ModelInput], approximate: bool = False) -> torch.Tensor:
        """Ask the model. If the texts would pass the row's cap, none is sent and the row ends.

        Args:
            inputs: Strings, or for pairs, tuples of two.
            approximate: Whether lower precision will do. Such logits never give a verdict.

        Returns:
            Logits shaped (texts, classes).
        """
        if not inputs:
            return torch.zeros(0, len(self.labels))
        self.allowance.require(len(inputs))
        other = self.predict_alone if self.one_by_one else approximate and self.screen
        predict = other or self.predict
        size = 1 if self.one_by_one else self.batch_size

        def apart(texts: list[ModelInput]) -> list[torch.Tensor]:
            return in_batches(lambda batch: self._send(predict, batch), texts, size)

        if in_flight() and not self.one_by_one:
            self.allowance.spend(len(inputs))
            rows = shared(predict, functools.partial(_together, predict, size), inputs, apart)
        else:
            rows = apart(list(inputs))
        return self._decided(self.head.logits(torch.stack(rows)), inputs)

    def probabilities(self, inputs: Sequence[ModelInput]) -> torch.Tensor:
        """The (texts, classes) probabilities.

        Args:
            inputs: Strings, or for pairs, tuples of two.
        """
        return self.logits(inputs).softmax(-1)

    def decide(self, inputs: Sequence[ModelInput]) -> list[int]:
        """The index of each text's class.

        Args:
            inputs: Strings, or for pairs, tuples of two.
        """
        return [self.head.decide(row) for row in self.probabilities(inputs)]

    def alone(self, text: ModelInput) -> Answer:
        """The answer that a record may report: no padding, no batch and no fast kernel."""
        with self.allowance.with_reserve():
            logits = self.head.logits(self._send(self.predict_alone or self.predict, [text]))
        probabilities = self._decided(logits, [text])[0].softmax(0)
        own = float(logits[0].softmax(0)[self.head.decide(probabilities)])
        return Answer(probabilities, own, getattr(self.predict, "unlisted_label", None))

    def words_read(self, document: Document) -> list[int]:
        """The words that are not cut off by the model's length limit."""
        if self.network is None:
            return list(range(len(document.words)))
        return [index for index, own in enumerate(self.network.encode(document).words) if own]

    def _send(self, predict: Predict, batch: list[ModelInput]) -> torch.Tensor:
        def attempt() -> Any:
            self.allowance.spend(len(batch))
            return answers_of(predict, batch)

        is_local = self.predict_alone is not None
        answers = retried(attempt, lambda: not is_local and self.allowance.covers(len(batch)))
        return as_scores(answers, len(batch))

    def _decided(self, logits: torch.Tensor, inputs: Sequence[ModelInput]) -> torch.Tensor:
        """The logits with the model's own choice on top, where its scores point elsewhere."""
        if self.own_classes is None:
            return logits
        chosen = torch.tensor(self.own_classes(list(inputs)))[:, None]
        own, rival = logits.gather(1, chosen), logits.scatter(1, chosen, -torch.inf).amax(1, True)
        return logits.scatter(1, chosen, torch.where(own > rival + _TIE, own, rival + _LEAD))
