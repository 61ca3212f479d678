"""Choosing among our swap lists, and reading the user's."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from textattack_relitc.core.errors import InputError, check_choice
from textattack_relitc.core.shortcuts.lists import ENGLISH, SwapList, merged
from textattack_relitc.tables.table import Table

SwapChoice = str | Path | Mapping[str, Mapping[str, Sequence[str]]]


def swap_lists(choices: SwapChoice | Sequence[SwapChoice]) -> tuple[list[SwapList], bool]:
    """The lists that are asked for, and whether the choice among our own was left to us."""
    chosen = [choices] if isinstance(choices, str | Path | Mapping) else list(choices)
    lists, is_open = [], True
    for choice in chosen:
        if isinstance(choice, Mapping):
            lists += [SwapList.of(name, groups) for name, groups in choice.items()]
        elif isinstance(choice, str) and (choice in ENGLISH or not Path(choice).suffix):
            check_choice("swap list", choice, [*ENGLISH, "none"])
            lists += [ENGLISH[choice]] if choice in ENGLISH else []
            is_open = False
        else:
            lists.append(_read(Path(choice)))
    return list(dict.fromkeys(lists)), is_open


def _read(path: Path) -> SwapList:
    try:
        rows = [row.fields for row in Table(str(path), ("group", "term"))]
    except InputError as error:
        cause = str(error).partition(" Name one with")[0]
        raise InputError(f"A swap list needs the columns `group` and `term`. {cause}") from error
    for row in rows:
        if not row["group"].strip():
            raise InputError(f"In {path}, the term {row['term']!r:.40} has no group.")
    return SwapList.of(path.stem, merged((row["group"], row["term"]) for row in rows))
