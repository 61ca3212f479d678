"""Telling a table's header from a title above it and from the data below it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.tables.columns import (
    USUAL_NAMES,
    has_columns,
    is_bookkeeping,
    key_of,
    listed,
    match,
)

HEADER_SEARCH = 20  # rows in which a header may stand, below a title
TOP_ROWS = 2 * HEADER_SEARCH  # the rows below a header help to tell it
NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/ -]*")

Cells = Sequence[str]


class Header(NamedTuple):
    row: int
    names: Cells
    columns: dict[str, int]  # from the name that records use to the position in a row

    @property
    def width(self) -> int:
        """Up to the last named column."""
        return _extent(self.names)


def find_header(source: str, top: Sequence[Cells], wanted: Sequence[str]) -> Header | None:
    """The header among a table's `top` rows. None if no row names the columns.

    Raises `InputError` if one does, but may as well be a title or a row of data.
    """
    named = [at for at, row in enumerate(top[:HEADER_SEARCH]) if has_columns(row, wanted)]
    if not named:
        return None
    at = named[0]
    for later in named[1:]:
        if _is_title(top[at]) and _outranks(top, at, later):
            at = later
    header = Header(at, top[at], match(source, top[at], wanted))
    _check_above(source, top, header, wanted)
    if len(filled(header.names)) == 1:
        _check_below(source, top, header, wanted)
    return header


def note_title(source: str, top: Sequence[Cells], header: Header) -> None:
    if any(map(filled, top[: header.row])):
        log.info("The header of %s is row %d; what is above it is a title.", source, header.row + 1)


def filled(row: Cells) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _extent(row: Cells) -> int:
    return max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0)


def _is_title(row: Cells) -> bool:
    return len(filled(row)) <= 1


def _is_sure(row: Cells) -> bool:
    """A text's column beside one such as `id` or `label` is neither a title nor data."""
    return len(filled(row)) > 1 and any(map(is_bookkeeping, row))


def _is_above_columns(top: Sequence[Cells], at: int) -> bool:
    below = [_extent(row) > 1 for row in top[at + 1 :] if filled(row)]
    return 2 * sum(below) >= len(below)


def _heads_columns(top: Sequence[Cells], at: int) -> bool:
    """Whether the row holds several names and no number, with rows of several cells below it."""
    is_names = len(filled(top[at])) > 1 and not any(map(NUMBER.fullmatch, top[at]))
    return is_names and _is_above_columns(top, at)


def _outranks(top: Sequence[Cells], title: int, later: int) -> bool:
    """Whether a later row is the header, and an earlier one that has the name only its title."""
    if not _heads_columns(top, later):
        return False
    # A lone name after an empty cell is how pandas heads an index and one column.
    is_titled = bool(top[title][0].strip()) and all(map(_is_title, top[:later]))
    return _is_sure(top[later]) or (is_titled and not _is_prose(top[later]))


def _is_prose(row: Cells) -> bool:
    """In prose a space follows each comma."""
    return any(cell.startswith(" ") for cell in row[1:])


def _check_above(source: str, top: Sequence[Cells], header: Header, wanted: Sequence[str]) -> None:
    above = [row for row in top[: header.row] if filled(row)]
    if all(row[0].startswith("# ") for row in above) or (
        _is_sure(header.names) and _is_above_columns(top, header.row)
    ):
        return
    set_off = not filled(top[header.row - 1])
    if len(filled(header.names)) > 1:
        narrower = all(_is_title(row) or _extent(row) < header.width for row in above)
        is_header = (narrower and _heads_columns(top, header.row)) or (set_off and bool(wanted))
    else:
        is_plain = bool(wanted) or USUAL_NAMES[0] in header.columns
        is_header = is_plain and all(map(_is_title, above)) and (set_off or len(above) == 1)
    if not is_header:
        raise InputError(
            f"Cannot tell the header of {source}: row {header.row + 1} has "
            f"{listed(list(header.columns))}, but may be data under the columns "
            f"{listed(above[0])}. Name the column with --text-column, or delete the rows above "
            "the header."
        )


def _check_below(source: str, top: Sequence[Cells], header: Header, wanted: Sequence[str]) -> None:
    """A lone name may be the title of a table whose own header lacks the column."""
    below = [row for row in top[header.row + 1 :] if filled(row)]
    if not below:
        return
    name, first = filled(header.names)[0], below[0]
    is_table = all(len(filled(row)) > header.width for row in below) and not _is_prose(first)
    is_renamed = not wanted and list(map(key_of, filled(first))) == [USUAL_NAMES[0]]
    if _is_sure(first) or (is_table and len(below) > 1) or (is_renamed and key_of(name) != "text"):
        raise InputError(
            f"Cannot tell the header of {source}: {name!r} in row {header.row + 1} may be a title "
            f"above the columns {listed(first)}. Name the column with --text-column, delete the "
            "title, or give each column a name."
        )
