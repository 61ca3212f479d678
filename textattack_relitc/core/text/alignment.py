"""Following words through edits, and recovering edits that nobody recorded."""

import bisect
import itertools
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from textattack_relitc.core.text.document import WORD, Document, Edit, Span, overlapping
from textattack_relitc.core.text.words import word_spans


def _growth(edit: Edit) -> int:
    return len(edit.new) - (edit.end - edit.start)


def follow(span: Span, edits: Sequence[Edit]) -> Span | None:
    """Where a word of the original stands in the edited text, or None if it was deleted."""
    shift = sum(_growth(edit) for edit in edits if edit.end <= span[0])
    hits = [edit for edit in edits if edit.start < span[1] and span[0] < edit.end]
    if not hits:
        return span[0] + shift, span[1] + shift
    start, end = min(hits[0].start, span[0]), max(hits[-1].end, span[1])
    if any(e.start <= span[0] and span[1] <= e.end and not WORD.search(e.new) for e in hits):
        return None
    return start + shift, end + shift + sum(map(_growth, hits))


def follow_all(spans: Sequence[Span], edits: Sequence[Edit]) -> list[Span | None]:
    """`follow` for each of many spans, without going through all the sorted `edits` for each."""
    starts, ends = [edit.start for edit in edits], [edit.end for edit in edits]
    shifts = list(itertools.accumulate(map(_growth, edits), initial=0))
    followed: list[Span | None] = []
    for span in spans:
        first, last = bisect.bisect_right(ends, span[0]), bisect.bisect_left(starts, span[1])
        near = follow(span, edits[first:last])
        followed.append(near and (near[0] + shifts[first], near[1] + shifts[first]))
    return followed


def touched_words(document: Document, edits: Sequence[Edit]) -> set[int]:
    return {word for edit in edits for word in overlapping(document.words, edit[:2])}


def words_changed(document: Document, edits: Sequence[Edit]) -> int:
    """Words replaced or deleted, plus words inserted."""
    insertions = [edit for edit in edits if not overlapping(document.words, edit[:2])]
    inserted = sum(len(word_spans(edit.new)) for edit in insertions)
    return len(touched_words(document, edits)) + inserted


def _pieces(text: str) -> list[str]:
    """The words, and each character between them."""
    pieces: list[str] = []
    done = 0
    for start, end in word_spans(text):
        pieces += *text[done:start], text[start:end]
        done = end
    return [*pieces, *text[done:]]


def diff(original: Document, edited: Document) -> list[Edit]:
    """Edits that turn `original` into `edited` and never cut a word in two."""
    edits = []
    for offset, old, new in zip(original.starts, original.fields, edited.fields, strict=True):
        before, after = _pieces(old), _pieces(new)
        at = list(itertools.accumulate(map(len, before), initial=offset))
        steps = Levenshtein.opcodes(before, after)
        for equal, group in itertools.groupby(steps, key=lambda step: step.tag == "equal"):
            if not equal:
                run = list(group)
                text = "".join(after[run[0].dest_start : run[-1].dest_end])
                edits.append(Edit(at[run[0].src_start], at[run[-1].src_end], text))
    return edits


def compose(earlier: Sequence[Edit], later: Sequence[Edit]) -> list[Edit]:
    """One list of edits to the original, given `later` ones in characters of the edited text."""
    edits = sorted(earlier)
    for edit in sorted(later, reverse=True):
        edits = _add(edits, edit)
    # Two insertions at one place become one, since sorting would lose their order.
    places = itertools.groupby(edits, key=lambda edit: edit[:2])
    return [Edit(a, b, "".join(edit.new for edit in group)) for (a, b), group in places]


def _add(edits: list[Edit], later: Edit) -> list[Edit]:
    before, hits, after = [], [], []
    shift = 0
    for edit in edits:
        start = edit.start + shift
        shift += _growth(edit)
        if start + len(edit.new) <= later.start:
            before.append(edit)
        elif later.end <= start:
            after.append(edit)
        else:
            hits.append((edit, start))
    start = later.start - sum(map(_growth, before))
    end = later.end - sum(map(_growth, before)) - sum(_growth(edit) for edit, _ in hits)
    if not hits:
        return [*before, Edit(start, end, later.new), *after]
    if not later.new and not any(edit.new for edit, _ in hits):
        # Deletions stay apart, so that each edit still covers one word.
        cuts = [start, *(cut for edit, _ in hits for cut in edit[:2]), end]
        return [*before, *(Edit(a, b, "") for a, b in itertools.pairwise(cuts) if a < b), *after]
    (first, first_at), (last, last_at) = hits[0], hits[-1]
    head, tail = first.new[: max(0, later.start - first_at)], last.new[later.end - last_at :]
    merged = Edit(
        first.start if head else start, last.end if tail else end, head + later.new + tail
    )
    return [*before, merged, *after]
