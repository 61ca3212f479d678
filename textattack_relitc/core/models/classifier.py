"""The classifier under study, as the algorithms see it."""

import copy
import functools
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from textattack_relitc.core.backends.compute import evaluating, in_batches, modules_of
from textattack_relitc.core.backends.rate_limits import is_rate_limit
from textattack_relitc.core.backends.retries import retried
from textattack_relitc.core.backends.scheduler import is_batching, shared
from textattack_relitc.core.backends.turns import aside
from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import BudgetSpent, InputError, OutOfRequests, first_line
from textattack_relitc.core.models.allowance import Allowance
from textattack_relitc.core.models.guess import Guess
from textattack_relitc.core.models.head import Head
from textattack_relitc.core.models.meter import Meter, is_repeating, repeating
from textattack_relitc.core.models.naming import NO_ANSWER
from textattack_relitc.core.models.network import Network
from textattack_relitc.core.models.voting import Draw, MajorityVoting, Vote
from textattack_relitc.core.text.document import Document, ModelInput

Predict = Callable[[list[ModelInput]], Any]

_LEAST_GAP = 0.06  # in log-probability
_LETTER = re.compile(r"\w")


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


def has_words(text: ModelInput) -> bool:
    return all(map(_LETTER.search, [text] if isinstance(text, str) else text))


def _batched(predict: Predict, size: int, inputs: list[ModelInput]) -> list[torch.Tensor]:
    """The scores for several rows' texts, with those of like length in one batch."""

    def send(batch: list[ModelInput]) -> torch.Tensor:
        # Any other failure is for each row to meet by itself, and within its own cap.
        return as_scores(retried(lambda: answers_of(predict, batch), lambda _: False), len(batch))

    order = sorted(inputs, key=lambda text: len(str(text)))
    known = dict(zip(order, in_batches(send, order, size), strict=True))
    return [known[text] for text in inputs]


class Answer(NamedTuple):
    """What the model says of one text that is sent alone."""

    probabilities: torch.Tensor
    probability: float  # of the class that it picks
    unlisted_label: str | None  # a label that the model had not shown when it was set up
    is_firm: bool = True  # not if the model gives this text one label about as often as another


class Classifier:
    """The model under study, as it is handed to an `Explainer`. You never make one yourself.

    Its public members are `labels`, `logits`, `probabilities` and `decide`. They batch the texts,
    retry a call that fails, and count against a row's cap.

    Args:
        predict: Takes a list of texts to the model's scores. Every prediction goes through it.
        head: The classes, and how scores become one of them.
        name: What messages and signatures call the model.
        fingerprint: Names the model in stored files. It is the same in every release, and for
            models that differ very little.
    """

    def __init__(self, predict: Predict, head: Head, name: str, fingerprint: str) -> None:
        self.predict, self.head, self.name, self.fingerprint = predict, head, name, fingerprint

        # What `as_classifier` finds out about the model.
        self.checksum = ""  # differs with any weight or adapter
        self.network: Network | None = None  # only if gradients can be had
        self.wrapper_differs = False  # the wrapper answers otherwise than the model inside it
        self.predict_exact: Predict | None = None  # with no speed tricks, where `predict` has some
        self.screen: Predict | None = None  # in lower precision, where the model can be had so
        # The model's rule for picking a class, where it has one beside its scores.
        self.own_classes: Callable[[list[ModelInput]], list[int]] | None = None
        self.meter: Meter | None = None  # of a model that is slow or paid for
        self.gives_only_labels = False
        self.class_examples: dict[int, str] = {}  # a short text of each class that it has shown

        # What any row may learn, for all rows.
        self.guess: Guess | None = None  # where nothing says whether the scores are logits
        self.voting = MajorityVoting()
        self.refusals: set[type] = set()  # what it raises for a text without words

        # What the goal function sets for each row.
        self.batch_size = 32
        self.one_by_one = False  # every text is sent alone
        self.allowance = Allowance()
        self.calls: Counter[str] = Counter()  # texts run outside the goal function
        self.expected: int | None = None  # in a row that looks for a flip, the original's class

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes, in the order of the columns."""
        return self.head.labels

    @property
    def real_labels(self) -> tuple[str, ...]:
        """Without the class of replies that are no label, which comes last."""
        return tuple(label for label in self.labels if label != NO_ANSWER)

    @property
    def identity(self) -> str:
        """How a signature names the model."""
        return "@".join([self.name, *dict.fromkeys([self.checksum, self.fingerprint])])

    @property
    def is_local(self) -> bool:
        """Whether we run the network ourselves, so that it neither fails for a while nor varies."""
        return self.predict_exact is not None

    def replace(self, **changes: Any) -> "Classifier":
        """A copy with these attributes, which shares all others."""
        other = copy.copy(self)
        vars(other).update(changes)
        return other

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
        logits = self._logits(inputs, approximate)
        if approximate or self.voting.is_deterministic:
            return logits

        @repeating()
        def again(numbers: list[int]) -> list[Draw]:
            return list(map(self.draw, self._logits([inputs[number] for number in numbers])))

        votes = [Vote(self.draw(row)) for row in logits]
        return torch.stack([d.logits for d in self.voting.settle(votes, again, self.expected)])

    def probabilities(self, inputs: Sequence[ModelInput]) -> torch.Tensor:
        """The (texts, classes) probabilities.

        Args:
            inputs: Strings, or for pairs, tuples of two.
        """
        return self._by_own_rule(self.logits(inputs).softmax(-1), inputs)

    def decide(self, inputs: Sequence[ModelInput]) -> list[int]:
        """The index of each text's class.

        Args:
            inputs: Strings, or for pairs, tuples of two.
        """
        return [self.head.decide(row) for row in self.probabilities(inputs)]

    def unbatched(self, text: ModelInput, twice: bool = False) -> Answer:
        """The answer that a record may report: no padding, no batch and no fast kernel.

        `twice` checks that a model which has been deterministic so far is so for this text.
        """

        def ask() -> Draw:
            [logits] = self._read(self._send(self.predict_exact or self.predict, [text]))
            return self.draw(logits, getattr(self.predict, "unlisted_label", None))

        voting, again = self.voting, repeating()(ask)
        with self.allowance.with_reserve():
            vote = Vote(ask())
            if twice and voting.is_deterministic:
                vote.draws.append(again())
                voting.note(vote)
            answer = vote.draws[0]
            if not voting.is_deterministic:
                [answer] = voting.settle([vote], lambda _: [again()])
        [probabilities] = self._by_own_rule(answer.logits[None].softmax(1), [text])
        own = float(probabilities[self.head.decide(probabilities)])
        is_firm = voting.is_deterministic or vote.is_firm
        return Answer(probabilities, own, answer.unlisted_label, is_firm)

    def draw(self, logits: torch.Tensor, unlisted_label: str | None = None) -> Draw:
        return Draw(logits, self.head.decide(logits.softmax(0)), unlisted_label)

    def check_network(self, inputs: Sequence[ModelInput], probabilities: torch.Tensor) -> None:
        """Give up gradients if the network's answers are not these, which are the wrapper's."""
        if self.network is None or self.is_local:
            return
        inside = self.head.of_network().logits(self.network.logits(inputs)).softmax(1)
        # A wrapper's probabilities may be rounded, and its logits are from another batch.
        floor = 1e-9 if self.head.gives_logits else 1e-3
        gap = (inside.clamp_min(floor).log() - probabilities.clamp_min(floor).log()).abs().max()
        if gap > max(_LEAST_GAP, 32 * torch.finfo(self.network.model.dtype).eps):
            self.network, self.wrapper_differs = None, True

    def words_read(self, document: Document) -> list[int]:
        """The words that are not cut off by the model's length limit."""
        if self.network is None:
            return list(range(len(document.words)))
        return [index for index, own in enumerate(self.network.encode(document).words) if own]

    def _logits(self, inputs: Sequence[ModelInput], approximate: bool = False) -> torch.Tensor:
        """One answer for each text."""
        other = self.predict_exact if self.one_by_one else approximate and self.screen
        predict = other or self.predict
        size = 1 if self.one_by_one else self.batch_size

        def own_call(texts: list[ModelInput]) -> list[torch.Tensor]:
            return in_batches(lambda batch: self._send(predict, batch), texts, size)

        worded = list(filter(has_words, inputs))
        if is_batching() and not self.one_by_one and not (self.meter and is_repeating()):
            self.allowance.spend(len(worded))
            scores = shared(predict, functools.partial(_batched, predict, size), worded, own_call)
        else:
            scores = own_call(worded)
        rows = iter(self._read(torch.stack(scores)) if scores else ())
        return torch.stack(
            [next(rows) if has_words(text) else self._of_wordless(predict, text) for text in inputs]
        )

    def _of_wordless(self, predict: Predict, text: ModelInput) -> torch.Tensor:
        """Explainers leave every word out. If a model refuses that, it speaks for no class."""
        try:
            return self.head.logits(self._send(predict, [text], self.refusals))[0]
        except Exception as error:  # the user's own code
            if isinstance(error, BudgetSpent | OutOfRequests) or is_rate_limit(error):
                raise
            self.refusals.add(type(error))
            warn_once(
                f"The model refuses a text without words ({first_line(error)}). Where words are "
                "left out to score them, such a text counts as even odds."
            )
            return torch.zeros(len(self.labels), dtype=torch.double)

    def _send(
        self, predict: Predict, batch: list[ModelInput], lasting: Collection[type] = ()
    ) -> torch.Tensor:
        def attempt() -> Any:
            with aside():  # a moment for others to take their turn
                pass
            self.allowance.spend(len(batch))
            try:
                return answers_of(predict, batch)
            except Exception as error:
                if is_rate_limit(error):  # the service has read none of these texts
                    self.allowance.sent -= len(batch)
                raise

        def is_worth_it(error: BaseException) -> bool:
            is_final = self.is_local or self.meter or type(error) in lasting  # a meter has retried
            return not is_final and self.allowance.covers(len(batch))

        return as_scores(retried(attempt, is_worth_it), len(batch))

    def _read(self, scores: torch.Tensor) -> torch.Tensor:
        if self.guess:
            self.guess.check(scores)
        return self.head.logits(scores)

    def _by_own_rule(self, rows: torch.Tensor, inputs: Sequence[ModelInput]) -> torch.Tensor:
        """The probabilities, for each of which `head.decide` gives the model's own choice."""
        numbers = [n for n, text in enumerate(inputs) if not self.refusals or has_words(text)]
        if (rule := self.own_classes) and numbers:
            texts = [inputs[number] for number in numbers]
            chosen = in_batches(lambda batch: retried(lambda: rule(batch)), texts, self.batch_size)
            for number, label in zip(numbers, chosen, strict=True):
                rows[number] = self.head.overrule(rows[number], label)
        return rows
