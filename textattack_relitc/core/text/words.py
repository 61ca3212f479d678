"""Where the words of a text stand.

A number, a link, an address or a piece of markup is one word, so that no edit cuts into it.
Every repeat that can fail is bounded or stops at its own opening mark, which keeps the scan linear.
"""

import itertools

import regex
from icu4py.breakers import WordBreaker

Span = tuple[int, int]

# Han, kana and the scripts of South-East Asia, whose words only a dictionary can find.
UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}ーｰﾞﾟ]&&[\p{L}\p{M}\p{Nl}]]"
LETTER = rf"[[\p{{L}}\p{{N}}_]--{UNSPACED}]"

_RUN = rf"{LETTER}[{LETTER}\p{{M}}]*+"
_BETWEEN_DIGITS = r"(?<=\d)[.,:/⁄–٫٬\u2009\u202f\-](?=\d)"
_EXPONENT = r"(?<=\d[eE])[+\-](?=\d)"
_SIGN = (
    rf"(?<![{LETTER}.\-])(?:[+−\-]?\p{{Sc}}?\.?|\p{{Sc}}[−\-]|\(\d{{2,4}}\) ?(?=\d{{3}}-))(?=\d)"
)
_JOINT = rf"['’]|&(?:apos|\#39|\#x27);|{_BETWEEN_DIGITS}|{_EXPONENT}"
_SPACED = rf"(?:{_SIGN})?{_RUN}(?:(?:{_JOINT}){_RUN})*+(?:(?<=\d)[%‰\p{{Sc}}])?"

_NAME = r"[A-Za-z][A-Za-z0-9:._\-]*+"
_ATTRIBUTE = rf"""\s++{_NAME}(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))?"""
_MARKUP = (
    rf"</?{_NAME}(?:{_ATTRIBUTE})*+\s*+/?>|<[!?][^<>]*+>"
    r"|&(?:[A-Za-z][A-Za-z0-9]{1,30}|\#\d{1,7}|\#[xX][0-9A-Fa-f]{1,6});"
    r"|\[/?(?:[bius]|url|img|code|quote|color|size|spoiler)(?:=[^\[\]\n]*+)?\]"
)

_IN_LINK = rf"[{LETTER}\p{{M}}/\#@$%&*+=~^|\-]"
# Punctuation belongs to a link only if the link goes on after it.
_PATH = rf"(?:{_IN_LINK}|(?<=[/=\#]){UNSPACED}++|\({_IN_LINK}*+\)|[.,;:!?']{{1,3}}(?={_IN_LINK}))++"
_HOST = rf"(?:[{LETTER}\-]{{1,63}}+\.){{1,8}}"
_ENDINGS = "com|org|net|edu|gov|info|biz|io|ai|dev|co|uk|eu|de|fr|nl|ru|cn|jp|ca|au|br"
_LINK = (
    rf"(?:[A-Za-z][A-Za-z0-9+]{{0,15}}://|(?i:www\.|mailto:)){_PATH}"
    rf"|{_HOST}(?:(?:{_ENDINGS})(?!{LETTER})|[a-z]{{2,6}}(?=/{LETTER}))(?:(?=[/:?]){_PATH})?"
)
_ADDRESS = rf"[{LETTER}.%+'\-]{{1,64}}+@{_HOST}{LETTER}++"
_MAY_BE_LINK = rf"(?=[^\s.@:]{{1,64}}+[.@:]\S)(?={LETTER})"  # spares plain words both tries
_HANDLE = rf"(?<!{LETTER})[@\#]{_RUN}"

_WORDS = regex.compile(
    rf"(?=\S)(?:{_MARKUP}|{_MAY_BE_LINK}(?:{_ADDRESS}|{_LINK})|{_HANDLE}|{_SPACED}"
    rf"|(?P<unspaced>{UNSPACED}[{UNSPACED}\p{{M}}]*+))",
    regex.VERSION1,
)


def is_markup(word: str) -> bool:
    """Whether a word is a tag of HTML or of a forum's."""
    return len(word) > 2 and word[0] + word[-1] in ("<>", "[]")


def word_spans(text: str) -> list[Span]:
    spans: list[Span] = []
    for match in _WORDS.finditer(text):
        if match.lastgroup == "unspaced":
            # By the pieces' lengths, since ICU's own offsets count UTF-16 units.
            lengths = map(len, WordBreaker(match[0], "und"))
            spans += itertools.pairwise(itertools.accumulate(lengths, initial=match.start()))
        else:
            spans.append(match.span())
    return spans
