"""The cap on the texts that one row sends to the classifier."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from textattack_relitc.core.errors import BudgetSpent

Text = TypeVar("Text")


@dataclass
class Allowance:
    """`reserve` of the `cap` is kept from the search, for confirming what it finds."""

    cap: int | None = None
    reserve: int = 0
    in_row: bool = True  # what is asked before the first row, as `--resume` does, is not capped
    sent: int = 0
    ran_out: bool = False
    repeats: int = 1  # how often a candidate is sent on average, if the model answers at random

    def covers(self, texts: int) -> bool:
        if self.cap is None or not self.in_row:
            return True
        return self.sent + texts + self.reserve <= self.cap

    def covered(self, texts: list[Text]) -> list[Text]:
        """As many of `texts` as can still be sent. Raises `BudgetSpent` if that is none."""
        self.require(min(1, len(texts)))
        counted = enumerate(texts)
        return [text for before, text in counted if self.covers(before * self.repeats + 1)]

    def require(self, texts: int) -> None:
        if not self.covers(texts):
            self.ran_out = True
            raise BudgetSpent(self.reason)

    def spend(self, texts: int) -> None:
        self.require(texts)
        self.sent += texts

    @property
    def reason(self) -> str:
        return f"the cap of {self.cap} texts sent to the classifier was too low to go on"

    @contextlib.contextmanager
    def with_reserve(self) -> Iterator[None]:
        kept, self.reserve = self.reserve, 0
        try:
            yield
        finally:
            self.reserve = kept
