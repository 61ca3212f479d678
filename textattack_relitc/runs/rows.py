"""Input rows, and choosing among them."""

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.records import Text


class Row(NamedTuple):
    position: int
    fields: dict[str, str]

    @property
    def text(self) -> Text:
        """As a record holds it."""
        return next(iter(self.fields.values())) if len(self.fields) == 1 else self.fields


def rows_of(texts: Any) -> list[Row]:
    """Rows from Python values: a string or a dict, or many strings, tuples or dicts."""
    if hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputError(
            f"Expected texts, not a {type(texts).__name__}. Of a table, pass one column."
        )
    values = [texts] if isinstance(texts, str | Mapping) else texts
    return [Row(position, _fields(value, position)) for position, value in enumerate(values)]


def _fields(value: Any, position: int) -> dict[str, str]:
    if isinstance(value, tuple | list) and len(value) == 2:
        value = {"text": value[0], "text_pair": value[1]}
    fields = dict(value) if isinstance(value, Mapping) else {"text": value}
    # None and NaN are how tables spell an empty cell.
    fields = {
        name: "" if v is None or (isinstance(v, float) and v != v) else v
        for name, v in fields.items()
    }
    if len(fields) not in (1, 2) or not all(isinstance(text, str) for text in fields.values()):
        raise InputError(f"Row {position} is neither a string nor a pair of strings: {value!r:.80}")
    return fields


def select(
    rows: Iterable[Row], total: int, limit: int | None, sample: int | None, seed: int
) -> Iterator[Row]:
    """The first `limit` rows, or `sample` random ones of the `total`, in their order."""
    if sample is None or sample >= total:
        return itertools.islice(rows, limit)
    chosen = set(random.Random(seed).sample(range(total), sample))
    return (row for row in rows if row.position in chosen)
