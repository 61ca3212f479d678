"""The parts of a text that the search rewrites one at a time."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from textattack_relitc.core.counterfactual.oracle import Edits
from textattack_relitc.core.counterfactual.search.settings import SearchSettings
from textattack_relitc.core.text.alignment import diff
from textattack_relitc.core.text.document import Document, Edit
from textattack_relitc.core.text.sentences import clauses, gap_before, opens_sentence, sentences


@dataclass(frozen=True)
class Passage:
    """A sentence, with its marks. `words` and `start` count in the whole text."""

    words: range
    start: int
    text: str
    is_whole: bool  # and not a part of a long sentence, which cannot be left out

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def edits(self, rewrite: str) -> list[Edit]:
        local = diff(Document.of(self.text), Document.of(rewrite))
        return [Edit(start + self.start, end + self.start, new) for start, end, new in local]


def passages_of(document: Document, settings: SearchSettings) -> list[Passage]:
    """A text that fits in one passage, or else its sentences. None spans both texts of a pair."""
    breaks = [clause.start for clause in clauses(document)]
    found = []
    by_field = itertools.groupby(
        sentences(document), lambda words: document.field_at(document.words[words.start][0])
    )
    for field, own in by_field:
        start = document.starts[field]
        whole = list(own)
        fits = sum(map(len, whole)) <= settings.passage_words
        runs = [
            run
            for joined in _joined(
                whole, settings.passage_words if fits else settings.min_passage_words
            )
            for run in _cut(joined, breaks, settings.passage_words)
        ]
        ends = [*(_boundary(document, run.start) for run in runs[1:])]
        ends.append(start + len(document.fields[field]))
        for run, (a, b) in zip(runs, itertools.pairwise([start, *ends]), strict=True):
            text = document.text[a:b]
            is_whole = opens_sentence(document, run.start) and opens_sentence(document, run.stop)
            found.append(Passage(run, b - len(text.lstrip()), text.strip(), is_whole))
    return found


def _joined(runs: list[range], least: int) -> list[range]:
    joined = runs[:1]
    for run in runs[1:]:
        if len(joined[-1]) < least or run is runs[-1] and len(run) < least:
            joined[-1] = range(joined[-1].start, run.stop)
        else:
            joined.append(run)
    return joined


def _cut(run: range, breaks: list[int], most: int) -> Iterator[range]:
    while len(run) > most:
        share = len(run) // -(-len(run) // most)  # so that no scrap is left over
        near = [at - run.start for at in breaks if at in run[share // 2 + 1 : most + 1]]
        size = min(near, key=lambda size: abs(size - share), default=share)
        yield run[:size]
        run = run[size:]
    yield run


def _boundary(document: Document, word: int) -> int:
    """Where a passage starts that opens with `word`: an opening quotation mark is part of it."""
    gap = gap_before(document, word)
    return document.words[word][0] - (len(gap) - len(gap.rstrip("\"'“‘(¿¡[")))


def edits_of(passages: list[Passage], rewrites: Mapping[Passage, str]) -> Edits:
    """The edits to the whole text. A passage that is left out takes the space before it along."""
    edits, opens = [], True
    for at, passage in enumerate(passages):
        if rewrites.get(passage) != "":
            opens = False
            edits += passage.edits(rewrites[passage]) if passage in rewrites else []
        elif opens:
            edits.append(Edit(passage.start, passages[at + 1].start, ""))
        else:
            edits.append(Edit(passages[at - 1].end, passage.end, ""))
    return tuple(edits)
