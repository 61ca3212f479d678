"""Beam search for answers that copy most of a text, which reads each copied stretch only once.

Answers are kept as a tree, and a pass reads its likeliest branches, each with a draft of how it
will go on: the text itself at first, and later what followed the same words in another branch.
Where the model was sure of the next token, other branches that come to the same place take over
its reading. They are read again where the model had a choice, and there see their own changes.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

Answer = tuple[list[int], float]  # its tokens, and their log-probability
Tokens = tuple[int, ...]

_SURE, _LIKELY = math.log(0.9), math.log(0.5)  # a next token that is taken over, or drafted
_SHARED = 2  # the fewest last tokens that two branches have in common at one place
_RECALLED = (3, 2, 1)  # the numbers of last tokens by which a draft is looked up


class Reading(NamedTuple):
    """What the model made of a node."""

    likeliest: Sequence[tuple[int, float]]  # next tokens with their log-probabilities, best first
    state: Any


@dataclass(eq=False)
class Node:
    """The beginning of an answer."""

    tokens: Tokens
    parent: "Node | None" = None
    score: float = 0.0
    reading: Reading | None = None

    def lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class BeamSearch:
    """One text's search. The model reads the nodes that are `due`, until there are none."""

    def __init__(self, text: Sequence[int], start: int, end: int, beams: int, most: int) -> None:
        """`text` closes with the token `end`. An answer has fewer than `most` other tokens."""
        self.end, self.beams, self.most = end, beams, most
        self._root, self._place = Node((start,)), cache(partial(_place, (start, *text)))
        self._nodes: dict[Tokens, Node] = {}
        self._expanded: dict[Node, list[Node]] = {}  # on a node they would make a cycle
        self._finished: list[Node] = []
        self._follows: dict[Tokens, int | None] = {}  # None where the model had a choice
        self._sure: dict[Tokens | None, Reading] = {}  # by place
        self.due = [self._root]
        for token in text[:-1]:
            self.due.append(self._child(self.due[-1], token))

    def learn(self, readings: Sequence[Reading]) -> None:
        """One for each node that was due."""
        for node, reading in reversed(list(zip(self.due, readings, strict=True))):
            node.reading, (token, chance) = reading, reading.likeliest[0]
            for size in _RECALLED:
                self._follows[node.tokens[-size:]] = token if chance > _LIKELY else None
            if chance > _SURE and (place := self._place(node.tokens)):
                self._sure.setdefault(place, reading)
        self.due, places = [], set()
        for first in self._unread():
            for node in self._with_draft(first):
                place = self._place(node.tokens)
                if place and place in places and self._guess(node) is not None:
                    break  # it may take over the other branch's reading after this pass
                places.add(place)
                self.due.append(node)

    def answers(self) -> list[Answer]:
        """The likeliest first."""
        return [(list(node.tokens[1:-1]), node.score) for node in self._finished]

    def _unread(self) -> list[Node]:
        """Run the search as far as it is known, and return the best nodes at which it stops."""
        beam, unread, self._finished = [self._root], [], []
        while beam := list(filter(self._is_promising, beam)):
            children = [child for node in beam for child in self._children(node)]
            unread += [node for node in beam if not node.reading]
            ended = [child for child in children if child.tokens[-1] == self.end]
            self._finished = self._best([*self._finished, *ended])
            beam = self._best(child for child in children if child.tokens[-1] != self.end)
        return self._best(filter(self._is_promising, unread))

    def _is_promising(self, node: Node) -> bool:
        has_room = len(self._finished) < self.beams
        return len(node.tokens) <= self.most and (has_room or node.score > self._finished[-1].score)

    def _best(self, nodes: Iterable[Node]) -> list[Node]:
        return sorted(nodes, key=attrgetter("score"), reverse=True)[: self.beams]

    def _children(self, node: Node) -> list[Node]:
        node.reading = node.reading or self._sure.get(self._place(node.tokens))
        if node.reading and node not in self._expanded:
            self._expanded[node] = []
            for token, chance in node.reading.likeliest:
                self._expanded[node].append(child := self._child(node, token))
                child.score = node.score + chance
        return self._expanded.get(node, [])

    def _child(self, parent: Node, token: int) -> Node:
        tokens = (*parent.tokens, token)
        return self._nodes.setdefault(tokens, Node(tokens, parent))

    def _with_draft(self, node: Node) -> Iterator[Node]:
        while self._place(node.tokens) not in self._sure:
            yield node
            token = self._guess(node)
            if token is None or token == self.end or len(node.tokens) >= self.most:
                return
            node = self._child(node, token)

    def _guess(self, node: Node) -> int | None:
        lasts = (node.tokens[-size:] for size in _RECALLED)
        return next((self._follows[last] for last in lasts if last in self._follows), None)


def _place(text: Tokens, tokens: Tokens) -> Tokens | None:
    """An answer's last tokens, as many as stand in one place of the text at the most.

    An answer that has been at that place before is at none, or it could go round for ever.
    """
    for size in range(_SHARED, len(tokens) + 1):
        if _count(last := tokens[-size:], text) <= 1:
            return last if _count(last, tokens) == 1 else None
    return None


def _count(part: Tokens, whole: Tokens) -> int:
    starts = (at for at, token in enumerate(whole) if token == part[0])
    return sum(whole[at : at + len(part)] == part for at in starts)
