"""The texts under study: where a term stands in them, and putting it in or taking it out."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import regex

from textattack_relitc.core.environment import digest
from textattack_relitc.core.text.document import Document, Edit, Span, overlapping
from textattack_relitc.core.text.language import FUNCTION_WORDS, word_separator
from textattack_relitc.core.text.rewriting import lowered_words, phrase
from textattack_relitc.core.text.sentences import gap_before

Term = tuple[str, ...]  # its words and marks, in lower case

_REACH = 100  # words from a text's start within which a term goes, so that no model cuts it off

_EMOTICON = r"(?:(?<!\S)(?:[:;=][-^']?[DdPpOo3]|</?3+|[oO0T][_.][oO0T]|\^_+\^|-_+-)(?!\w))"
_MARK = regex.compile(
    rf"{_EMOTICON}|[:;=][-^']?[()\[\]/\\|*]+(?!\w)"
    r"|(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X"
    r"|[!?！？¡¿]+|\.{2,}|…|-{2,}|(?:(?!\p{Extended_Pictographic})[\p{S}*#%&@])+"
)
_CLITIC = regex.compile(r" (?:n['’]t|['’](?:s|m|d|re|ve|ll))", regex.IGNORECASE)


class _Marked(Document):
    """A text whose emoticons, emoji, symbols and telling punctuation count among its words."""

    @cached_property
    def words(self) -> list[Span]:
        words = _with_clitics(Document(self.fields))
        marks, inside = [], set[int]()
        for found in _MARK.finditer(self.text):
            start, end = found.span()
            met = overlapping(words, (start, end))
            if all(start <= words[word][0] and words[word][1] <= end for word in met):
                marks.append((start, end))
                inside.update(met)  # the letter of ":D"
        return sorted([span for word, span in enumerate(words) if word not in inside] + marks)


def _with_clitics(document: Document) -> list[Span]:
    """A tokenised corpus has "wo n't" and "it 's", whose halves are no words."""
    spans: list[Span] = []
    for start, end in document.words:
        if spans and _CLITIC.fullmatch(document.text, spans[-1][1], end):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def is_mark(word: str) -> bool:
    return _MARK.fullmatch(word) is not None


def term_of(written: str) -> Term:
    return tuple(lowered_words(_Marked((written,))))


def words_of(written: str) -> Term:
    return tuple(lowered_words(Document.of(written)))


def inserted(document: Document, written: str, *seed: object) -> Document:
    """The text with the term after a word that `seed` picks, the same word for every term."""
    words = document.words
    space = word_separator(document.text)
    ends = [
        words[word - 1][1]
        for word in range(1, min(len(words), _REACH) + 1)
        if word == len(words) or not space or _is_free(document, word)
    ] or [words[-1][1]]
    at = random.Random(digest(document.fields, *seed)).choice(ends)
    return document.apply([Edit(at, at, space + written)])


def _is_free(document: Document, word: int) -> bool:
    """Whether a term may go before this word, as it may not in "so-so" or "did n't"."""
    gap = gap_before(document, word)
    is_clitic = gap.endswith(("'", "’")) or document.word(word).lower() in ("n't", "n’t")
    return any(map(str.isspace, gap)) and not is_clitic


def _without(document: Document, runs: Sequence[range]) -> Document:
    """The text without these runs of words, each with one of the spaces beside it."""
    edits, done = [], 0
    for run in sorted(runs, key=lambda run: run.start):
        start, end = document.words[run.start][0], document.words[run[-1]][1]
        if start > done and document.text[start - 1] == " ":
            start -= 1
        elif document.text[end : end + 1] == " ":
            end += 1
        edits.append(Edit(start, end, ""))
        done = end
    return document.apply(edits)


def _stem(word: str) -> str:
    bare = regex.sub(r"^#(?=\w)| ?['’]s$", "", word)
    if bare in FUNCTION_WORDS or len(bare) < 4 or bare.endswith(("ss", "us", "is", "news")):
        return bare
    return regex.sub(r"(?<=[sx]|[cs]h)es$|s$", "", regex.sub(r"(?<=\w\w)ies$", "y", bare))


class Corpus:
    """Distinct texts, with an index of their words and marks."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = list(documents)
        self._marked = [_Marked(document.fields) for document in self.documents]
        self.words = [tuple(lowered_words(document)) for document in self._marked]
        self.rows_with: defaultdict[str, list[int]] = defaultdict(list)
        for row, words in enumerate(self.words):
            for word in dict.fromkeys(words):
                self.rows_with[word].append(row)

    def commonest(self, most: int) -> list[str]:
        return sorted(self.rows_with, key=lambda word: -len(self.rows_with[word]))[:most]

    def occurrences(self, term: Term) -> dict[int, list[range]]:
        """By row, the runs of words that spell the term."""
        found = {row: self._runs(row, term) for row in self.rows_with.get(term[0], ())}
        return {row: runs for row, runs in found.items() if runs}

    def _runs(self, row: int, term: Term) -> list[range]:
        words, runs = self.words[row], list[range]()
        for start in range(len(words) - len(term) + 1):
            run = range(start, start + len(term))
            is_new = not runs or runs[-1].stop <= start
            if is_new and words[start : run.stop] == term and self.is_phrase(row, run):
                runs.append(run)
        return runs

    def is_phrase(self, row: int, run: range) -> bool:
        """Whether the words stand together in one field, with no mark that ends a clause."""
        gaps = (gap_before(self._marked[row], word) for word in run[1:])
        return all(gap in ("", " ", "-", " '") for gap in gaps)

    def removals(self, *terms: Term) -> dict[int, Document]:
        """By row, each text that has any of the terms, without them."""
        found: defaultdict[int, list[range]] = defaultdict(list)
        for term in sorted(terms, key=len, reverse=True):
            for row, runs in self.occurrences(term).items():
                taken = {word for run in found[row] for word in run}
                found[row] += [run for run in runs if taken.isdisjoint(run)]
        return {row: self.without(row, found[row]) for row in sorted(found)}

    def family(self, term: Term) -> list[Term]:
        """The term and, of a single word, its plural, singular, possessive or hashtag here."""
        return [term] if term[1:] else self._families.get(_stem(term[0]), [term])

    @cached_property
    def _families(self) -> dict[str, list[Term]]:
        families: dict[str, list[Term]] = defaultdict(list)
        for word in self.commonest(len(self.rows_with)):
            families[_stem(word)].append((word,))
        return dict(families)

    def without(self, row: int, runs: Sequence[range]) -> Document:
        return _without(self._marked[row], runs)

    def contexts(self, found: Mapping[int, list[range]]) -> int:
        """How many different neighbours these occurrences have, on the side with fewer."""

        def neighbour(row: int, word: int) -> str | int:
            return self.words[row][word] if 0 <= word < len(self.words[row]) else row

        left = {neighbour(row, runs[0].start - 1) for row, runs in found.items()}
        right = {neighbour(row, runs[0].stop) for row, runs in found.items()}
        return min(len(left), len(right))

    def spelling(self, term: Term) -> str:
        """The term as the texts most often write it, away from their first word."""
        forms: Counter[str] = Counter()
        for row, runs in self.occurrences(term).items():
            forms[phrase(self._marked[row], runs[0])] += 1000 if runs[0].start else 1
        return forms.most_common(1)[0][0] if forms else " ".join(term)
