"""Edits of one English word that change what a text says, however small they look."""

import lemminflect
import regex
from rapidfuzz.distance import OSA
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from textattack_relitc.core.text.document import WORD
from textattack_relitc.core.text.language import NEGATION, in_dictionary

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "hundred thousand million billion trillion dozen half halves quarter once twice first second "
    "third fourth fifth sixth seventh eighth ninth tenth twelfth"
)
_NUMBER = regex.compile(rf".*\p{{N}}.*|(?:{'|'.join(_NUMBER_WORDS.split())})(?:s|th)?")
_OTHER_NEGATION = regex.compile(
    r"nor|neither|non|nowhere|scarcely|seldom|rarely"
    r"|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|ai|could|should|would)nt"
)
# "ca" and "wo" are what a tokenised corpus leaves of "can't" and "won't".
_MODAL = regex.compile(r"can|could|may|might|must|shall|should|will|would|ought|ca|wo|ll|d")
_QUALIFIER = regex.compile(
    r"very|too|so|quite|rather|fairly|somewhat|slightly|extremely|more|most|less|least|much|many"
    r"|few|little|enough|almost|nearly|only|all|some|always|often|sometimes|maybe|perhaps"
    r"|probably|possibly|if|unless|or"
)


def is_english_word(word: str) -> bool:
    return in_dictionary(word) or word.lower() in ENGLISH_STOP_WORDS


def is_untouchable(word: str) -> bool:
    """Whether a word is a negation or a number."""
    return any(each.fullmatch(word.lower()) for each in (NEGATION, _OTHER_NEGATION, _NUMBER))


def negations_and_numbers(text: str) -> list[str]:
    """What any rewording of a text has too. One negation is as good as another."""
    found = filter(is_untouchable, WORD.findall(text.lower()))
    return sorted(word if _NUMBER.fullmatch(word) else "not" for word in found)


def _lemmas(word: str, *parts: str) -> set[str]:
    found = lemminflect.getAllLemmas(word)
    return {lemma for part in parts or found for lemma in found.get(part, ())}


def is_same_word(old: str, new: str) -> bool:
    """Whether `new` is another form of `old`, or a slip for it that makes no other word."""
    old, new = old.lower(), new.lower()
    if not WORD.fullmatch(new) or not keeps_meaning(old, new):
        return False
    is_slip = not is_english_word(new) and OSA.distance(old, new) <= 2
    return is_slip or bool(_lemmas(old) & _lemmas(new))


def keeps_meaning(old: str, new: str) -> bool:
    """Whether no negation, number, degree or modal changes. An empty `new` deletes the word."""
    old, new = old.lower(), new.lower()
    if is_untouchable(old) or is_untouchable(new):
        return False
    if _MODAL.fullmatch(old) or _QUALIFIER.fullmatch(old):
        return bool(new) and not is_english_word(
            new
        )  # a misspelling leaves it the word that it was
    # The forms of an adjective or an adverb differ in nothing but degree.
    graded = _lemmas(old, "ADJ", "ADV") & _lemmas(new, "ADJ", "ADV")
    return not graded and not _MODAL.fullmatch(new)
