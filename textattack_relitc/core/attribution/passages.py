"""A long text in passages, so that explaining it by queries costs in proportion to its length."""

import itertools
from collections.abc import Iterator

import regex

from textattack_relitc.core.text.document import Document, Span, overlapping

MOST_WORDS_WHOLE = 256
PASSAGE_WORDS = 64

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}\n]")


def passages(document: Document) -> Iterator[tuple[Document, dict[int, range]]]:
    """Each passage as an input, and for each of its words the words of `document` that it is.

    A passage of one field of a pair comes with the other field's first passage.
    """
    cuts = [_cuts(Document.of(field)) for field in document.fields]
    openings = [field[: own[0][1]] for field, own in zip(document.fields, cuts, strict=True)]
    for index, field in enumerate(document.fields):
        for start, end in cuts[index]:
            passage = Document((*openings[:index], field[start:end], *openings[index + 1 :]))
            shift = document.starts[index] + start - passage.starts[index]
            places = {
                word: overlapping(document.words, (first + shift, last + shift))
                for word, (first, last) in enumerate(passage.words)
                if passage.field_at(first) == index
            }
            yield passage, places


def _cuts(field: Document) -> list[Span]:
    """Whole sentences where they fit, so that an edit seldom moves a boundary."""
    words, firsts = field.words, [0]

    def opens_sentence(word: int) -> bool:
        return bool(_SENTENCE_END.search(field.text, words[word - 1][1], words[word][0]))

    while (limit := firsts[-1] + PASSAGE_WORDS) < len(words):
        firsts.append(next(filter(opens_sentence, range(limit, firsts[-1], -1)), limit))
    return list(itertools.pairwise([0, *(words[word][0] for word in firsts[1:]), len(field.text)]))
