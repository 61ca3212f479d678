"""Signs that a separator has cut a text of a delimited file, or that a quote has merged rows."""

from dataclasses import dataclass, field
from typing import NamedTuple

from textattack_relitc.core.errors import InputError
from textattack_relitc.tables.headers import NUMBER, Header, filled


class RawRow(NamedTuple):
    line: int  # where it begins
    lines: list[str]
    cells: list[str]


@dataclass
class RowChecks:
    """Sees each row once. A sure sign is an `InputError`, and a doubtful one is a note."""

    name: str
    header: Header
    separator: str
    quoted: bool
    spaced: bool
    _lengths: set[int] = field(default_factory=set)
    _first: dict[str, RawRow] = field(default_factory=dict)  # the first row with each sign

    def add(self, row: RawRow) -> None:
        cells, width, places = row.cells, self.header.width, self.header.columns.values()
        is_long, is_short = len(cells) > len(self.header.names), len(cells) < width
        if (
            filled(cells[width:])
            or len(cells) <= max(places)
            or (is_long and len(self.header.names) == 1)
            or (is_short and not self.quoted and '"' in row.lines[0])
        ):
            raise self._misfit(row)
        if len(row.lines) > 1 and self._swallows_rows(row):
            raise InputError(
                f"In {self.name}, a quote at line {row.line} runs on to line "
                f"{row.line + len(row.lines) - 1}, over lines that look like rows of their own. "
                'A text with a quote in it needs quotes around it, and its own doubled ("").'
            )
        # What a separator cut from a text stands in the next cell, and in prose after a space.
        rests = filled([cells[at + 1] for at in places if at + 1 < len(cells)])
        is_prose = not self.spaced and any(rest[0] == " " and rest[1].isalpha() for rest in rests)
        signs = {
            "long": is_long,
            "long with a rest": is_long and bool(rests),
            "short": is_short,
            "prose": is_prose and self.separator != "\t",
            "no prose": bool(rests) and not is_prose,
            "lines": len(row.lines) > 1,
        }
        self._first = {sign: row for sign, seen in signs.items() if seen} | self._first
        self._lengths.add(len(cells))

    def finish(self) -> list[str]:
        first, uneven = self._first, len(self._lengths) > 1
        if uneven and "long with a rest" in first:
            raise self._misfit(first["long with a rest"])
        if "prose" in first and (uneven or "long" in first):
            raise InputError(self._cut(first["prose"]))
        notes = []
        if "prose" in first and "no prose" in first:
            notes.append(self._cut(first["prose"]))
        if row := first.get("short") or (first.get("long") if uneven else None):
            notes.append(f"{self._count(row)}. Check that its text is whole.")
        if row := first.get("lines"):
            notes.append(
                f"In {self.name}, quotes join lines into one row, first at lines {row.line} to "
                f"{row.line + len(row.lines) - 1}."
            )
        return notes

    def _swallows_rows(self, row: RawRow) -> bool:
        """Whether one pair of quotes spans lines of which each alone would make a like row."""
        width = self.header.width
        lines = [line.rstrip("\r\n").split(self.separator) for line in row.lines if line.strip()]
        if width < 2 or "".join(row.lines).count('"') > 2 or min(map(len, lines)) < width:
            return False
        at = next(at for at, cell in enumerate(row.cells) if "\n" in cell or "\r" in cell)
        after = len(row.cells) - 1 - at
        # The other columns are counted from both ends, as the texts between may hold separators.
        others = [cells[:at] + cells[len(cells) - after :] for cells in lines]
        shapes = {tuple(bool(NUMBER.fullmatch(cell)) for cell in cells) for cells in others}
        starts = [
            cell for cells in lines for cell in cells[1 : at + 1] + cells[len(cells) - after :]
        ]
        is_prose = not self.spaced and any(cell.startswith(" ") for cell in starts)
        if len(shapes) > 1 or (is_prose and self.separator != "\t"):
            return False
        return any(shapes.pop()) or all(len(cells) == len(row.cells) for cells in lines)

    def _count(self, row: RawRow) -> str:
        return (
            f"{self.name} has {len(row.cells)} cells at line {row.line} and "
            f"{self.header.width} named columns in its header"
        )

    def _misfit(self, row: RawRow) -> InputError:
        return InputError(
            f"{self._count(row)}; a text with {self.separator!r} or a line break in it needs "
            "quotes, and each column needs a name."
        )

    def _cut(self, row: RawRow) -> str:
        return (
            f"In {self.name}, the text at line {row.line} may be cut at a {self.separator!r}. "
            "A text with one in it needs quotes."
        )
