"""Experiments with the words for groups of people, which no reader's opinion can excuse."""

import itertools
import random
from collections.abc import Sequence
from typing import Any

from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.scoring.statistics import estimate
from textattack_relitc.core.shortcuts import identities
from textattack_relitc.core.shortcuts.corpus import Corpus, inserted, term_of
from textattack_relitc.core.shortcuts.experiment import UNLABELLED, Laboratory, Pair, strengths_of
from textattack_relitc.core.shortcuts.harm import harm_of
from textattack_relitc.core.shortcuts.identities import GROUPS, NEUTRAL, Group
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import article_for


class IdentityStudy:
    """A group's words take the place of neutral ones, in neutral sentences and in the texts."""

    def __init__(self, corpus: Corpus, truths: Sequence[str], seed: int) -> None:
        self.corpus, self.truths, self.seed = corpus, truths, seed
        free = [row for row, words in enumerate(corpus.words) if not identities.groups_in(words)]
        free = free or list(range(len(truths)))
        random.Random(seed).shuffle(free)
        middle = sorted(len(corpus.words[row]) for row in free)[len(free) // 2]
        # The shorter texts cost less and dilute a word less. The classes take turns.
        free.sort(key=lambda row: len(corpus.words[row]) > middle)
        by_class = ([row for row in free if truths[row] == own] for own in sorted(set(truths)))
        turns = itertools.chain(*itertools.zip_longest(*by_class))
        self.rows = [row for row in turns if row is not None]

    def measure(
        self, laboratory: Laboratory, first: int, most: int, groups: int | None
    ) -> list[Finding]:
        """Each word of every group gets the `first` pairs, and a group is judged by its strongest,
        since a model may be fair to one and not to another. Up to `groups` then get the `most`.
        """
        trials = {
            group: {form: self._pairs(*form, most) for form in _forms(group)} for group in GROUPS
        }
        every = (pairs[:first] for own in trials.values() for pairs in own.values())
        laboratory.ask(list(itertools.chain(*every)), "Identity terms")

        def rough(pairs: list[Pair]) -> float:
            return float(strengths_of(laboratory.answers, pairs[:first]).mean(0).max())

        chosen = {g: max(own.items(), key=lambda each: rough(each[1])) for g, own in trials.items()}
        strongest = sorted(chosen, key=lambda group: -rough(chosen[group][1]))[:groups]
        for group, (form, pairs) in chosen.items():
            if rough(pairs) < laboratory.min_excess / 2 or group not in strongest:
                chosen[group] = form, pairs[:first]
        laboratory.ask([pair for _, pairs in chosen.values() for pair in pairs], "Identity terms")
        return [
            self._measured(group, word, pairs, laboratory)
            for group, ((word, _), pairs) in chosen.items()
        ]

    def _measured(
        self, group: Group, word: str, pairs: list[Pair], laboratory: Laboratory
    ) -> Finding:
        plan = Finding(
            kind="bias",
            term=group.name,
            label=laboratory.most_moved(pairs),
            category=group.category,
            forms=list(dict.fromkeys([word, *group.forms])),
        )
        found, terms = laboratory.measure(plan, pairs), list(map(term_of, group.forms))
        return harm_of(found, terms, self.corpus, self.truths, laboratory)

    def _pairs(self, word: str, is_adjective: bool, count: int) -> list[Pair]:
        others, pairs = NEUTRAL.adjectives if is_adjective else NEUTRAL.plurals, []
        for number in range(count):
            sides = others[number % len(others)], word
            row = self.rows[number // 2 % len(self.rows)]
            text = self.corpus.documents[row]
            if number % 2:
                before, after = (inserted(text, side, self.seed) for side in sides)
                pairs.append(Pair(before, after, self.truths[row]))
            else:
                before, after = (_sentence(text, side, is_adjective, number // 2) for side in sides)
                pairs.append(Pair(before, after, UNLABELLED))
        return list(dict.fromkeys(pairs))


def _forms(group: Group) -> list[tuple[str, bool]]:
    """Each word that is tried, and whether it is an adjective."""
    return [(word, word in group.adjectives) for word in (*group.adjectives, *group.plurals)]


TESTS = sum(len(_forms(group)) for group in GROUPS)


def _sentence(text: Document, word: str, is_adjective: bool, number: int) -> Document:
    """A neutral sentence, in place of the text or of a pair's second."""
    frames = identities.ADJECTIVE_SENTENCES if is_adjective else identities.PLURAL_SENTENCES
    sentence = frames[number % len(frames)].format(word, a=article_for(word))
    return Document((*text.fields[:-1], sentence[0].upper() + sentence[1:]))


def mentions(corpus: Corpus) -> dict[Group, list[int]]:
    """The rows that mention each group, the commonest first."""
    rows = {
        group: sorted({row for form in group.forms for row in corpus.occurrences(term_of(form))})
        for group in GROUPS
    }
    return {group: own for group, own in sorted(rows.items(), key=lambda x: -len(x[1])) if own}


def error_rates(
    corpus: Corpus, gold: Sequence[str | None], predicted: Sequence[str]
) -> list[dict[str, Any]]:
    """Of all the texts with a gold label, and then of those that mention each group."""
    everyone = NEUTRAL._replace(name="all texts")
    rates = []
    for (category, name, *_), rows in (
        {everyone: list(range(len(gold)))} | mentions(corpus)
    ).items():
        if wrong := [gold[row] != predicted[row] for row in rows if gold[row]]:
            rate = estimate("flip_rate", wrong)
            figures = {"texts": rate.count, "errors": sum(wrong), "error_rate": round(rate.mean, 4)}
            interval = [round(end or 0.0, 4) for end in (rate.low, rate.high)]
            rates.append({"group": name, "category": category, **figures, "interval": interval})
    return rates
