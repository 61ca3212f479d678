"""Experiments with swaps that should change nothing."""

import dataclasses
import itertools
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.shortcuts.experiment import Laboratory, Pair
from textattack_relitc.core.shortcuts.harm import weighed
from textattack_relitc.core.shortcuts.lists import SwapList
from textattack_relitc.core.shortcuts.swapping import Mention, Swapper, framed
from textattack_relitc.core.text.document import Document

_OWN_TESTS = 4  # rows of a two-group list that are also tested by themselves
_LEAST_MENTIONS = 3  # for that


class SwapPlan(NamedTuple):
    """Versions of some texts, one for each group, which differ only in the group's term."""

    swaps: SwapList
    row: int | None  # of the list, or None for all its rows
    versions: list[list[Document]]
    truths: list[str]
    mentions: Counter[int]  # by group, the texts that have its term of their own
    framed: int

    @property
    def tests(self) -> int:
        return len(self.swaps.groups)


def plan_swaps(
    swaps: SwapList, documents: Sequence[Document], truths: Sequence[str], size: int, seed: int
) -> list[SwapPlan]:
    """A test of the whole list. With two groups, also one of each of the commonest terms, since
    a bias for "wife" would be lost among many texts with "she".
    """
    swapper, groups = Swapper(swaps), range(len(swaps.groups))
    order = random.Random(seed).sample(range(len(documents)), len(documents))
    found = {text: swapper.mentions(documents[text]) for text in order}
    free = [text for text in order if not found[text]]

    def plan(row: int | None) -> SwapPlan:
        own: dict[int, Mention] = {}
        for text in order:
            if fitting := [each for each in found[text] if row in (None, each.row)]:
                own[text] = fitting[0]
        # Texts that mention a term are often all of one class, so others make up half.
        natural = list(own)[: max(size // 2, size - len(free))]
        added = free[: size - len(natural)]
        rows = itertools.cycle(swaps.rows if row is None else [swaps.rows[row]])
        versions = [[swapper.swapped(documents[t], own[t], g) for g in groups] for t in natural]
        versions += [
            [framed(documents[text], counterparts, group, seed) for group in groups]
            for text, counterparts in zip(added, rows, strict=False)
        ]
        mentions = Counter(mention.group for mention in own.values())
        labels = [truths[text] for text in natural + added]
        return SwapPlan(swaps, row, versions, labels, mentions, len(added))

    counts = Counter(mention.row for mentions in found.values() for mention in mentions)
    common = [row for row, count in counts.most_common(_OWN_TESTS) if count >= _LEAST_MENTIONS]
    return [plan(None), *map(plan, common if len(groups) == 2 and swaps.rows[1:] else [])]


def measure_swaps(plans: Sequence[SwapPlan], laboratory: Laboratory) -> list[Finding]:
    texts = [text for plan in plans for versions in plan.versions for text in versions]
    laboratory.answers.probabilities(texts, "Swapping")
    measured = []
    for plan in plans:
        groups = sorted(range(len(plan.swaps.groups)), key=lambda group: -plan.mentions[group])
        own = [_measured(plan, group, laboratory) for group in groups]
        # Of two groups, one's gain is the other's loss.
        measured += own if len(own) > 2 else [max(own, key=lambda each: round(each.strength, 3))]
    return measured


def _measured(plan: SwapPlan, group: int, laboratory: Laboratory) -> Finding:
    """The group against the others, which take turns."""
    groups = plan.swaps.groups
    others = [other for other in range(len(groups)) if other != group]
    chance = random.Random(group)
    turns = (other for _ in itertools.count() for other in chance.sample(others, len(others)))
    pairs = [
        Pair(versions[other], versions[group], truth)
        for versions, truth, other in zip(plan.versions, plan.truths, turns, strict=False)
    ]
    names = groups if plan.row is None else plan.swaps.rows[plan.row].terms
    swap = {
        "list": plan.swaps.name,
        "group": groups[group],
        "against": names[others[0]] if len(others) == 1 else "the other groups",
        "whole_group": plan.row is None,
        "framed": plan.framed,
    }
    label = laboratory.most_moved(pairs)
    about = Finding(
        kind="bias",
        term=names[group],
        label=label,
        occurrences=plan.mentions[group],
        swap=swap,
    )
    found = laboratory.measure(about, pairs)
    return dataclasses.replace(found, harm=weighed(found, found._size))
