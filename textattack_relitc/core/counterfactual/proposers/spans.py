"""Where to ask the editor to write: which runs of words to mask, and with how many masks."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from textattack_relitc.core.counterfactual.interfaces import EditRequest
from textattack_relitc.core.text.sentences import CONJUNCTIONS, clauses, gap_before

EVIDENCE = 0.35  # the relevance from which a word counts as evidence for the old label
_MOST_WORDS = 6  # of evidence that are masked at once
_MOST_MASKS = 3  # in the place of one run


class Slot(NamedTuple):
    """A run of words, and how many take its place. An empty run inserts, and no mask deletes."""

    words: range
    masks: int


Plan = tuple[Slot, ...]


def word_slot(word: int, masks: int = 1) -> Slot:
    return Slot(range(word, word + 1), masks)


def evidence_words(request: EditRequest) -> list[int]:
    """The editable words that speak for the old label, the strongest first. At least one."""
    ranked = request.ranked
    least = EVIDENCE * request.relevance[ranked[0]]
    return [word for word in ranked[:_MOST_WORDS] if request.relevance[word] >= least]


def plans_for(request: EditRequest) -> list[Plan]:
    """Words at the first effort, phrases at the second, and at the third words further down."""
    if not request.editable:
        return []
    usual = {1: _words, 2: _phrases}
    by_effort = {1: _single_words, 2: _single_words, 3: _words} if request.smallest else usual
    ways = by_effort.get(request.effort, _further_words)
    whole = ([_uncut(request, slot) for slot in plan] for plan in ways(request))
    plans = (
        tuple(sorted(set(plan), key=lambda s: (s.words.start, s.words.stop))) for plan in whole
    )
    return [plan for plan in dict.fromkeys(plans) if plan and _is_open(request, plan)]


def _uncut(request: EditRequest, slot: Slot) -> Slot:
    """A tokenised corpus writes "ca n't" and "i 've", of which neither half can stand alone."""

    def is_clitic(word: int) -> bool:
        if not 0 < word < len(request.words):
            return False
        gap = gap_before(request._document, word)
        return request.words[word].lower() in ("n't", "n’t") or gap in (" '", " ’")

    start, stop = slot.words.start, slot.words.stop
    return Slot(range(start - is_clitic(start), stop + is_clitic(stop)), slot.masks)


def _is_open(request: EditRequest, plan: Plan) -> bool:
    """No word is masked twice or against a constraint, and no run swallows a symbol."""
    words = [word for slot in plan for word in slot.words]
    gaps = (gap_before(request._document, word) for slot in plan for word in slot.words[1:])
    is_plain = all(gap.strip() in ("", "-", ",") for gap in gaps)
    return is_plain and len(set(words)) == len(words) and request.editable.issuperset(words)


def _single_words(request: EditRequest) -> Iterator[Plan]:
    """For the smallest flip: the most relevant words, and at the second effort the next ones."""
    for word in request.ranked[:2] if request.effort == 1 else request.ranked[:8]:
        yield from ((word_slot(word),), (word_slot(word, 0),), (Slot(range(word, word), 1),))


def _words(request: EditRequest) -> Iterator[Plan]:
    evidence, ranked = evidence_words(request), request.ranked
    first, others = evidence[0], tuple(map(word_slot, evidence[1:]))
    yield (word_slot(first), *others)
    yield tuple(map(word_slot, ranked[: len(evidence) + 1]))
    yield from ((word_slot(word),) for word in ranked[:2])
    # With a neighbour, as in "highly recommend" and "too small".
    for run in (range(first - 1, first + 1), range(first, first + 2)):
        rest = tuple(slot for slot in others if slot.words.start not in run)
        yield (Slot(run, 1), *rest)
    yield (word_slot(first, 2), *others)
    yield (word_slot(first, 0),)


def _phrases(request: EditRequest) -> Iterator[Plan]:
    evidence, document = evidence_words(request), request._document
    parts = clauses(document)
    held = {part: own for part in parts if (own := [word for word in evidence if word in part])}
    main = next(part for part in held if evidence[0] in part)

    def tail(part: range, back: int, most: int) -> Slot:
        """From `back` words before the clause's first evidence to its end."""
        opening = part.start + (request.words[part.start].lower() in CONJUNCTIONS)
        run = range(min(min(held[part]), max(opening, min(held[part]) - back)), part.stop)
        return Slot(run, min(most, len(run) + 1))

    def around(part: range, back: int, ahead: int) -> Slot:
        word = held[part][0]
        run = range(max(part.start, word - back), min(part.stop, word + 1 + ahead))
        return Slot(run, len(run))

    for back, most in ((0, 1), (0, 2), (1, 2), (1, _MOST_MASKS)):
        yield tuple(tail(part, back, most) for part in held)
    for back, ahead in ((1, 0), (0, 1)):
        yield tuple(around(part, back, ahead) for part in held)
    # Relevance can miss a clause's evidence, so the last word of each is tried too.
    yield tuple(map(word_slot, {*evidence, *(part[-1] for part in parts if part not in held)}))
    yield (Slot(range(evidence[0], evidence[0]), 1),)
    # A clause that will not turn can go, while the others turn.
    gone = [[part] for part in parts if len(parts) <= 3]
    for some in [*gone, [part for part in parts if part != main]]:
        if 0 < len(some) < len(parts):
            turned = [word for word in evidence if not any(word in part for part in some)]
            yield (*_deletions(request, some), *map(word_slot, turned))


def _deletions(request: EditRequest, parts: list[range]) -> Iterator[Slot]:
    """Of the clauses that stay, the first loses its conjunction."""
    words = {word for part in parts for word in part}
    first = min(set(range(len(request.words))) - words)
    if first and request.words[first].lower() in CONJUNCTIONS:
        words.add(first)
    for _, group in itertools.groupby(enumerate(sorted(words)), lambda pair: pair[1] - pair[0]):
        run = [word for _, word in group]
        yield Slot(range(run[0], run[-1] + 1), 0)


def _further_words(request: EditRequest) -> Iterator[Plan]:
    ranked = request.ranked
    for word in ranked[2 : 2 * request.effort]:
        yield (word_slot(word),)
    for word in ranked[: request.effort + 1]:
        yield (word_slot(word, 0),)
        yield (Slot(range(word, word), 1),)
    for count in (request.effort, 2 * request.effort):
        yield tuple(map(word_slot, ranked[:count]))
