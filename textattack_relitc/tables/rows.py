"""Input rows, and choosing among them."""

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.records import Text
from textattack_relitc.core.text.document import Document
from textattack_relitc.tables.columns import (
    column_names,
    has_columns,
    is_bookkeeping,
    listed,
    own_names,
)
from textattack_relitc.tables.metadata import MetadataColumns, class_names, is_missing

_PAIR = ("text", "text_pair")


class Row(NamedTuple):
    position: int
    fields: dict[str, str]
    metadata: Mapping[str, Any] = {}  # keys for its record, from the table's other columns

    @property
    def text(self) -> Text:
        """As a record holds it."""
        return next(iter(self.fields.values())) if len(self.fields) == 1 else self.fields

    @property
    def document(self) -> Document:
        return Document(tuple(self.fields.values()))


def rows_of(
    texts: Any, text_column: str | Sequence[str] = (), metadata: MetadataColumns | None = None
) -> list[Row]:
    """Rows from Python values: a table, a string or a dict, or many strings, tuples or dicts."""
    wanted = column_names(text_column)
    metadata = metadata or MetadataColumns()
    if len(wanted) > 2:
        raise InputError("Give one text column, or two for pairs.")
    if isinstance(getattr(texts, "column_names", None), Mapping):
        raise InputError(f"Choose a split of the data set: {listed(list(texts))}.")
    if not isinstance(texts, Iterable):
        raise InputError(f"Expected texts, not a {type(texts).__name__}.")
    if hasattr(texts, "column_names") or hasattr(texts, "columns") or wanted or metadata.names:
        return _table_rows(texts, wanted, metadata)
    values = [texts] if isinstance(texts, str | Mapping) else texts
    return [
        value if isinstance(value, Row) else Row(position, _fields(value, position))
        for position, value in enumerate(values)
    ]


def _table_rows(table: Any, wanted: list[str], metadata: MetadataColumns) -> list[Row]:
    """Of a DataFrame, a Hugging Face data set, or dicts. A DataFrame's named index is a column."""
    rows: Any
    if hasattr(table, "to_dict") and hasattr(table, "reset_index") and hasattr(table, "columns"):
        levels = [name for name in table.index.names if name is not None and name not in table]
        frame = table.reset_index(levels) if levels else table
        names = list(map(str, frame.columns))
        rows = (dict(zip(names, cells, strict=True)) for cells in frame.itertuples(False, None))
    elif hasattr(table, "features") and table.column_names:
        names, rows = list(table.column_names), table.with_format(None)
    else:
        rows = [table] if isinstance(table, Mapping | str) else list(table)
        if not all(isinstance(row, Mapping) for row in rows):
            raise InputError(
                "Columns are read from a pandas DataFrame, a Hugging Face data set or a list of "
                f"dicts, not from this {type(table).__name__}."
            )
        rows = [{str(name): cell for name, cell in row.items()} for row in rows]
        names = list(dict.fromkeys(name for row in rows for name in row))
    for name in [*wanted, *metadata.names]:
        if not has_columns(names, [name]):
            raise InputError(f"The table has no column {name!r}. Its columns: {listed(names)}.")
    if not has_columns(names, wanted):
        raise InputError(f"Name the column of texts with text_column: one of {listed(names)}.")
    own = own_names("The table", names, wanted)
    others = own_names("The table", names, metadata.names) if metadata.names else {}
    classes = class_names(table, others.get(metadata.label or ""))
    return [
        Row(
            position,
            _strings({name: row.get(key) for name, key in own.items()}, position),
            metadata.keys({name: row.get(key) for name, key in others.items()}, classes),
        )
        for position, row in enumerate(rows)
    ]


def _fields(value: Any, position: int) -> dict[str, str]:
    if isinstance(value, tuple | list) and len(value) == 2:
        value = dict(zip(_PAIR, value, strict=True))
    given = _texts_of(value, position) if isinstance(value, Mapping) else {"text": value}
    return _strings(given, position)


def _strings(given: Mapping[str, Any], position: int) -> dict[str, str]:
    fields = {name: "" if is_missing(text) else text for name, text in given.items()}
    if not fields or not all(isinstance(text, str) for text in fields.values()):
        value = next(iter(given.values())) if len(given) == 1 else given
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
    cells = {str(key): cell for key, cell in row.items()}
    return {str(key): cells[str(key)] for key in keys}


def select(
    rows: Iterable[Row], total: int, limit: int | None, sample: int | None, seed: int
) -> Iterator[Row]:
    """The first `limit` rows, or `sample` random ones of the `total`, in their order."""
    if sample is None or sample >= total:
        return itertools.islice(rows, limit)
    chosen = set(random.Random(seed).sample(range(total), sample))
    return (row for place, row in enumerate(rows) if place in chosen)
