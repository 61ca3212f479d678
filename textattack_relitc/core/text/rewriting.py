"""Putting new words in the place of a run of old ones, and repairing the text around them."""

from collections.abc import Iterable

import regex
from rapidfuzz.distance import Indel, Levenshtein

from textattack_relitc.core.text.document import WORD, Document, Edit
from textattack_relitc.core.text.language import article_for, in_dictionary, word_separator
from textattack_relitc.core.text.sentences import gap_before, opens_sentence

# A run of words, and what takes its place. An empty run is the gap before its start.
Replacement = tuple[range, str]

_TOKEN = regex.compile(rf"{WORD.pattern}|\S")
_JOINING = regex.compile(r"[\s,;:–—-]*")
# What an edit can leave behind: a mark that opens the text, or one that runs into the next.
_STRAY = regex.compile(r"^[\s,;:]+|\s?[,;:](?=\s?[,;:.!?])|\s?\(\s*\)")


def spliced(document: Document, replacements: Iterable[Replacement]) -> str:
    """The text with each run replaced. The runs may not overlap."""
    for words, new in sorted(replacements, key=lambda r: (r[0].start, r[0].stop), reverse=True):
        # From the right, so that the words further left keep their numbers.
        if words.stop <= len(document.words):
            document = document.apply([_edit(document, words, new)])
    return document.text


def _edit(document: Document, words: range, new: str) -> Edit:
    spans, space = document.words, word_separator(document.text)
    if not words:
        at = spans[words.start][0] if words.start < len(spans) else spans[-1][1]
        new = new.upper() if document.text.isupper() else new
        return Edit(at, at, new + space if words.start < len(spans) else space + new)
    start, end = spans[words.start][0], spans[words[-1]][1]
    old = document.text[start:end]
    if new:
        # A short word in capitals is more often an abbreviation, such as "PIN".
        is_shouted = old.isupper() and (len(old) > 3 or document.text.isupper())
        return Edit(start, end, new.upper() if is_shouted else new)
    # A deletion takes one separator with it, and of two the weaker.
    before, after = gap_before(document, words.start), gap_before(document, words.stop)
    if (
        words.start
        and opens_sentence(document, words.start)
        and opens_sentence(document, words.stop)
    ):
        return Edit(start - len(before) + len(before.rstrip()), end + len(after.rstrip()), "")
    if not words.start and words.stop < len(spans) and opens_sentence(document, words.stop):
        return Edit(start, spans[words.stop][0], "")
    goes_on = words.stop < len(spans) and _JOINING.fullmatch(after)
    if goes_on and (not after.strip() or opens_sentence(document, words.start)):
        return Edit(start, end + len(after), "")
    return Edit(start - len(before) + len(before.rstrip(" \t,;:–—-")), end, "")


def kept_words(original: Document, edited: Document) -> list[int | None]:
    """For each word of `edited`, its number in `original`, or None if it is new. Case aside."""
    old, new = (lowered_words(document) for document in (original, edited))
    sources: list[int | None] = [None] * len(new)
    for was, now, size in Indel.opcodes(old, new).as_matching_blocks():
        sources[now : now + size] = range(was, was + size)
    return sources


def lowered_words(document: Document) -> list[str]:
    return [document.text[start:end].lower() for start, end in document.words]


def phrase(document: Document, words: range) -> str:
    if not words:
        return ""
    return document.text[document.words[words.start][0] : document.words[words[-1]][1]]


def tokens_changed(original: str, edited: str) -> int:
    """The edit distance in words and marks, before it is divided by the original's length."""
    return Levenshtein.distance(*(_TOKEN.findall(text.lower()) for text in (original, edited)))


def repaired(original: Document, rewrite: str, english: bool) -> str:
    """A rewrite with the marks, capitals and English articles around its edits put right."""
    if not _STRAY.search(original.text):
        rewrite = _STRAY.sub("", rewrite)
    edited = Document.of(rewrite)
    sources = kept_words(original, edited)
    fixes = []
    for word, span in enumerate(edited.words):
        fixed = edited.word(word)
        if english and fixed.lower() in ("a", "an") and _meets_an_edit(edited, sources, word):
            article = article_for(edited.word(word + 1))
            fixed = article.upper() if rewrite.isupper() else fixed[0] + article[1:]
        fixes.append(Edit(*span, _cased(fixed, original, sources[word], edited, word, english)))
    return edited.apply(fixes).text


def _meets_an_edit(edited: Document, sources: list[int | None], word: int) -> bool:
    if word + 1 == len(sources) or gap_before(edited, word + 1).strip():
        return False
    own = sources[word]
    return own is None or sources[word + 1] != own + 1


def _cased(
    written: str, original: Document, source: int | None, edited: Document, word: int, english: bool
) -> str:
    """A word in the case that its place asks for. `source` is its number in the original."""
    if not regex.fullmatch(r"[\p{L}\p{M}'’]+", written):  # a link or a tag stays as it is
        return written
    if original.text.islower():
        return written.lower()
    opens = opens_sentence(edited, word)
    opened = source is not None and opens_sentence(original, source)
    if opens and not (opened and written == original.word(source or 0)):
        first = original.word(source if source is not None and opened else 0)[0]
        return (written[0].lower() if first.islower() else written[0].upper()) + written[1:]
    if english and (opened or source is None) and not opens and _is_no_name(written):
        return written.lower()
    return written


def _is_no_name(word: str) -> bool:
    only_first = word[0].isupper() and word[1:] == word[1:].lower()
    return only_first and not regex.match(r"I\b", word) and in_dictionary(word)
