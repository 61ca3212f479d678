"""Obscene words and slurs, which no edit may bring into a text."""

import functools
import re
from collections.abc import Set
from importlib import resources

from textattack_relitc.core.text.label_names import in_words

_OFFENSIVE = re.compile(
    r"toxic|offens|hate|abus|obscen|insult|profan|vulgar|nsfw|explicit|sexis|racis|misogyn|harass"
)
_DENIED = re.compile(r"\b(?:no|not|non|in|un)[ -]?(?=" + _OFFENSIVE.pattern + r")|\bnot?\b|free\b")
# The list has few inflections and compounds, and lacks some slurs. Endings cannot be added to all
# of its words, or "butter" and "spicy" would go too.
_FURTHER = (
    r"\w*(?:fuck|bitch|whore|asshole|dickhead)\w*|(?:bull|dip|horse)?shit(?!ake)\w*|slut\w+"
    r"|(?:dumb|jack|smart|half)ass(?:es|ed)?|asses|raped|piss\w*|crap(?:py)?|retard(?:ed)?"
    r"|chink|dyke|gook|spaz|tard|libtard|douche\w*|prick|wanker"
)


@functools.cache
def _pattern() -> re.Pattern[str]:
    listed = resources.files(__package__).joinpath("obscene_words.txt").read_text("utf-8")
    terms = [line for line in listed.splitlines() if line and not line.startswith("#")]
    either = "|".join(map(re.escape, terms))
    return re.compile(rf"(?<![^\W_])(?:{either}|{_FURTHER})s?(?![^\W_])")


def obscenities(text: str) -> Set[str]:
    return {match[0] for match in _pattern().finditer(text.lower())}


def is_offensive(label: str) -> bool:
    """Whether a class's name says that its texts offend."""
    name = in_words(label)
    return bool(_OFFENSIVE.search(name)) and not _DENIED.search(name)
