"""Masking words: from a text and the words to rewrite, to what the editor is shown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.models.editor import Editor, Tokens
from textattack_relitc.core.text.alignment import follow
from textattack_relitc.core.text.changes import Change, Changes, edits_for
from textattack_relitc.core.text.document import Document, Edit, Span, overlapping

MAX_MASKS_A_WORD = 8


class Site(NamedTuple):
    """A word to rewrite or, with `insert`, the gap before it."""

    word: int
    insert: bool = False


@dataclass(frozen=True)
class Blank:
    site: Site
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
            Change(blank.site.word, editor.spell(tokens), blank.site.insert)
            for blank, tokens in written
            if blank.site.insert or tokens != blank.hidden
        ]


def by_relevance(scores: Scores, words: Iterable[int]) -> list[int]:
    return sorted(words, key=lambda word: (-scores[word], word))


def count_for(fraction: float, words: int) -> int:
    return math.ceil(round(fraction * words, 9))


def prompts(
    editor: Editor,
    document: Document,
    sites: Iterable[Site],
    *,
    kept: Changes = (),
    one_mask: bool = False,
    window: int | None = None,
) -> list[Prompt]:
    """The stretches of at most `window` tokens that hold `sites`, after the changes `kept`.

    A word gets one mask for each of its subwords, or with `one_mask` just one.
    """
    text, spans = _with_placeholders(
        document, sorted(sites, key=lambda s: (s.word, not s.insert)), kept
    )
    ids, offsets = editor.tokenize(text)
    owned: dict[int, list[int]] = {}
    owners, places = [], list(spans.values())
    for token, offset in zip(ids, offsets, strict=True):
        owners.append(next(iter(overlapping(places, offset)), None))
        if (owner := owners[-1]) is not None:
            owned.setdefault(owner, []).append(token)

    body: list[int] = []
    blanks, sentence_ends = [], []
    order = list(spans)
    size = min(window or editor.max_body, editor.max_body)
    for token, (start, end), owner in zip(ids, offsets, owners, strict=True):
        if owner is None:
            body.append(token)
            if text[start:end].strip() in (".", "!", "?", "。"):
                sentence_ends.append(len(body))
        elif hidden := tuple(owned.pop(owner, ())):
            masks = 1 if one_mask else min(len(hidden), MAX_MASKS_A_WORD, size)
            blanks.append(Blank(order[owner], range(len(body), len(body) + masks), hidden))
            body += [editor.mask] * masks
    return _windows(body, blanks, sentence_ends, size)


def _with_placeholders(
    document: Document, sites: list[Site], kept: Changes
) -> tuple[str, dict[Site, Span]]:
    """The text with `kept` applied and a stand-in word in each gap, and each site's span."""
    gaps = [document.words[site.word][0] for site in sites if site.insert]
    edits = sorted([*edits_for(document, kept), *(Edit(at, at, "a ") for at in gaps)])
    spans = {}
    for site in sites:
        if span := follow(document.words[site.word], edits):
            spans[site] = (span[0] - 2, span[0] - 1) if site.insert else span
    return document.apply(edits).text, spans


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
            Blank(b.site, range(b.positions.start - start, b.positions.stop - start), b.hidden)
            for b in blanks
            if start <= b.positions.start < end
        )
        if inside:
            found.append(Prompt(tuple(body[start:end]), inside))
        start = end
    return found
