"""One text to be flipped: what the search knows of it, and which edits it may make."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textattack_relitc.core.attribution import Scores
from textattack_relitc.core.counterfactual.evidence import WordScores, relevance
from textattack_relitc.core.counterfactual.interfaces import EditRequest
from textattack_relitc.core.counterfactual.masking import count_for
from textattack_relitc.core.counterfactual.oracle import Edits
from textattack_relitc.core.counterfactual.passages import Passage
from textattack_relitc.core.models.zero_shot import ZeroShot
from textattack_relitc.core.text.alignment import touched_words
from textattack_relitc.core.text.document import Document, Edit, overlapping
from textattack_relitc.core.text.language import is_english, scripts
from textattack_relitc.core.text.rewriting import clause_texts, kept_words

_TO_ZERO_SHOT = 2.0  # its log-odds are about twice a classifier's
_CLAUSE_DOUBT = 5.0  # one of several clauses is likelier to pass by chance

Sites = frozenset[tuple[int, bool]]  # words, and with True the gaps before them


@dataclass(frozen=True)
class Task:
    document: Document
    source: str
    target: str
    attributions: Scores
    editable: frozenset[int]
    alone: WordScores
    zero_shot: ZeroShot | None
    max_fraction: float
    any_length: bool

    @cached_property
    def english(self) -> bool:
        return is_english(self.document)

    @property
    def is_pair(self) -> bool:
        return len(self.document.fields) > 1

    @property
    def _second_opinion(self) -> ZeroShot | None:
        return self.zero_shot if self.english and not self.is_pair else None

    def request(self, passage: Passage, text: str) -> EditRequest:
        """For a passage that now reads `text`. Words that an edit has written are not open."""
        now = Document.of(text)
        kept = kept_words(Document.of(passage.text), now)
        places = [None if word is None else passage.words[word] for word in kept]
        weights = relevance(
            [now.word(word) for word in range(len(now.words))],
            np.array([0.0 if word is None else self.attributions[word] for word in places]),
            self.source,
            self.target,
            None if self.is_pair else self.alone,
            self._second_opinion,
        )
        whole = self.document.text
        return EditRequest(
            text=text,
            source=self.source,
            target=self.target,
            relevance=weights,
            editable=frozenset(at for at, word in enumerate(places) if word in self.editable),
            english=self.english,
            context=(whole[: passage.start], whole[passage.end :]) if self.is_pair else None,
            is_fragment=not passage.is_whole,
        )

    def source_odds(self, passages: Sequence[Passage]) -> list[float]:
        """How clearly each passage has the old label when it, or a clause of it, stands alone."""
        texts = [passage.text for passage in passages]
        own = self.alone.log_odds(texts, self.source)
        if self._second_opinion is None:
            return [_TO_ZERO_SHOT * odds for odds in own]
        found = []
        for text, odds in zip(texts, own, strict=True):
            # Both models must agree: either alone takes a grim plot for a bad review.
            parts = [text, *clause_texts(Document.of(text))] if odds > 0 else []
            said = self._second_opinion.log_odds(parts, self.source, self.target)
            clearest = max([*said[:1], *(each - _CLAUSE_DOUBT for each in said[1:])], default=0)
            found.append(min(clearest, _TO_ZERO_SHOT * odds + 2))
        return found

    def sites(self, edits: Edits) -> Sites:
        inserted = [edit for edit in edits if not overlapping(self.document.words, edit[:2])]
        replaced = {(word, False) for word in touched_words(self.document, edits)}
        return frozenset(replaced | {(edit.start, True) for edit in inserted})

    def may_make(self, edits: Edits) -> bool:
        """Whether the edits keep to the open words, the share of them, and the text's scripts."""
        touched = touched_words(self.document, edits)
        most = max(1, count_for(self.max_fraction, len(self.document.words)))
        return (
            touched <= self.editable and len(touched) <= most and all(map(self._is_in_order, edits))
        )

    @cached_property
    def _scripts(self) -> frozenset[str]:
        return scripts(self.document.text)

    def _is_in_order(self, edit: Edit) -> bool:
        old = overlapping(self.document.words, edit[:2])
        if not self.any_length and not len(old) == len(Document.of(edit.new).words) > 0:
            return False
        beside = overlapping(self.document.words, (edit.start - 2, edit.end + 2))
        is_open = bool(old) or not self.editable.isdisjoint(beside)
        return is_open and (not self._scripts or scripts(edit.new) <= self._scripts)
