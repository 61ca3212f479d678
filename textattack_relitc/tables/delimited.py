"""CSV and its relatives, as people really save them."""

import csv
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.tables.columns import no_such_column
from textattack_relitc.tables.headers import TOP_ROWS, Header, filled, find_header, note_title
from textattack_relitc.tables.row_checks import RawRow, RowChecks

_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Delimited:
    """One way to read a file. `open_delimited` finds the way that fits."""

    path: Path
    name: str
    encoding: str
    separator: str
    header: Header
    quoted: bool = True  # if not, a double quote is a character like any other

    @property
    def spaced(self) -> bool:
        """In a file typed as "id, text", the space after each separator is no part of a text."""
        later = self.header.names[1 : self.header.width]
        return bool(later) and all(name.startswith(" ") for name in later)

    def __iter__(self) -> Iterator[dict[str, str]]:
        for row in self._rows():
            yield {name: row.cells[place] for name, place in self.header.columns.items()}

    def check(self) -> list[str]:
        """Raise `InputError` unless every row fits; return what the user should know of them."""
        checks = RowChecks(self.name, self.header, self.separator, self.quoted, self.spaced)
        for row in self._rows():
            checks.add(row)
        return checks.finish()

    def has_bare_quotes(self) -> bool:
        """Whether a cell holds a quote that a program which quotes cells would have doubled."""
        try:
            return any(
                '"' in "".join(row.cells) and '""' not in "".join(row.lines) for row in self._rows()
            )
        except InputError:
            return False  # the reading with quotes will name this fault

    def _rows(self) -> Iterator[RawRow]:
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        dialect: dict[str, Any] = {"quoting": quoting, "skipinitialspace": self.spaced}
        with self.path.open(encoding=self.encoding, newline="") as file:
            parsed, raw = itertools.tee(file)
            reader = csv.reader(parsed, delimiter=self.separator, strict=True, **dialect)
            line = 1
            try:
                for index, cells in enumerate(reader):
                    lines = list(itertools.islice(raw, reader.line_num + 1 - line))
                    # A lone quoted "" is an empty text, which keeps its place.
                    if index > self.header.row and (cells == [""] or filled(cells)):
                        yield RawRow(line, lines, cells)
                    line = reader.line_num + 1
            except csv.Error as error:
                raise InputError(
                    f"{self.name} has a stray or unclosed quote in the row at line {line}."
                ) from error


def top_rows(path: Path, encoding: str, separator: str) -> list[list[str]]:
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding=encoding, newline="") as file:
        return list(itertools.islice(csv.reader(file, delimiter=separator), TOP_ROWS))


def open_delimited(
    path: Path, name: str, encoding: str, wanted: Sequence[str], likeliest: str
) -> Delimited:
    """The reading under which the header is found and every row fits it."""
    separators = sorted(_SEPARATORS, key=lambda separator: separator != likeliest)
    tops = {separator: top_rows(path, encoding, separator) for separator in separators}
    readings: list[Delimited] = []
    for separator, header in _headers(name, tops, wanted).items():
        ways = [Delimited(path, name, encoding, separator, header)]
        if separator == "\t" and not readings:
            unquoted = Delimited(path, name, encoding, separator, header, quoted=False)
            ways.insert(0 if ways[0].has_bare_quotes() else 1, unquoted)
        readings += ways
    faults = []
    for reading in readings:
        try:
            notes = reading.check()
        except InputError as fault:
            faults.append(fault)
            continue
        if faults:
            how = f"split at {reading.separator!r}" if reading.quoted else "quotes and all"
            log.warning("%s It is read with each line as it stands, %s.", faults[0], how)
        elif not reading.quoted:
            log.info("%s does not quote its cells, so its quotes are part of the texts.", name)
        note_title(name, tops[reading.separator], reading.header)
        for note in notes:
            log.warning("%s", note)
        return reading
    raise faults[0]


def _headers(
    name: str, tops: dict[str, list[list[str]]], wanted: Sequence[str]
) -> dict[str, Header]:
    """By separator. Only a header of one column leaves more than one separator open."""
    headers, refusals = {}, []
    for separator, top in tops.items():
        try:
            if header := find_header(name, top, wanted):
                headers[separator] = header
        except InputError as refusal:
            refusals.append(refusal)
    # A later row may be a text that holds another separator, so the first wide header wins.
    wide = [(h.row, -len(h.names), key) for key, h in headers.items() if len(filled(h.names)) > 1]
    if wide:
        separator = min(wide, key=lambda each: each[:2])[2]
        return {separator: headers[separator]}
    if refusals:
        raise refusals[0]
    if not headers:
        rows = [row for top in tops.values() for row in top[:3]]
        raise no_such_column(name, max(rows, key=lambda row: len(filled(row)), default=[]), wanted)
    widest = max(len(header.names) for header in headers.values())
    return {key: header for key, header in headers.items() if len(header.names) == widest}
