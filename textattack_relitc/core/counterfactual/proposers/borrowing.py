"""Borrowing phrases from texts of the target class."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import regex
from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from textattack_relitc.core.counterfactual.interfaces import EditRequest, Proposer
from textattack_relitc.core.counterfactual.proposers.spans import evidence_words
from textattack_relitc.core.environment import digest
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.rewriting import Replacement, lowered_words, phrase, spliced
from textattack_relitc.core.text.sentences import as_written, clauses, sentences

_NEIGHBOURS = 10  # examples for each round
_PHRASES = 3  # for each run of words
_LONGEST_PHRASE = 5
# Digits, number words, and the marks of links, e-mail addresses, handles and markup.
_PRIVATE = regex.compile(
    r"[\p{N}@#<>_\\]|://|\w[./]\w|\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million)\b"
    r"|\b(?:street|road|avenue|lane|boulevard|st|rd|ave|blvd|dot com)\b",
    regex.IGNORECASE,
)
_NAME = regex.compile(r"(?<=\S\s+)\p{Lu}\p{Ll}")


def lendable(texts: Iterable[str]) -> list[str]:
    """The sentences of `texts` that hold no number, address, link or capitalised name."""
    found = []
    for text in texts:
        document = Document.of(as_written(text))
        starts = [document.words[words.start][0] for words in sentences(document) if words]
        found += [document.text[a:b].strip() for a, b in itertools.pairwise([*starts, None])]
    return [s for s in dict.fromkeys(found) if not _PRIVATE.search(s) and not _NAME.search(s)]


class BorrowingProposer(Proposer):
    """Rewrites a passage with the words of the nearest examples of the target class."""

    def __init__(self, examples: Mapping[str, Sequence[str]]) -> None:
        self._examples = {
            label: list(map(Document.of, lendable(texts))) for label, texts in examples.items()
        }
        self._words = {
            label: list(map(lowered_words, own)) for label, own in self._examples.items()
        }
        self.examples = digest([[d.text for d in own] for own in self._examples.values()])

    def extra_repr_keys(self) -> list[str]:
        return ["examples"]

    def propose(self, request: EditRequest) -> Iterator[str]:
        if request.context is not None or request.effort > 2 or not request.editable:
            return
        words, evidence = lowered_words(request._document), evidence_words(request)
        nearest = process.extract(
            words,
            self._words.get(request.target, []),
            scorer=Levenshtein.normalized_distance,
            limit=_NEIGHBOURS * request.effort,
        )[_NEIGHBOURS * (request.effort - 1) :]
        examples = [self._examples[request.target][index] for _, _, index in nearest]
        groups = [list(_aligned(words, evidence, example)) for example in examples]
        if request.effort > 1:
            groups.insert(0, list(self._between_neighbours(request, words, evidence[0])))
        for way in itertools.chain(*itertools.zip_longest(*groups)):
            if way:
                yield spliced(request._document, way)

    def _between_neighbours(
        self, request: EditRequest, words: list[str], word: int
    ) -> Iterator[list[Replacement]]:
        """What the examples say after the words before `word`, up to the end of a clause."""
        clause = next(part for part in clauses(request._document) if word in part)
        for start in range(max(clause.start + 1, word - 1), word + 1):
            opening = words[max(clause.start, start - 2) : start]
            phrases: Counter[str] = Counter()
            examples = zip(
                self._examples.get(request.target, []),
                self._words.get(request.target, []),
                strict=True,
            )
            for example, own in examples:
                for at in range(len(opening), len(own)):
                    if own[at - len(opening) : at] == opening:
                        end = next(part.stop for part in clauses(example) if at - 1 in part)
                        if 0 < end - at <= _LONGEST_PHRASE:
                            phrases[phrase(example, range(at, end))] += 1
            for new, _ in phrases.most_common(_PHRASES):
                yield [(range(start, clause.stop), new)]


def _aligned(
    words: list[str], evidence: list[int], example: Document
) -> Iterator[list[Replacement]]:
    """The runs in which an example differs: those that hold the evidence, all, and each alone."""
    steps = Indel.opcodes(words, lowered_words(example))
    runs = []
    for equal, group in itertools.groupby(steps, key=lambda step: step.tag == "equal"):
        if not equal:
            own = list(group)
            new = phrase(example, range(own[0].dest_start, own[-1].dest_end))
            runs.append((range(own[0].src_start, own[-1].src_end), new))
    yield runs
    yield [run for run in runs if any(word in run[0] for word in evidence)]
    for count in (1, 2):
        for some in itertools.combinations(runs[:4], count):
            if any(evidence[0] in old for old, _ in some):
                yield list(some)
