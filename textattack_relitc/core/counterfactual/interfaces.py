"""The two ways into the search: proposers offer rewrites, and readers say how good they are."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from textattack_relitc.core.results.provenance import describe
from textattack_relitc.core.text.document import Document


@dataclass(frozen=True, kw_only=True)
class EditRequest:
    """A passage to be rewritten: a short text, or one sentence of a longer one.

    Attributes:
        text: The passage.
        source: The label that the classifier gives the whole text.
        target: The label to reach.
        relevance: For each of `words`, from 0 to 1, how much it speaks for `source`.
        editable: The positions in `words` that the attack's constraints leave open.
        english: Whether the whole text is in English.
        context: For a pair of texts, what stands before and after the passage. Otherwise None.
        is_fragment: Whether the passage is only a part of a long sentence.
        smallest: Whether only the size of an edit counts, as with `min_confidence=0`.
        keep_meaning: Whether the rewrite has to say what the passage says.
        effort: 1 in the first round on this text, and more when that found nothing good.
        rejected: What this proposer offered in earlier rounds that did not move the classifier.
    """

    text: str
    source: str
    target: str
    relevance: tuple[float, ...]
    editable: frozenset[int]
    english: bool = True
    context: tuple[str, str] | None = None
    is_fragment: bool = False
    smallest: bool = False
    keep_meaning: bool = False
    effort: int = 1
    rejected: tuple[str, ...] = ()

    @cached_property
    def _document(self) -> Document:
        return Document.of(self.text)

    @cached_property
    def words(self) -> list[str]:
        """The passage's words, in their order."""
        return [self.text[start:end] for start, end in self._document.words]

    @property
    def ranked(self) -> list[int]:
        """The positions of the editable words, the most relevant first."""
        return sorted(self.editable, key=lambda word: (-self.relevance[word], word))


@dataclass(frozen=True)
class Candidate:
    """A rewrite that the classifier has seen.

    Attributes:
        text: The rewritten passage.
        log_odds: The classifier's log-odds of the target label.
    """

    text: str
    log_odds: float


class Proposer(ABC):
    """A source of edits. It keeps no state between texts."""

    @abstractmethod
    def propose(self, request: EditRequest) -> Iterable[str]:
        """Rewrites of `request.text`, the most promising first.

        The search turns each into span edits, repairs the text around them, and drops those that
        break a constraint or leave the passage's script.

        Args:
            request: The passage, its labels and its words' relevance.
        """

    def __repr__(self) -> str:
        return describe(self)


class Reader(ABC):
    """Judges one quality of a rewrite. The search multiplies its readers' scores.

    Attributes:
        estimates_convincing: False for a preference, which steers the choice but is no part of
            `metrics.convincing`.
        english_only: If true, a text in another language gets no `metrics.convincing`.
    """

    estimates_convincing: ClassVar[bool] = True
    english_only: ClassVar[bool] = False

    @abstractmethod
    def read(self, request: EditRequest, candidates: Sequence[Candidate]) -> Sequence[float]:
        """For each candidate, the probability that a person would find no fault on this count.

        Args:
            request: The passage as it was, its labels and its words' relevance.
            candidates: Rewrites of it that have moved the classifier.
        """

    def __repr__(self) -> str:
        return describe(self)
