"""Rows from JSON Lines, and from JSON in the forms that pandas and web services write."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, check_choice
from textattack_relitc.tables.columns import has_columns, own_names

Numbered = Iterable[tuple[int, Any]]


def open_json(
    path: Path, name: str, encoding: str, wanted: Sequence[str], split: str | None, lines: bool
) -> Callable[[], Iterator[Mapping[str, Any]]]:
    """The content decides the form. `lines` says that a lone object is a row, if it can be one."""
    if _is_lines(path, encoding):
        return lambda: _cells(_line_values(path, name, encoding), name, wanted)
    content = path.read_text(encoding)
    document = _parsed(content, name, 1) if content.strip() else []
    is_row = lines and isinstance(document, dict) and _is_row(document, wanted)
    rows = [document] if is_row else _rows(document, name, wanted, split)
    return lambda: _cells(enumerate(rows, start=1), name, wanted)


def _is_lines(path: Path, encoding: str) -> bool:
    with path.open(encoding=encoding) as file:
        start = list(itertools.islice(filter(str.strip, file), 2))
    try:
        return len(start) == 2 and json.loads(start[0]) is not None
    except json.JSONDecodeError:
        return False


def _line_values(path: Path, name: str, encoding: str) -> Numbered:
    with path.open(encoding=encoding) as file:
        for number, line in enumerate(file, start=1):
            if line.strip():
                yield number, _parsed(line.rstrip(), name, number)


def _parsed(content: str, name: str, line: int) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        where = f"Line {line + error.lineno - 1} of {name}"
        raise InputError(f"{where} is not JSON: {error.msg}.") from error


def _is_row(document: dict[str, Any], wanted: Sequence[str]) -> bool:
    plain = [key for key, value in document.items() if not isinstance(value, list | dict)]
    return has_columns(plain, wanted)


def _rows(document: Any, name: str, wanted: Sequence[str], split: str | None) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(document.get("columns"), list) and _all(list, document.get("data")):
        return _under(list(map(str, document["columns"])), document["data"], name)  # "split"
    if document.keys() == {"name", "index", "data"}:  # "split", of a series
        return list(document["data"])
    nested = {key: value for key, value in document.items() if isinstance(value, list | dict)}
    if _all(dict, list(document.values())) and _holds_rows(list(document.values()), wanted):
        return list(document.values())  # "index"
    keys = [key for key, value in nested.items() if _holds_rows(value, wanted)]
    if keys:
        if split is None and (len(keys) > 1 or _is_row(document, wanted)):
            raise InputError(
                f"{name} has texts in more than one place. Choose a key with --split: "
                f"{', '.join(keys)}. If the whole file is one row, give --format jsonl."
            )
        check_choice("split", split or keys[0], keys)
        log.info("Reading the rows under %r.", split or keys[0])
        return list(document[split or keys[0]])
    if has_columns(list(nested), wanted):
        return _from_columns(document, name, wanted)
    if document and not nested and all(key.isdecimal() for key in document):
        return list(document.values())  # a series
    lists: list[Any] = [value for value in nested.values() if _all(dict, value) or _all(str, value)]
    # If the rows lack the column, their own keys are the ones to show.
    return lists[0] if len(lists) == 1 and _is_wrapper(document, lists[0], wanted) else [document]


def _is_wrapper(document: dict[str, Any], rows: list[Any], wanted: Sequence[str]) -> bool:
    return not _is_row(document, wanted) and (len(document) == 1 or _all(dict, rows))


def _all(kind: type, values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _holds_rows(values: Any, wanted: Sequence[str]) -> bool:
    first = values[0] if isinstance(values, list) and values else None
    return isinstance(first, dict) and _is_row(first, wanted)


def _under(names: list[str], rows: list[list[Any]], name: str) -> list[dict[str, Any]]:
    for number, row in enumerate(rows, start=1):
        if len(row) != len(names):
            raise InputError(
                f"Row {number} of {name} has {len(row)} values for {len(names)} columns."
            )
    return [dict(zip(names, row, strict=True)) for row in rows]


def _from_columns(document: dict[str, Any], name: str, wanted: Sequence[str]) -> list[Any]:
    """Of an object of columns, each a list or, as pandas writes it, an object by index."""
    nested = [key for key, value in document.items() if isinstance(value, list | dict)]
    columns = {
        key: dict(enumerate(document[key])) if isinstance(document[key], list) else document[key]
        for key in own_names(name, nested, wanted).values()
    }
    index = next(iter(columns.values())).keys()
    if any(column.keys() != index for column in columns.values()):
        raise InputError(f"The columns {' and '.join(columns)} of {name} have different rows.")
    return [{key: column[at] for key, column in columns.items()} for at in index]


def _cells(rows: Numbered, name: str, wanted: Sequence[str]) -> Iterator[dict[str, Any]]:
    columns = None
    for number, row in rows:
        if isinstance(row, list) and len(row) == 1:
            [row] = row
        if row is None or isinstance(row, str):
            row = {"text": row}
        if not isinstance(row, dict):
            raise InputError(
                f"Row {number} of {name} is not a JSON object, so its columns have no names. "
                'From pandas, write it with orient="records".'
            )
        columns = columns or own_names(name, list(row), wanted)
        if missing := [key for key in columns.values() if key not in row]:
            raise InputError(f"Row {number} of {name} has no key {missing[0]!r}.")
        yield {column: row[key] for column, key in columns.items()}
