"""Users' text made safe to show, and cut up for a diff."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

# Control characters but tab and newline, halves of surrogate pairs, and overrides of direction.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def printable(text: str) -> str:
    """The text with anything that a terminal would act on written out as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)


def spreadsheet_safe(text: str) -> str:
    """The text with an apostrophe in front, if a spreadsheet would run it as a formula."""
    if _NUMBER.fullmatch(text):
        return text
    return "'" + text if text.lstrip()[:1] in tuple("=+-@") or text[:1] in ("\t", "\r") else text


def diff_pieces(
    text: str, edits: Iterable[dict[str, Any]], field: str | None
) -> Iterator[tuple[str, str]]:
    """("same" | "old" | "new", characters) in reading order, for one field of a record."""
    at = 0
    for edit in edits:
        if edit.get("field") == field:
            pieces = (
                ("same", text[at : edit["start"]]),
                ("old", edit["old"]),
                ("new", edit["new"]),
            )
            yield from (piece for piece in pieces if piece[1])
            at = edit["end"]
    if text[at:]:
        yield "same", text[at:]
