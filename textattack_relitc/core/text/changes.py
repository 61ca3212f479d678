"""Changes to whole words, and the character edits that carry them out with clean spacing."""

from collections.abc import Iterable
from typing import NamedTuple

from textattack_relitc.core.text.document import Document, Edit
from textattack_relitc.core.text.sentences import opens_sentence

_BLANKS = " \t\u00a0"


class Change(NamedTuple):
    """Replace word number `word` with `new`; "" deletes it."""

    word: int
    new: str


Changes = tuple[Change, ...]


def ordered(changes: Iterable[Change]) -> Changes:
    return tuple(sorted(changes))


def edits_for(document: Document, changes: Iterable[Change]) -> list[Edit]:
    edits: list[Edit] = []
    for word, new in ordered(changes):
        start, end = document.words[word]
        if not new:
            edits.append(_deletion(document.text, start, end, edits[-1].end if edits else 0))
        elif (cased := _in_case_of(document, word, new)) != document.word(word):
            edits.append(Edit(start, end, cased))
    return edits


def changed(document: Document, changes: Iterable[Change]) -> Document:
    return document.apply(edits_for(document, changes))


def _in_case_of(document: Document, word: int, new: str) -> str:
    old = document.word(word)
    if len(old) > 1 and old.isupper():
        return new.upper()
    if old.islower():
        return new.lower()
    if old[0].isupper() and (old != "I" or opens_sentence(document, word)):
        return new[0].upper() + new[1:]
    return new


def _deletion(text: str, start: int, end: int, floor: int) -> Edit:
    """Take the word and one separator with it. Characters before `floor` are already edited."""
    if text[end : end + 1] == "-" and text[end + 1 : end + 2].isalnum():
        return Edit(start, end + 1, "")
    if start > max(floor, 1) and text[start - 1] == "-" and text[start - 2].isalnum():
        return Edit(start - 1, end, "")
    left, right = start, end
    while left > floor and text[left - 1] in _BLANKS:
        left -= 1
    if left < start and text[left - 1 : left] not in ("", "\n"):
        return Edit(left, end, "")
    while right < len(text) and text[right] in _BLANKS:
        right += 1
    return Edit(start, right, "")
