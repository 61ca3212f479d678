"""One text to be flipped: what the search knows of it, and which edits it may make."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.counterfactual.evidence import WordScores, scaled
from textattack_relitc.core.counterfactual.interfaces import EditRequest
from textattack_relitc.core.counterfactual.oracle import Edits
from textattack_relitc.core.counterfactual.paper.masking import count_for
from textattack_relitc.core.counterfactual.search.passages import Passage
from textattack_relitc.core.lexicon.guards import negations_and_numbers
from textattack_relitc.core.lexicon.obscenity import obscenities
from textattack_relitc.core.text.alignment import touched_words
from textattack_relitc.core.text.document import Document, Edit, overlapping
from textattack_relitc.core.text.language import is_english, scripts
from textattack_relitc.core.text.rewriting import kept_words
from textattack_relitc.core.text.words import is_markup

Sites = frozenset[tuple[int, bool]]  # words, and with True the gaps before them


@dataclass(frozen=True)
class Task:
    document: Document
    source: str
    target: str
    attributions: Scores
    editable: frozenset[int]
    word_scores: WordScores
    max_fraction: float
    any_length: bool
    keep_meaning: bool
    allow_obscene: bool

    @cached_property
    def english(self) -> bool:
        return is_english(self.document)

    @property
    def is_pair(self) -> bool:
        return len(self.document.fields) > 1

    def request(self, passage: Passage, text: str) -> EditRequest:
        """For a passage that now reads `text`. Words that an edit has written are not open."""
        now = Document.of(text)
        kept = kept_words(Document.of(passage.text), now)
        places = [None if word is None else passage.words[word] for word in kept]
        weights = np.array([0.0 if word is None else self.attributions[word] for word in places])
        whole = self.document.text
        return EditRequest(
            text=text,
            source=self.source,
            target=self.target,
            relevance=tuple(scaled(weights).tolist()),
            editable=frozenset(at for at, word in enumerate(places) if word in self.editable),
            english=self.english,
            context=(whole[: passage.start], whole[passage.end :]) if self.is_pair else None,
            is_fragment=not passage.is_whole,
            keep_meaning=self.keep_meaning,
        )

    def sites(self, edits: Edits) -> Sites:
        inserted = [edit for edit in edits if not overlapping(self.document.words, edit[:2])]
        replaced = {(word, False) for word in touched_words(self.document, edits)}
        return frozenset(replaced | {(edit.start, True) for edit in inserted})

    def may_make(self, edits: Edits) -> bool:
        """Whether the edits keep to the open words and their share, the scripts and the markup."""
        touched = touched_words(self.document, edits)
        most = max(1, count_for(self.max_fraction, len(self.document.words)))
        return (
            touched <= self.editable
            and len(touched) <= most
            and all(map(self._is_in_order, edits))
            and (self.allow_obscene or self._is_decent(edits))
            and (not self.keep_meaning or self._keeps_the_facts(edits))
        )

    def _keeps_the_facts(self, edits: Edits) -> bool:
        """The critic can miss "everybody" for "nobody" in a long sentence."""
        return negations_and_numbers(self.document.apply(edits).text) == self._facts

    @cached_property
    def _facts(self) -> list[str]:
        return negations_and_numbers(self.document.text)

    def _is_decent(self, edits: Edits) -> bool:
        return obscenities(self.document.apply(edits).text) <= self._obscenities

    @cached_property
    def _obscenities(self) -> Set[str]:
        return obscenities(self.document.text)

    @cached_property
    def _scripts(self) -> frozenset[str]:
        return scripts(self.document.text)

    def _is_in_order(self, edit: Edit) -> bool:
        old = overlapping(self.document.words, edit[:2])
        new = Document.of(edit.new)
        if not self.any_length and not len(old) == len(new.words) > 0:
            return False
        was, now = map(self.document.word, old), map(new.word, range(len(new.words)))
        if list(filter(is_markup, was)) != list(filter(is_markup, now)):
            return False
        beside = overlapping(self.document.words, (edit.start - 2, edit.end + 2))
        is_open = bool(old) or not self.editable.isdisjoint(beside)
        return is_open and (not self._scripts or scripts(edit.new) <= self._scripts)
