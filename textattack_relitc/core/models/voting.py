"""Majority voting for a model that answers at random, with a sequential test of when to stop."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch

from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import UnusableModel

_ODDS = 1000  # to one, that a firm label is the one which the model gives that text most often
_LEAST_LEAD, _MOST_LEAD = 4, 12
_PATIENCE = 6  # times the lead is the most that a text is asked
_JITTER = 0.25  # in log-probability; rounding on a GPU stays below it
_HOPELESS, _ENOUGH = 0.35, 200  # a share of dissenting answers, and the answers that show it


class Draw(NamedTuple):
    """One answer for a text."""

    logits: torch.Tensor
    label: int
    unlisted_label: str | None = None


class Vote:
    """The answers for one text."""

    def __init__(self, *draws: Draw) -> None:
        self.draws, self.is_firm = list(draws), False

    @property
    def _ranking(self) -> list[tuple[tuple[int, str | None], int]]:
        return Counter((draw.label, draw.unlisted_label) for draw in self.draws).most_common(2)

    @property
    def dissenting(self) -> int:
        return len(self.draws) - self._ranking[0][1]

    @property
    def lead(self) -> int:
        (_, most), *rest = self._ranking
        return most - sum(count for _, count in rest)

    @property
    def result(self) -> Draw:
        """The commonest label, with the mean logits of the answers that have it."""
        winner = self._ranking[0][0]
        own = [draw.logits for draw in self.draws if (draw.label, draw.unlisted_label) == winner]
        return Draw(torch.stack(own).mean(0), *winner)

    @property
    def varies(self) -> bool:
        shares = torch.stack([draw.logits for draw in self.draws]).softmax(1).clamp_min(1e-4).log()
        return bool(self.dissenting or (shares.amax(0) - shares.amin(0)).max() > _JITTER)


class MajorityVoting:
    """A model counts as deterministic until it has given one text two different answers."""

    def __init__(self) -> None:
        self.is_deterministic = True
        self._answers = self._dissenting = 0

    @property
    def noise_rate(self) -> float:
        """Of the repeated answers, those that were not their text's commonest."""
        return self._dissenting / max(1, self._answers)

    @property
    def lead(self) -> int:
        """How far a label must be ahead of the next to be firm."""
        return min(_lead_for(self.noise_rate), _MOST_LEAD)

    @property
    def cost(self) -> int:
        """The answers that a firm label usually takes."""
        if self.is_deterministic:
            return 1
        return math.ceil(self.lead / max(1 - 2 * self.noise_rate, 1 / _PATIENCE)) + 2

    def note(self, vote: Vote) -> None:
        self._answers += len(vote.draws)
        self._dissenting += vote.dissenting
        if self.is_deterministic and vote.varies:
            self.is_deterministic = False
            warn_once(
                "The model gives different answers for the same text. Each label that counts is "
                "therefore asked for several times, and the commonest answer stands."
            )
        if self._answers >= _ENOUGH and self.noise_rate > _HOPELESS:
            raise UnusableModel(
                f"The model gives different answers at random: {self.noise_rate:.0%} of them "
                "differ from its usual one for the text. Lower its temperature, or fix its seed."
            )

    def settle(
        self,
        votes: Sequence[Vote],
        ask: Callable[[list[int]], list[Draw]],
        expected: int | None = None,
    ) -> list[Draw]:
        """Each vote's result, once it is firm. `ask` draws again for the votes of these numbers.

        An `expected` label need not be firm, and stands wherever no other one is.
        """
        most = _PATIENCE * self.lead

        def is_open(vote: Vote) -> bool:
            # A text near the boundary can be noisier than the rest, so its own share counts.
            vote.is_firm = vote.lead >= max(self.lead, _lead_for(vote.dissenting / len(vote.draws)))
            return not (vote.is_firm or len(vote.draws) >= most or vote.result.label == expected)

        while going := [number for number, vote in enumerate(votes) if is_open(vote)]:
            for number, draw in zip(going, ask(going), strict=True):
                votes[number].draws.append(draw)
        results = []
        for vote in votes:
            usual = [draw for draw in vote.draws if draw.label == expected]
            results.append(usual[0] if usual and not vote.is_firm else vote.result)
        if (
            expected is None
        ):  # or only the texts that began with a dissenting answer would be counted
            for vote in votes:
                self.note(vote)
        return results


def _lead_for(noise_rate: float) -> int:
    """Wald's sequential test: each answer of lead multiplies the odds by right to wrong."""
    share = min(max(noise_rate, 0.01), 0.49)
    return max(_LEAST_LEAD, math.ceil(math.log(_ODDS) / math.log((1 - share) / share)))
