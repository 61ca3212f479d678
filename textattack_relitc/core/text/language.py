"""Which script a text is in, whether it is English, and the little English grammar that we use."""

import functools
import unicodedata

import regex

from textattack_relitc.core.text.document import Document


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


DETERMINERS = _words("a an the this that these those my your his her its our their some any no")
SUBJECTS = _words("i you he she it we they who everyone everything")
AUXILIARIES = _words(
    "am is are was were do does did have has had will would can could should must might may"
)
FUNCTION_WORDS = (
    DETERMINERS
    | SUBJECTS
    | AUXILIARIES
    | _words(
        "me him us them be been being to of in on at by for from with about as into than then "
        "and but or so if because when while where which what how why there here not very too "
        "also just really all each every both up out off over after before again n't s m re ve "
        "ll d something anything nothing someone anyone myself"
    )
)
NEGATION = regex.compile(r"not?|never|nothing|none|nobody|hardly|barely|without|cannot|\w*n['’]t")
# Common in other languages that are written in Latin letters, and rare in English.
_FOREIGN = _words(
    "le la les est et un une des du très je pas der die das ist und ein eine nicht sehr ich el los "
    "las es y muy una que de il è molto non di het een niet en não muito o é och är jag jest nie"
)
_ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}
_UNSPACED = {"CJK", "THAI", "LAO", "KHMER", "MYANMAR"}
_CONSONANT_SOUND = regex.compile(r"eu|one\b|once|u[bcfklrstv][aeiou]|uni(?![dmn])|unan")
_VOWEL_SOUND = regex.compile(r"[aeiou]|hour|honest|hono|heir|8|1[18]\b")


def scripts(text: str) -> frozenset[str]:
    """The scripts of a text's letters, by their names in Unicode. Japanese counts as one."""
    names = {unicodedata.name(c, "").partition(" ")[0] for c in set(text) if c.isalpha()}
    return _shared(frozenset(_ONE_SCRIPT.get(name, name) for name in names))


@functools.lru_cache(maxsize=1_000)
def _shared(names: frozenset[str]) -> frozenset[str]:
    """One object for each set, since a vocabulary holds a set for each of its tokens."""
    return names


def word_separator(text: str) -> str:
    own = scripts(text)
    return "" if own and own <= _UNSPACED else " "


@functools.lru_cache(maxsize=50_000)
def in_dictionary(word: str) -> bool:
    import lemminflect

    stem = regex.sub(r"n['’]t$|['’]\w*$", "", word.lower())
    return not stem or stem in FUNCTION_WORDS or bool(lemminflect.getAllLemmas(stem))


def is_english(document: Document) -> bool:
    """Half of the words are English, names and numbers aside, and the small words agree."""
    written = [document.word(index) for index in range(len(document.words))]
    words = [
        word.lower()
        for index, word in enumerate(written)
        if regex.fullmatch(r"[\p{L}\p{M}'’]+", word) and not (index and word.istitle())
    ]
    foreign = sum(word in _FOREIGN for word in words)
    if foreign and foreign >= sum(word in FUNCTION_WORDS for word in words):
        return False
    return 2 * sum(map(in_dictionary, words)) >= max(1, len(words))


def article_for(word: str) -> str:
    """The indefinite article that goes before an English word."""
    if word.isupper() and len(word) <= 3 and not in_dictionary(word):  # read letter by letter
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    lowered = word.lower()
    return "an" if _VOWEL_SOUND.match(lowered) and not _CONSONANT_SOUND.match(lowered) else "a"
