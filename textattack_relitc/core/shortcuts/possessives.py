"""Whether "his" or "her" goes with a noun, as in "his back", or stands alone, as in "ask her"."""

import regex

from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import FUNCTION_WORDS
from textattack_relitc.core.text.sentences import gap_before


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NO_NOUN = (FUNCTION_WORDS - _words("very every")) | _words(
    "away twice anymore either enough today yesterday tomorrow around through until without since "
    "though although whether against between across behind during like under"
)
_NOUNS_TOO = _words("will might can all")  # "his will"
_BEFORE_NOUNS_TOO = _words("then now once off too")  # "his then wife"
_AMOUNTS = regex.compile(
    r"\W?\d.*|more|much|many|several|few|one|two|three|four|five|six|seven|eight|nine|ten|twenty"
)
# Verbs after which "her" is the object, whatever follows; before an amount; and before "back".
_LETTING = regex.compile(r"let(s|ting)?")
_GIVING = regex.compile(
    r"g[ai]v\w+|sen[dt]\w*|(offer|show|hand|charg|ow|cost|ask|tell|call|lend|bill)(e?[sd]?|ing)"
    r"|told|paid|pay\w*|sold|lent|tipped"
)
_RETURNING = regex.compile(
    rf"{_GIVING.pattern}|bring\w*|brought|t(ak\w+|ook)|g[eo]t\w*|h[eo]ld\w*|wr[io]t\w+|w[io]n|drove"
    r"|(want|text|welcom|invit|email|messag|walk|push|pull|lov|kiss|slow|calm|turn)(e?[sd]?|ing)"
)


def is_determiner(document: Document, word: int) -> bool:
    def after(place: int) -> str:
        """The next word of the same phrase, or nothing."""
        gap = gap_before(document, place + 1) if place + 1 < len(document.words) else ""
        is_joined = regex.fullmatch(r"[^\S\n]+[\"“‘'(*]?|-", gap)
        return document.word(place + 1).lower() if is_joined else ""

    following = after(word)
    if not following:
        return False
    verb = document.word(word - 1).lower() if word and after(word - 1) else ""
    goes_on = after(word + 1) not in ("", *_NO_NOUN)
    if gap_before(document, word + 2) == "-":  # "his in-laws"
        return True
    if document.word(word).lower().startswith("his"):
        if following in _BEFORE_NOUNS_TOO:
            return goes_on
        return following not in _NO_NOUN or (following in _NOUNS_TOO and not goes_on)
    if following in _NO_NOUN or following in _BEFORE_NOUNS_TOO or _LETTING.fullmatch(verb):
        return False
    if following in ("back", "down"):
        return not _RETURNING.fullmatch(verb) and (following == "back" or goes_on)
    if _AMOUNTS.fullmatch(following):
        return goes_on and not _GIVING.fullmatch(verb)
    return goes_on or _may_be_noun(following)


def _may_be_noun(word: str) -> bool:
    import lemminflect

    parts = lemminflect.getAllLemmas(word)
    return not parts or "NOUN" in parts or word in ("own", "best")
