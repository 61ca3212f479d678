"""Keeping a model's answers between rows, in bounded memory."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import cachetools

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class BatchCache(cachetools.LRUCache[Key, Value]):
    def lookup(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Value]]
    ) -> list[Value]:
        """The value of each key. `compute` gets those that are new, in one batch."""
        found = {key: self[key] for key in keys if key in self}
        if new := [key for key in dict.fromkeys(keys) if key not in found]:
            found.update(zip(new, compute(new), strict=True))
            self.update(found)
        return [found[key] for key in keys]
