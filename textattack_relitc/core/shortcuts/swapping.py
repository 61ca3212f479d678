"""Swapping one term of a text for its counterpart, with the English words that agree with it."""

from typing import NamedTuple

import regex

from textattack_relitc.core.shortcuts.corpus import inserted, words_of
from textattack_relitc.core.shortcuts.lists import Counterparts, SwapList
from textattack_relitc.core.shortcuts.possessives import is_determiner
from textattack_relitc.core.text.document import Document, Edit, Span
from textattack_relitc.core.text.language import article_for
from textattack_relitc.core.text.sentences import gap_before, opens_sentence

_CLITIC = regex.compile(r"['’](?:s|d|ll|ve)$", regex.IGNORECASE)
# A pronoun's counterpart where no noun follows, and where one does.
_PRONOUNS = {
    "female": {"she": ("he",), "her": ("him", "his"), "hers": ("his",), "herself": ("himself",)},
    "male": {"he": ("she",), "him": ("her",), "his": ("hers", "her"), "himself": ("herself",)},
}


class Mention(NamedTuple):
    """A term of a list in a text: its row, its group, and where it stands."""

    row: int
    group: int
    runs: list[range]


class Swapper:
    def __init__(self, swaps: SwapList) -> None:
        self.swaps = swaps
        self.is_gender = sorted(map(str.lower, swaps.groups)) == sorted(_PRONOUNS)
        self._places: dict[tuple[str, ...], tuple[int, int]] = {}
        for row, counterparts in enumerate(swaps.rows):
            for group, term in enumerate(counterparts.terms):
                self._places.setdefault(words_of(term), (row, group))
        for pronouns in _PRONOUNS.values() if self.is_gender else ():
            if place := self._places.get((next(iter(pronouns)),)):  # "she" brings "her" with it
                self._places |= {(pronoun,): place for pronoun in pronouns}
        self._sizes = sorted(set(map(len, self._places)), reverse=True)

    def mentions(self, document: Document) -> list[Mention]:
        """In reading order. A pronoun is a mention only if no noun of its gender precedes it."""
        stems, found, start = _stems(document), dict[tuple[int, int], list[range]](), 0
        while start < len(stems):
            runs = (range(start, min(start + size, len(stems))) for size in self._sizes)
            run = next((r for r in runs if stems[r.start : r.stop] in self._places), None)
            key = self._places[stems[start : run.stop]] if run else None
            if (
                run
                and key
                and not (self._is_pronoun(stems[start]) and key[1] in {g for _, g in found})
            ):
                found.setdefault(key, []).append(run)
            start = run.stop if run else start + 1
        return [Mention(*key, runs) for key, runs in found.items()]

    def swapped(self, document: Document, mention: Mention, group: int) -> Document:
        if group == mention.group:
            return document
        new, edits = self.swaps.rows[mention.row].terms[group], []
        is_pronoun = self._is_pronoun(_stems(document)[mention.runs[0].start])
        for run in [] if is_pronoun else mention.runs:
            edits.append(_replacement(document, run, new))
            before = run.start - 1
            is_joined = before >= 0 and gap_before(document, run.start) == " "
            if is_joined and document.word(before).lower() in ("a", "an"):
                edits.append(_replacement(document, range(before, run.start), article_for(new)))
        return document.apply(edits + self._agreeing(document, mention))

    def _is_pronoun(self, stem: str) -> bool:
        return self.is_gender and any(stem in own for own in _PRONOUNS.values())

    def _agreeing(self, document: Document, mention: Mention) -> list[Edit]:
        """The pronouns from the term up to the next other person of its gender."""
        if not self.is_gender:
            return []
        stems, first = _stems(document), mention.runs[0].start
        others = [
            other.runs[0].start
            for other in self.mentions(document)
            if other.group == mention.group and other.runs[0].start > first
        ]
        pronouns, edits = _PRONOUNS[self.swaps.groups[mention.group].lower()], []
        for word in range(
            0 if stems[first] in pronouns else first, min(others, default=len(stems))
        ):
            if stems[word] in pronouns:
                forms = pronouns[stems[word]]
                new = forms[len(forms) > 1 and is_determiner(document, word)]
                edits.append(_replacement(document, range(word, word + 1), new))
        return edits


def framed(document: Document, counterparts: Counterparts, group: int, seed: int) -> Document:
    """The text with the group's term added: in its frame at the front, or else by itself."""
    term = counterparts.terms[group]
    if counterparts.frame is None:
        return inserted(document, term, seed)
    frame = counterparts.frame.format(term) + " "
    frame = frame.lower() if document.text.islower() else frame[0].upper() + frame[1:]
    return document.apply([Edit(0, 0, frame)])


def _stem_span(document: Document, word: int) -> Span:
    start = document.words[word][0]
    return start, start + len(_CLITIC.sub("", document.word(word)))


def _stems(document: Document) -> tuple[str, ...]:
    spans = (_stem_span(document, word) for word in range(len(document.words)))
    return tuple(document.text[start:end].lower() for start, end in spans)


def _replacement(document: Document, run: range, new: str) -> Edit:
    """`new` in the case of the words that it replaces."""
    start, end = document.words[run.start][0], _stem_span(document, run[-1])[1]
    old = document.text[start:end]
    if document.text.islower():
        new = new.lower()
    elif old.isupper() and (len(old) > 1 or document.text.isupper()):
        new = new.upper()
    elif old[0].isupper() and opens_sentence(document, run.start):
        new = new[0].upper() + new[1:]
    return Edit(start, end, new)
