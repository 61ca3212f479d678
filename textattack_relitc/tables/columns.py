"""Finding the wanted columns among the names of a table's columns."""

import re
from collections.abc import Iterable, Sequence

from textattack_relitc.core.errors import InputError

USUAL_NAMES = (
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
_BOOKKEEPING = re.compile(
    r"(\w+[_ -])?(id|idx|uid|uuid|guid|index|labels?)|label_(text|name)"
    r"|class|sentiment|rating|score|stars|date|timestamp|split"
)


def column_names(given: object) -> list[str]:
    """One column or several. A DataFrame's columns may be numbers, and are known by their text."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [] if given is None else [str(given)]
    return list(map(str, given))


def key_of(name: str) -> str:
    return name.strip().lstrip("\ufeff").casefold()


def is_bookkeeping(name: str) -> bool:
    """Whether a column of this name says something about a text, as an id or a label does."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return _BOOKKEEPING.fullmatch(key_of(words)) is not None


def _choice(names: Sequence[str], wanted: Sequence[str]) -> Sequence[str] | None:
    keys = set(map(key_of, names))
    usual = [USUAL_NAMES[:1], *_USUAL_PAIRS, *((name,) for name in USUAL_NAMES[1:])]
    choices: Sequence[Sequence[str]] = [wanted] if wanted else usual
    return next((each for each in choices if keys.issuperset(map(key_of, each))), None)


def has_columns(names: Sequence[str], wanted: Sequence[str]) -> bool:
    return _choice(names, wanted) is not None


def match(source: str, names: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """Where the `wanted` columns are, whatever their case; with none wanted, the usual ones."""
    if (choice := _choice(names, wanted)) is None:
        raise no_such_column(source, names, wanted)
    return {name: _position(name, names) for name in choice}


def own_names(source: str, names: Sequence[str], wanted: Sequence[str]) -> dict[str, str]:
    """From each wanted column to the source's own name for it."""
    return {name: names[position] for name, position in match(source, names, wanted).items()}


def _position(name: str, names: Sequence[str]) -> int:
    exact = [index for index, other in enumerate(names) if other == name]
    found = exact or [index for index, other in enumerate(names) if key_of(other) == key_of(name)]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {name!r}. Rename all but one.")
    return found[0]


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"{name!r:.40}" for name in names[:20]) or "none"


def no_such_column(source: str, names: Sequence[str], wanted: Sequence[str]) -> InputError:
    missing = [name for name in wanted if key_of(name) not in map(key_of, names)] or ["text"]
    return InputError(
        f"{source} has no column {missing[0]!r}. Its columns: {listed(names)}. "
        "Name one with --text-column. "
        "A table needs a header; a file of one text a line should end in .txt."
    )
