"""Cutting a text into sentences and clauses, and showing it to a model as people write it."""

import itertools
from collections.abc import Sequence

import regex

from textattack_relitc.core.text.document import Document, Edit

# Not after an initial or a title, as in "J. Smith" and "Dr. Who".
_SENTENCE_END = regex.compile(
    r"(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|St|Jr|vs|e\.g|i\.e))[.!?…]+[\"'”’)]*(?:\s|(?=\p{Lu}\p{Ll}|<))"
    r"|[\n。！？।؟]"
)
_CLAUSE_MARK = regex.compile(r"[,;:()—–.!?…，；、]|\s-+\s|--")
_TOKENISED = regex.compile(r" (?=n['’]t\b|['’](?:s|m|re|ve|ll|d)\b|[,.!?;:)%](?!\w))|(?<=[($]) ")
_LOWER = regex.compile(r"^\p{Ll}|\bi\b(?!\.)")
_BREAK = regex.compile(r"<br ?/?>")
CONJUNCTIONS = frozenset(
    ["and", "but", "or", "so", "yet", "because", "although", "though", "while"]
)


def gap_before(document: Document, word: int) -> str:
    """What stands between a word and the one before it. Past the last word, the text's end."""
    start = document.words[word - 1][1] if word else 0
    return document.text[start : document.words[word][0] if word < len(document.words) else None]


def opens_sentence(document: Document, word: int) -> bool:
    if word in (0, len(document.words)):
        return True
    start, end = document.words[word - 1][1], document.words[word][0]
    # The lookbehind and lookahead need the words on both sides.
    around = max(0, start - 5)
    found = _SENTENCE_END.finditer(document.text[around : end + 2])
    return any(start <= around + match.start() < end for match in found)


def _cut(words: range, starts: list[int]) -> list[range]:
    return [range(a, b) for a, b in itertools.pairwise([words.start, *starts, words.stop])]


def sentences(document: Document) -> list[range]:
    """The words of each sentence."""
    words = range(len(document.words))
    return _cut(words, [word for word in words[1:] if opens_sentence(document, word)])


def changed_sentences(document: Document, edits: Sequence[Edit]) -> list[tuple[str, str]]:
    """Each sentence that the edits touch, before and after. An edit across two joins them."""
    starts = [document.words[words.start][0] for words in sentences(document)[1:]]
    cuts = [at for at in starts if not any(edit.start < at < edit.end for edit in edits)]
    found = []
    for start, end in itertools.pairwise([0, *cuts, len(document.text) + 1]):
        if own := [Edit(a - start, b - start, new) for a, b, new in edits if start <= a < end]:
            sentence = Document.of(document.text[start:end])
            found.append((sentence.text.strip(), sentence.apply(own).text.strip()))
    return found


def clauses(document: Document) -> list[range]:
    """The words of each stretch between marks. An English conjunction also starts one."""
    words = range(len(document.words))
    starts = [
        word
        for word in words[1:]
        if _CLAUSE_MARK.search(gap_before(document, word))
        or document.word(word).lower() in CONJUNCTIONS
    ]
    return _cut(words, starts)


def as_written(text: str) -> str:
    """Without the spaces and the lower case of a tokenised corpus: "i did n't ." is "I didn't."

    For the models that write and read edits. The classifier gets each text as it is.
    """
    joined = _TOKENISED.sub("", " ".join(_BREAK.sub(" ", text).split()))
    return _LOWER.sub(lambda match: match.group().upper(), joined)
