"""Finding the header of a table, and the wanted columns in it."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from textattack_relitc.core.errors import InputError

_USUAL_NAMES = (
    "text",
    "sentence",
    "review",
    "comment",
    "comment_text",
    "tweet",
    "content",
    "message",
)
_USUAL_PAIRS = (("premise", "hypothesis"), ("sentence1", "sentence2"))
HEADER_SEARCH = 20  # rows in which a header may stand, below a title


class Header(NamedTuple):
    row: int
    width: int
    columns: dict[str, int]  # from the name that records use to the position in a row


def _key(name: str) -> str:
    return name.strip().lstrip("\ufeff").casefold()


def match(names: Sequence[str], wanted: Sequence[str]) -> dict[str, int] | None:
    """Where the `wanted` columns are, whatever their case; with none wanted, the usual ones."""
    keys = list(map(_key, names))
    for choice in (
        [wanted]
        if wanted
        else [(_USUAL_NAMES[0],), *_USUAL_PAIRS, *((n,) for n in _USUAL_NAMES[1:])]
    ):
        if all(_key(name) in keys for name in choice):
            return {name: _position(name, names) for name in choice}
    return None


def _position(name: str, names: Sequence[str]) -> int:
    exact = [index for index, other in enumerate(names) if other == name]
    found = exact or [index for index, other in enumerate(names) if _key(other) == _key(name)]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {name!r}. Rename all but one.")
    return found[0]


def find_header(rows: Iterable[Sequence[str]], wanted: Sequence[str]) -> Header | None:
    top = enumerate(itertools.islice(rows, HEADER_SEARCH))
    headers = [
        Header(index, len(row), found) for index, row in top if (found := match(row, wanted))
    ]
    # A title can be the one word "Review", so a row of several names comes first.
    return max(headers, key=lambda header: header.width > 1, default=None)


def no_such_column(source: str, names: Sequence[str], wanted: Sequence[str]) -> InputError:
    missing = [name for name in wanted if _key(name) not in map(_key, names)] or ["text"]
    listed = ", ".join(f"{name!r:.40}" for name in names[:20]) or "none"
    return InputError(
        f"{source} has no column {missing[0]!r}. Its columns: {listed}. "
        "Name one with --text-column. "
        "A table needs a header; a file of one text a line should end in .txt."
    )
