"""Rows from the first sheet of a workbook that has the wanted columns."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.tables.columns import no_such_column
from textattack_relitc.tables.headers import TOP_ROWS, Header, filled, find_header, note_title

Sheet = Callable[[], Iterable[Sequence[Any]]]


def open_workbook(
    path: Path, name: str, kind: str, wanted: Sequence[str]
) -> Callable[[], Iterator[dict[str, str]]]:
    # openpyxl streams, and keeps a cell such as #NAME?, which calamine would read as empty.
    sheets = _openpyxl_sheets(path) if kind == "xlsx" else _calamine_sheets(path)
    faults: list[InputError] = []
    for title, sheet in sheets.items():
        top = list(itertools.islice(_texts(sheet), TOP_ROWS))
        try:
            header = find_header(name, top, wanted)
        except InputError as refusal:
            faults.insert(0, refusal)
            continue
        if header is None:
            widest = max(top[:3], key=lambda row: len(filled(row)), default=[])
            faults.append(no_such_column(name, widest, wanted))
            continue
        if len(sheets) > 1:
            log.warning("%s has %d sheets; only %r is read.", name, len(sheets), title)
        note_title(name, top, header)
        return functools.partial(_cells, sheet, header)
    raise faults[0] if faults else InputError(f"{name} has no sheets.")


def _cells(sheet: Sheet, header: Header) -> Iterator[dict[str, str]]:
    for row in filter(filled, itertools.islice(_texts(sheet), header.row + 1, None)):
        yield {name: row[at] if at < len(row) else "" for name, at in header.columns.items()}


def _texts(sheet: Sheet) -> Iterator[list[str]]:
    return (list(map(_text, row)) for row in sheet())


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a sheet stores 5 as 5.0
    return "" if value is None else str(value)


def _openpyxl_sheets(path: Path) -> dict[str, Sheet]:
    import openpyxl

    def rows(title: str) -> Iterator[Sequence[Any]]:
        with path.open("rb") as file:
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)[title]
            sheet.reset_dimensions()  # some programs store wrong ones
            yield from sheet.iter_rows(values_only=True)

    with path.open("rb") as file:
        sheets = openpyxl.load_workbook(file, read_only=True).worksheets
        return {sheet.title: functools.partial(rows, sheet.title) for sheet in sheets}


def _calamine_sheets(path: Path) -> dict[str, Sheet]:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    return {title: book.get_sheet_by_name(title).to_python for title in book.sheet_names}
