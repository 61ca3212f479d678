"""The numbers that steer the default search."""

from dataclasses import dataclass

from textattack_relitc.core.options import SHARE, Options, between, count, option, with_options

_WEIGHT = between(0, 100)


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Options):
    """How the default search trades size, quality and time.

    A candidate's score is the logarithm of its readers' scores, less the penalties below.

    Args:
        **options: Options.
    """

    title = "search settings"

    size_penalty: float = option(
        0.5,
        "For each token changed, divided by the square root of the text's words. More gives "
        "smaller edits, and fewer that convince.",
        _WEIGHT,
    )
    likelihood_weight: float = option(
        0.1,
        "For each unit of log-probability by which an offer trails the editor's first.",
        _WEIGHT,
    )
    clear_probability: float = option(
        0.75, "The probability of the target label that counts as reaching it clearly.", SHARE
    )
    unclear_penalty: float = option(
        4.0, "For each unit of probability by which a candidate falls short of that.", _WEIGHT
    )
    good_enough: float = option(
        0.7, "The estimate of `convincing` at which the search for a passage stops.", SHARE
    )
    rounds: int = option(
        2,
        "Of proposing and reading for a short text. It gets one more if its best flip is a hole, "
        "and up to four more if nothing flips.",
        count(),
    )
    candidates_read: int = option(7, "The most flips of one stage that are read.", count())
    passage_words: int = option(32, "A text with more words is cut into passages.", count())
    min_passage_words: int = option(
        4, "A sentence with fewer words is rewritten together with its neighbour.", count()
    )
    source_log_odds: float = option(
        1.0, "From these log-odds on, a sentence speaks for the old label.", between(-100, 100)
    )
    deletion_score: float = option(0.6, "The score of leaving such a sentence out.", SHARE)
    max_steps: int = option(16, "Further passages to rewrite, to reach the goal.", count())
    hole_below: float = option(0.5, "A flip with a lower estimate does not convince.", SHARE)


SearchSettings.__doc__ = with_options(SearchSettings.__doc__, SearchSettings)
