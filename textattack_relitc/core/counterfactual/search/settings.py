"""The numbers that steer the default search."""

from dataclasses import dataclass

from textattack_relitc.core.errors import check_count, check_range


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """How the default search trades size, quality and time.

    A candidate's score is the logarithm of its readers' scores, less the penalties below.

    Attributes:
        size_penalty: For each token changed, divided by the square root of the text's words.
            More gives smaller edits, and fewer that convince.
        likelihood_weight: For each unit of log-probability by which the editor finds an offer less
            likely than its first.
        clear_probability: The probability of the target label that counts as reaching it clearly.
        unclear_penalty: For each unit of probability by which a candidate falls short of that.
        good_enough: The estimate of `convincing` at which the search for a passage stops.
        rounds: Of proposing and reading for a short text. It gets one more if its best flip is a
            hole, and up to four more if nothing flips.
        candidates_read: The most flips of one stage that all the readers see.
        passage_words: A text with more words is cut into sentences, and such a sentence in parts.
        min_passage_words: A sentence with fewer words is rewritten together with its neighbour.
        source_log_odds: From these log-odds on, a sentence speaks for the old label.
        deletion_score: The score of leaving such a sentence out, which has no text to be read.
        max_steps: Passages rewritten after those that speak for the old label, to reach the goal.
        hole_below: A flip whose estimate of `convincing` is lower is marked as a hole.
    """

    size_penalty: float = 0.5
    likelihood_weight: float = 0.1
    clear_probability: float = 0.75
    unclear_penalty: float = 4.0
    good_enough: float = 0.7
    rounds: int = 2
    candidates_read: int = 7
    passage_words: int = 32
    min_passage_words: int = 4
    source_log_odds: float = 1.0
    deletion_score: float = 0.6
    max_steps: int = 16
    hole_below: float = 0.5

    def __post_init__(self) -> None:
        for name in (
            "rounds",
            "candidates_read",
            "passage_words",
            "min_passage_words",
            "max_steps",
        ):
            check_count(name, getattr(self, name))
        for name in ("clear_probability", "good_enough", "deletion_score", "hole_below"):
            check_range(name, getattr(self, name), 0, 1)
        for name in ("size_penalty", "likelihood_weight", "unclear_penalty"):
            check_range(name, getattr(self, name), 0, 100)
        check_range("source_log_odds", self.source_log_odds, -100, 100)
