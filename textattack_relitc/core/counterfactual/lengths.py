"""How the default search differs for the shortest texts and the longest."""

from scipy.special import logit

from textattack_relitc.core.counterfactual.growth import SURE, Growth
from textattack_relitc.core.counterfactual.pruning import least_first, thin
from textattack_relitc.core.counterfactual.referee import Verdict
from textattack_relitc.core.counterfactual.steering import Steering
from textattack_relitc.core.models.head import log_odds
from textattack_relitc.core.text.changes import Change, Changes
from textattack_relitc.core.text.document import Document

_MEDIUM, _LONG = 15, 60  # words from which a text counts as such
_FINALISTS = 3  # the flips of each size that are read back
_SMOOTH = 1.25  # the awkwardness up to which a sure flip ends the search
_CLUMSY = 1.4  # the awkwardness past which it looks again, further afield
_WIDE_EFFORT = 3
_NO_WORD = "the"  # scored in place of the empty side of an insertion or a deletion


def is_short(document: Document) -> bool:
    return len(document.words) < _MEDIUM


def is_long(document: Document) -> bool:
    """Never a pair, to whose classifier one word alone means nothing."""
    return len(document.fields) == 1 and len(document.words) >= _LONG


def growth_for(document: Document) -> type[Growth]:
    if is_short(document):
        return ReadingGrowth
    return LongGrowth if is_long(document) else Growth


class ReadingGrowth(Growth):
    """For a short text, which one word out of place spoils: the editor reads the flips back."""

    levels = (0.999, 0.998, 0.99, 0.9)
    tries_modifiers = True

    def _search(self, steering: Steering, effort: int) -> Changes:
        flip = super()._search(steering, effort)
        if not flip or self._spent or self._appraisal.awkwardness(flip) <= _CLUMSY:
            return flip
        proposals = self._proposals(steering, (), 1, _WIDE_EFFORT)
        tried = self._try([p for p in proposals if p.changes not in self._verdicts], _WIDE_EFFORT)
        return max([flip, *self._finalists(tried, steering)], key=self._standing)

    def _to_keep(self, tried: list[Changes], flips: list[Changes], effort: int) -> Changes:
        if flips:
            return flips[0]
        if effort > 1:  # a last resort minds only the classifier
            return super()._to_keep(tried, flips, effort)
        return max(tried, key=lambda c: self._appraisal.worth(c) + self._margin(c), default=())

    def _finalists(self, tried: list[Changes], steering: Steering) -> list[Changes]:
        flips = sorted(super()._finalists(tried, steering), key=self._merit, reverse=True)
        best = list(map(self._pruned, flips[:_FINALISTS]))
        self._appraisal.read(steering, best)
        return best

    def _standing(self, flip: Changes) -> tuple[float, ...]:
        return (self._margin(flip) + self._appraisal.quality(flip),)

    def _will_do(self, flip: Changes) -> bool:
        return self._margin(flip) >= SURE and self._appraisal.awkwardness(flip) <= _SMOOTH


class LongGrowth(Growth):
    """For a review, which still reads as it did after the few changes that make a classifier sure.

    It rewrites all that the allowance permits at once, then takes back first what says least.
    """

    levels = (
        *(0.9998, 0.99975, 0.9997, 0.9996, 0.9995, 0.9994, 0.9993, 0.9992, 0.999),
        *(0.9988, 0.9985, 0.998, 0.997, 0.995, 0.99, 0.98, 0.95, 0.9),
    )
    sure_enough = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        self._at_once = True
        self._losses: dict[Change, float] = {}

    @property
    def _first_count(self) -> int:
        return max(super()._first_count, self._allowance if self._at_once else 0)

    def _barred_by(self, changes: Changes) -> int | None:
        replaced = {change.word for change in changes if not change.insert}
        return next((word for word in self.ranked if word in replaced), None)

    def _search(self, steering: Steering, effort: int) -> Changes:
        flip = super()._search(steering, effort)
        if not flip and self._first_count > super()._first_count:
            self._at_once = False  # a constraint may forbid so many changes
            flip = super()._search(steering, effort)
        if not flip or steering.alone is None:
            return flip
        old = [_NO_WORD if c.insert else self.document.word(c.word).lower() for c in flip]
        new = [change.new or _NO_WORD for change in flip]
        odds = log_odds(steering.alone([*old, *new]), steering.target)
        gains = odds[len(flip) :] - odds[: len(flip)]
        turns = [flip[at] for at in gains.argsort(stable=True).tolist()]
        return thin(flip, turns, self._judge, logit(self._rung(flip)), self._losses)

    def _pruned(self, changes: Changes) -> Changes:
        """The screen has had its pass, and the referee's follows."""
        return changes if self.screen else super()._pruned(changes)

    def _exact_verdict(self, changes: Changes) -> Verdict | None:
        return self.referee([changes])[0]

    def _exactly_pruned(self, changes: Changes, least_margin: float) -> Changes:
        turns = least_first(changes, self._losses)
        return thin(changes, turns, self.referee, least_margin, self._losses, again=True)
