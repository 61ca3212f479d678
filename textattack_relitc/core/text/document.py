"""Texts, their words, and edits to them. Everything is a span of characters."""

import bisect
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from textattack_relitc.core.text.words import Span, word_spans

ModelInput = str | tuple[str, ...]

MAX_CHARACTERS = 100_000
MAX_WORD_CHARACTERS = 2_000  # room for a long link

_RUN = r"[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*"
WORD = regex.compile(rf"{_RUN}(?:['’]{_RUN})*")  # a plain word; see `words` for the other kinds
_DISTANCE_TOKEN = re.compile(r"\w+(?:['’]\w+)*|[^\w\s]")


class Edit(NamedTuple):
    """Replace the characters from `start` to `end` with `new`."""

    start: int
    end: int
    new: str


@dataclass(frozen=True)
class Document:
    """One input of a classifier, as it is handed to an `Explainer`: a text, or a pair.

    Its public members are `fields`, `text`, `words` and `word`.

    Attributes:
        fields: The text, or the two of a pair.
    """

    fields: tuple[str, ...]

    @classmethod
    def of(cls, value: ModelInput) -> "Document":
        return cls((value,) if isinstance(value, str) else tuple(value))

    @cached_property
    def text(self) -> str:
        """The fields, joined by a line break."""
        return "\n".join(self.fields)

    @cached_property
    def starts(self) -> list[int]:
        return [0, *itertools.accumulate(len(field) + 1 for field in self.fields[:-1])]

    @cached_property
    def words(self) -> list[Span]:
        """The start and end of each word in `text`."""
        return [
            (offset + start, offset + end)
            for offset, field in zip(self.starts, self.fields, strict=True)
            for start, end in word_spans(field)
        ]

    @property
    def model_input(self) -> ModelInput:
        return self.fields[0] if len(self.fields) == 1 else self.fields

    def word(self, index: int) -> str:
        """A word as it is written.

        Args:
            index: Its place in `words`.
        """
        return self.text[slice(*self.words[index])]

    def field_at(self, position: int) -> int:
        return bisect.bisect_right(self.starts, position) - 1

    def apply(self, edits: Iterable[Edit]) -> "Document":
        pieces: list[list[str]] = [[] for _ in self.fields]
        done = [0] * len(self.fields)
        for start, end, new in sorted(edits):
            index = self.field_at(start)
            offset = self.starts[index]
            pieces[index] += self.fields[index][done[index] : start - offset], new
            done[index] = end - offset
        parts = zip(pieces, self.fields, done, strict=True)
        return Document(tuple("".join(own) + field[at:] for own, field, at in parts))

    def why_unusable(self) -> str | None:
        """The reason to skip this input, if there is one."""
        if len(self.text) > MAX_CHARACTERS:
            return f"the text has {len(self.text):,} characters; the limit is {MAX_CHARACTERS:,}"
        if not self.text.strip():
            return "the text is empty"
        longest = max((end - start for start, end in self.words), default=0)
        if longest > MAX_WORD_CHARACTERS:
            return f"a word has {longest:,} characters; the limit is {MAX_WORD_CHARACTERS:,}"
        return None if self.words else "the text has no words"


def overlapping(spans: list[Span], span: Span) -> range:
    """The indices of the sorted, disjoint `spans` that share a character with `span`."""
    if span[0] >= span[1]:
        return range(0)
    first = bisect.bisect_right(spans, span[0], key=lambda other: other[1])
    return range(first, bisect.bisect_left(spans, span[1], key=lambda other: other[0]))


def edit_distance(original: str, edited: str) -> float:
    """Levenshtein distance over lower-cased tokens, divided by the original's token count."""
    before, after = (_DISTANCE_TOKEN.findall(text.lower()) for text in (original, edited))
    return Levenshtein.distance(before, after) / max(1, len(before))
