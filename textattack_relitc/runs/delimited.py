"""CSV and its relatives, as people really save them."""

import csv
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.runs.columns import HEADER_SEARCH, Header, find_header, no_such_column

_SEPARATORS = ",;\t|"


class Delimited:
    """Picks the separator under which the header is found and every row fits it."""

    def __init__(self, path: Path, name: str, encoding: str, wanted: Sequence[str]) -> None:
        csv.field_size_limit(2**31 - 1)
        self.path, self.name, self.encoding = path, name, encoding
        first = "\t" if path.suffix.lower() in (".tsv", ".tab") else ","
        separators = sorted(_SEPARATORS, key=lambda separator: separator != first)
        headers = {s: header for s in separators if (header := find_header(self._top(s), wanted))}
        if not headers:
            rows = [row for separator in separators for row in self._top(separator)[:3]]
            raise no_such_column(name, max(rows, key=len, default=[]), wanted)
        # Only a header of one column leaves the separator open.
        widest = max(header.width for header in headers.values())
        ways = [(s, csv.QUOTE_MINIMAL) for s, header in headers.items() if header.width == widest]
        ways += [("\t", csv.QUOTE_NONE)] if ways[0][0] == "\t" else []
        problems = []
        for self.separator, self.quoting in ways:
            self.header: Header = headers[self.separator]
            # In a file typed as "id, text", the space after each separator is no part of a text.
            later = self._top(self.separator)[self.header.row][1:]
            self.spaced = bool(later) and all(name.startswith(" ") for name in later)
            try:
                sum(1 for _ in self)
            except InputError as problem:
                problems.append(problem)
                continue
            if problems:
                log.warning(
                    "%s It is read with each line as it stands, split at %r.",
                    problems[0],
                    self.separator,
                )
            return
        raise problems[0]

    def _top(self, separator: str) -> list[list[str]]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            return list(itertools.islice(csv.reader(file, delimiter=separator), HEADER_SEARCH))

    def __iter__(self) -> Iterator[dict[str, str]]:
        with self.path.open(encoding=self.encoding, newline="") as file:
            dialect: dict[str, Any] = {"quoting": self.quoting, "skipinitialspace": self.spaced}
            reader = csv.reader(file, delimiter=self.separator, strict=True, **dialect)
            line = 1
            try:
                for index, cells in enumerate(reader):
                    if index > self.header.row and not _is_blank(cells):
                        yield self._fields(cells, line)
                    line = reader.line_num + 1
            except csv.Error as error:
                raise InputError(
                    f"{self.name} has a stray or unclosed quote in the row at line {line}."
                ) from error

    def _fields(self, cells: list[str], line: int) -> dict[str, str]:
        _, width, columns = self.header
        if any(map(str.strip, cells[width:])) or len(cells) <= max(columns.values()):
            raise InputError(
                f"{self.name} has {len(cells)} cells at line {line} and {width} in its header; "
                f"a text with {self.separator!r} in it needs quotes."
            )
        return {name: cells[position] for name, position in columns.items()}


def _is_blank(cells: list[str]) -> bool:
    """A lone quoted "" is an empty text, which keeps its place; other rows of nothing do not."""
    return cells != [""] and not any(map(str.strip, cells))
