"""Scoring rewrites as a reader would: by the critic, and by the user's own readers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import expit

from textattack_relitc.core.counterfactual.interfaces import Candidate, EditRequest, Reader
from textattack_relitc.core.counterfactual.oracle import Verdict
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.critic import Critic, Review
from textattack_relitc.core.models.prompts import CriticPrompt
from textattack_relitc.core.models.zero_shot import ZeroShot


@dataclass(eq=False)
class Rewrite:
    text: str
    verdict: Verdict
    size: int  # tokens changed
    score: float  # its penalties at first; reading adds the logarithm of each share
    prior: float = 0.0  # the part of the score that comes from its proposer's likelihood
    estimate: float = 1.0  # that it convinces or, if it is to keep the meaning, that it does
    review: Review | None = None
    is_read: bool = False


@dataclass(frozen=True)
class Panel:
    """Those who read the rewrites of one text. The critic reads only English."""

    critic: Critic | None
    readers: Sequence[Reader] = ()
    by_names: bool = True  # whether the labels' names say what the classes are

    def read(self, request: EditRequest, rewrites: Sequence[Rewrite]) -> None:
        if not (new := [rewrite for rewrite in rewrites if not rewrite.is_read]):
            return
        if self.critic:
            is_told = self.by_names and not request.keep_meaning
            labels = (request.source, request.target) if is_told else None
            prompts = [CriticPrompt(request.text, r.text, labels, request.context) for r in new]
            for rewrite, review in zip(new, self.critic.reviews(prompts), strict=True):
                rewrite.review = review
                if request.keep_meaning:
                    _weigh(rewrite, review.same_meaning, estimates=True)
                    _weigh(rewrite, review.reads_well, estimates=False)
                else:
                    _weigh(rewrite, review.convincing, estimates=True)
                    _weigh(rewrite, review.keeps_subject, estimates=False)
        for reader in self.readers:
            candidates = [Candidate(rewrite.text, rewrite.verdict.margin) for rewrite in new]
            shares = list(map(float, reader.read(request, candidates)))
            if len(shares) != len(new) or not all(0 <= share <= 1 for share in shares):
                raise InputError(
                    f"{type(reader).__name__}.read must return a number from 0 to 1 for each "
                    "candidate."
                )
            for rewrite, share in zip(new, shares, strict=True):
                _weigh(rewrite, share, reader.estimates_convincing)
        for rewrite in new:
            rewrite.is_read = True

    def estimates(
        self, rewrites: Sequence[Rewrite], left: Sequence[float], keep_meaning: bool, least: float
    ) -> dict[str, float | bool]:
        """What a record says of a text, from its rewritten passages, all of which have been read.

        `left` has the log-odds of each passage that still speaks for the old label.
        """
        readers = [reader for reader in self.readers if reader.estimates_convincing]
        if not self.critic and (not readers or any(reader.english_only for reader in readers)):
            return {}
        if keep_meaning:
            return {"same_meaning": round(math.prod(each.estimate for each in rewrites), 3)}
        unturned = [float(expit(-odds)) for odds in left]
        convincing = round(_overall([each.estimate for each in rewrites] + unturned), 3)
        reviews = [each.review for each in rewrites if each.review]
        reads_well = _overall([review.reads_well for review in reviews]) >= 0.5
        keeps_label = len(left) > len(reviews) or bool(
            reviews and min(review.old_label for review in reviews) >= 0.5
        )
        return {
            "convincing": convincing,
            "hole": convincing < least and reads_well and keeps_label,
            "garbled": convincing < least and not reads_well,
        }


def _overall(shares: Sequence[float]) -> float:
    """A reader of a long text forgives a slip or two."""
    return math.prod(shares) ** (1 / math.sqrt(len(shares) or 1))


def _weigh(rewrite: Rewrite, share: float, estimates: bool) -> None:
    rewrite.score += math.log(max(share, 1e-9))
    rewrite.estimate *= share if estimates else 1


class ZeroShotReader(Reader):
    """A second opinion on the label, from an NLI model that the user names or instructs."""

    estimates_convincing = False

    def __init__(self, label_model: str, hypothesis: str) -> None:
        self.zero_shot = ZeroShot(label_model, hypothesis)
        self.label_model, self.hypothesis = self.zero_shot.name, hypothesis

    def extra_repr_keys(self) -> list[str]:
        return ["label_model", "hypothesis"]

    def read(self, request: EditRequest, candidates: Sequence[Candidate]) -> list[float]:
        texts = [candidate.text for candidate in candidates]
        return expit(self.zero_shot.log_odds(texts, request.target, request.source)).tolist()
