"""Input rows, and choosing among them."""

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.records import Text
from textattack_relitc.runs.columns import has_columns, is_bookkeeping, listed, own_names

_PAIR = ("text", "text_pair")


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
        value = dict(zip(_PAIR, value, strict=True))
    given = _texts_of(value, position) if isinstance(value, Mapping) else {"text": value}
    fields = {name: "" if _is_missing(text) else text for name, text in given.items()}
    if not fields or not all(isinstance(text, str) for text in fields.values()):
        raise InputError(f"Row {position} is neither a string nor a pair of strings: {value!r:.80}")
    return fields


def _texts_of(row: Mapping[Any, Any], position: int) -> dict[str, Any]:
    """The text or the pair in a dict, which may also hold an id, a label and other columns."""
    keys = [key for key in row if not is_bookkeeping(str(key))]
    if len(row) == 1:
        keys = list(row)
    elif len(keys) > 2 or not keys:
        names = list(map(str, row))
        wanted = _PAIR if has_columns(names, _PAIR) else ()
        if not has_columns(names, wanted):
            raise InputError(
                f"Cannot tell the text among the keys of row {position}: {listed(names)}. "
                "Pass only the text, or the pair."
            )
        keys = list(own_names(f"Row {position}", names, wanted).values())
    if len(keys) < len(row):
        warn_once(f"Of each dict, only {' and '.join(map(repr, keys))} is read.")
    return {key: row[key] for key in keys}


def _is_missing(value: Any) -> bool:
    """None, NaN, NaT and pandas' NA are how tables spell an empty cell."""
    if isinstance(value, str):
        return False
    import pandas

    return bool(pandas.api.types.is_scalar(value) and pandas.isna(value))


def select(
    rows: Iterable[Row], total: int, limit: int | None, sample: int | None, seed: int
) -> Iterator[Row]:
    """The first `limit` rows, or `sample` random ones of the `total`, in their order."""
    if sample is None or sample >= total:
        return itertools.islice(rows, limit)
    chosen = set(random.Random(seed).sample(range(total), sample))
    return (row for row in rows if row.position in chosen)
