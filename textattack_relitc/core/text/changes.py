"""Changes to whole words, and the character edits that carry them out with clean spacing."""

from collections.abc import Iterable
from typing import NamedTuple

from textattack_relitc.core.text.document import Document, Edit

_BLANKS = " \t\u00a0"


class Change(NamedTuple):
    """Replace word number `word` with `new` ("" deletes it), or insert `new` before it."""

    word: int
    new: str
    insert: bool = False


Changes = tuple[Change, ...]


def ordered(changes: Iterable[Change]) -> Changes:
    return tuple(sorted(changes, key=lambda change: (change.word, not change.insert)))


def edits_for(document: Document, changes: Iterable[Change]) -> list[Edit]:
    edits: list[Edit] = []
    for word, new, insert in ordered(changes):
        start, end = document.words[word]
        if insert:
            edits.append(Edit(start, start, _inserted(document, word, new) + " "))
        elif not new:
            edits.append(_deletion(document.text, start, end, edits[-1].end if edits else 0))
        elif (cased := _in_case_of(document, word, new)) != document.word(word):
            edits.append(Edit(start, end, cased))
    return edits


def changed(document: Document, changes: Iterable[Change]) -> Document:
    return document.apply(edits_for(document, changes))


def _opens_sentence(document: Document, word: int) -> bool:
    gap = document.text[document.words[word - 1][1] : document.words[word][0]]
    return word == 0 or any(mark in gap for mark in ".!?\n")


def _in_case_of(document: Document, word: int, new: str) -> str:
    old = document.word(word)
    if len(old) > 1 and old.isupper():
        return new.upper()
    if old.islower():
        return new.lower()
    if old[0].isupper() and (old != "I" or _opens_sentence(document, word)):
        return new[0].upper() + new[1:]
    return new


def _inserted(document: Document, word: int, new: str) -> str:
    # A capital in mid-sentence belongs to a name, not to the word put before it.
    is_name = document.word(word).istitle() and not _opens_sentence(document, word)
    return new if is_name else _in_case_of(document, word, new)


def _deletion(text: str, start: int, end: int, floor: int) -> Edit:
    """Take the word and one separator with it. Characters before `floor` are already edited."""
    if text[end : end + 1] == "-" and text[end + 1 : end + 2].isalnum():
        return Edit(start, end + 1, "")
    if start > max(floor, 1) and text[start - 1] == "-" and text[start - 2].isalnum():
        return Edit(start - 1, end, "")
    left = max(floor, len(text[:start].rstrip(_BLANKS)))
    if left < start and text[left - 1 : left] not in ("", "\n"):
        return Edit(left, end, "")
    return Edit(start, len(text) - len(text[end:].lstrip(_BLANKS)), "")
