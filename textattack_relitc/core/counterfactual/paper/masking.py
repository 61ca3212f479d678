"""Masking words: from a text and the words to rewrite, to what the editor is shown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.models.editor import Editor, Tokens
from textattack_relitc.core.text.changes import Change
from textattack_relitc.core.text.document import Document, overlapping

MAX_MASKS_A_WORD = 8


@dataclass(frozen=True)
class Blank:
    word: int
    positions: range  # of its masks in the prompt's body
    hidden: Tokens  # what the masks stand for


@dataclass(frozen=True)
class Prompt:
    """A stretch of the text, with masks."""

    body: Tokens
    blanks: tuple[Blank, ...]

    def changes(self, editor: Editor, filled: Sequence[int]) -> list[Change]:
        written = [(b, tuple(filled[b.positions.start : b.positions.stop])) for b in self.blanks]
        return [
            Change(blank.word, editor.spell(tokens))
            for blank, tokens in written
            if tokens != blank.hidden
        ]


def by_relevance(scores: Scores, words: Iterable[int]) -> list[int]:
    return sorted(words, key=lambda word: (-scores[word], word))


def count_for(fraction: float, words: int) -> int:
    return math.ceil(round(fraction * words, 9))


def prompts(editor: Editor, document: Document, words: Iterable[int]) -> list[Prompt]:
    """The stretches of the text that hold `words`, each with one mask for each of its subwords."""
    text, order = document.text, sorted(words)
    ids, offsets = editor.tokenize(text)
    owned: dict[int, list[int]] = {}
    owners, places = [], [document.words[word] for word in order]
    for token, offset in zip(ids, offsets, strict=True):
        owners.append(next(iter(overlapping(places, offset)), None))
        if (owner := owners[-1]) is not None:
            owned.setdefault(owner, []).append(token)

    body: list[int] = []
    blanks, sentence_ends = [], []
    size = editor.max_body
    for token, (start, end), owner in zip(ids, offsets, owners, strict=True):
        if owner is None:
            body.append(token)
            if text[start:end].strip() in (".", "!", "?", "。"):
                sentence_ends.append(len(body))
        elif hidden := tuple(owned.pop(owner, ())):
            masks = min(len(hidden), MAX_MASKS_A_WORD, size)
            blanks.append(Blank(order[owner], range(len(body), len(body) + masks), hidden))
            body += [editor.mask] * masks
    return _windows(body, blanks, sentence_ends, size)


def _windows(
    body: list[int], blanks: list[Blank], sentence_ends: list[int], size: int
) -> list[Prompt]:
    found, start = [], 0
    while start < len(body):
        end = start + size
        if end < len(body):
            end = max((at for at in sentence_ends if start + size // 4 < at <= end), default=end)
            end = next((b.positions.start for b in blanks if end in b.positions[1:]), end)
        inside = tuple(
            Blank(b.word, range(b.positions.start - start, b.positions.stop - start), b.hidden)
            for b in blanks
            if start <= b.positions.start < end
        )
        if inside:
            found.append(Prompt(tuple(body[start:end]), inside))
        start = end
    return found
