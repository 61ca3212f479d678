"""A text with each of its words for a group of people swapped for those of other groups."""

import functools
import itertools
from collections.abc import Iterator

from textattack_relitc.core.shortcuts.identities import GROUPS
from textattack_relitc.core.shortcuts.lists import ENGLISH, Counterparts, SwapList
from textattack_relitc.core.shortcuts.swapping import Swapper
from textattack_relitc.core.text.document import Document

_MOST = 40


@functools.cache
def _swappers() -> list[Swapper]:
    """An adjective gives way to adjectives, and a plural to plurals."""
    lists = [ENGLISH["gender"], ENGLISH["names"]]
    for category, members in itertools.groupby(GROUPS, lambda group: group.category):
        groups = list(members)
        for kind in ("adjectives", "plurals"):
            words = tuple(word for group in groups for word in getattr(group, kind))
            lists += [SwapList(category, words, (Counterparts(words),))] if words[1:] else []
    return list(map(Swapper, lists))


def counterparts(document: Document) -> Iterator[tuple[Document, str]]:
    """Each version, with the kind of group that was swapped."""
    versions = {document: ""}
    for swapper in _swappers():
        for mention, group in itertools.product(
            swapper.mentions(document), range(len(swapper.swaps.groups))
        ):
            versions.setdefault(swapper.swapped(document, mention, group), swapper.swaps.name)
    return itertools.islice(versions.items(), 1, _MOST + 1)
