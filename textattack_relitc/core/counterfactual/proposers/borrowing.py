"""Borrowing phrases from texts of the target class."""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq, Levenshtein

from textattack_relitc.core.counterfactual.interfaces import EditRequest, Proposer
from textattack_relitc.core.counterfactual.proposers.examples import Examples
from textattack_relitc.core.counterfactual.proposers.spans import evidence_words
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import FUNCTION_WORDS
from textattack_relitc.core.text.rewriting import lowered_words, phrase, spliced
from textattack_relitc.core.text.sentences import clauses

_NEIGHBOURS = 40  # examples that are aligned with the passage
_OFFERS = 12  # in one round
_LEAST_KEPT = 0.2  # of the passage's words, or the loan is a copy and no edit
_MOST_RUNS = 4  # of an alignment, whose subsets are tried
_LONGEST_ENDING = 6
# What ranks a loan before any model has seen it.
_DISTANCE, _UNATTESTED, _CLASS, _CLEAR_CLASS = 2.5, 1.5, 1.0, 4.0


class _Loan(NamedTuple):
    """Runs of the passage's words, each with the run of an example that takes its place."""

    example: int
    runs: tuple[tuple[range, range], ...]


class BorrowingProposer(Proposer):
    """Rewrites a passage with the words of examples that resemble it."""

    def __init__(self, examples: Examples) -> None:
        self._examples, self.examples = examples, examples.name

    def extra_repr_keys(self) -> list[str]:
        return ["examples"]

    def propose(self, request: EditRequest) -> Iterator[str]:
        lenders = self._examples.words.get(request.target)
        stands_alone = request.context is None and not request.is_fragment  # as an example does
        if not (stands_alone and request.editable and lenders):
            return
        words, evidence = lowered_words(request._document), evidence_words(request)
        documents = self._examples.documents[request.target]
        loans = [
            *_endings(request._document, words, evidence, lenders),
            *(
                loan
                for at in _nearest(words, evidence, lenders)
                for loan in _aligned(words, at, lenders[at])
            ),
        ]
        by_result = {_applied(words, loan, lenders[loan.example]): loan for loan in loans}
        least = _LEAST_KEPT * len(words)
        edits = (result for result in by_result if LCSseq.similarity(words, result) >= least)
        ranked = sorted(edits, key=lambda result: self._cost(request, words, result))
        for result in ranked[_OFFERS * (request.effort - 1) :][:_OFFERS]:
            example, runs = by_result[result]
            new = [(old, phrase(documents[example], lent)) for old, lent in runs]
            yield spliced(request._document, new)

    def _cost(self, request: EditRequest, words: list[str], result: tuple[str, ...]) -> float:
        odds = self._examples.log_odds(result, request.target, request.source)
        return (
            _DISTANCE * Levenshtein.distance(words, result) / len(words) ** 0.5
            + _UNATTESTED * self._examples.unattested(words, result, request.target)
            - _CLASS * min(odds, _CLEAR_CLASS)
        )


def _applied(words: list[str], loan: _Loan, lender: list[str]) -> tuple[str, ...]:
    result = list(words)
    for old, lent in reversed(loan.runs):
        result[old.start : old.stop] = lender[lent.start : lent.stop]
    return tuple(result)


def _nearest(words: list[str], evidence: list[int], lenders: list[list[str]]) -> list[int]:
    """By edit distance, in which a word of the passage's subject counts twice."""
    subject = {word for at, word in enumerate(words) if at not in evidence} - FUNCTION_WORDS

    def weighted(own: list[str]) -> list[str]:
        return [each for word in own for each in [word] * (1 + (word in subject))]

    own = weighted(words)
    distances = [Levenshtein.distance(own, weighted(lender)) for lender in lenders]
    return heapq.nsmallest(_NEIGHBOURS, range(len(lenders)), key=distances.__getitem__)


def _aligned(words: list[str], example: int, lender: list[str]) -> Iterator[_Loan]:
    """Some or all of the runs in which an example differs from the passage."""
    runs = []
    steps = Indel.opcodes(words, lender)
    for equal, group in itertools.groupby(steps, key=lambda step: step.tag == "equal"):
        if not equal:
            own = list(group)
            old = range(own[0].src_start, own[-1].src_end)
            runs.append((old, range(own[0].dest_start, own[-1].dest_end)))
    for count in range(1, len(runs)):
        some = itertools.combinations(runs[:_MOST_RUNS], count)
        yield from (_Loan(example, each) for each in some)
    yield _Loan(example, tuple(runs))


def _endings(
    document: Document,
    words: list[str],
    evidence: list[int],
    lenders: list[list[str]],
) -> Iterator[_Loan]:
    """How examples end after a word that stands shortly before the evidence."""
    clause = next(part for part in clauses(document) if evidence[0] in part)
    first = min(evidence)
    starts = {
        *range(max(1, first - 2), first + 1),
        *range(max(1, evidence[0] - 2), evidence[0] + 1),
    }
    for start, (example, lender) in itertools.product(sorted(starts), enumerate(lenders)):
        tail = len(lender) - _LONGEST_ENDING - 1
        for at in range(max(0, tail), len(lender) - 1):
            if lender[at] == words[start - 1]:
                lent = range(at + 1, len(lender))
                for stop in sorted({clause.stop, len(words)}):
                    yield _Loan(example, ((range(start, stop), lent),))
