"""Which of the classifier's classes a table means by a gold label."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.text.label_names import in_words
from textattack_relitc.tables.metadata import ClassNumber, number_of

# How R, spreadsheets, pandas and databases write an empty cell.
_EMPTY = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n")
_POLARITY = {-1: "negative", 0: "neutral", 1: "positive"}


class Gold(NamedTuple):
    label: str | None
    is_guess: bool = False  # a number was taken for a place in the classifier's order


def gold_label(value: Any, labels: Sequence[str], row: int) -> Gold:
    """The classifier's name for a class that a table gives by name or by number."""
    names = {in_words(label): label for label in labels}
    shown = repr(value)
    if isinstance(value, ClassNumber):
        if (gold := _numbered(value, labels, names)) is not None:
            return gold
        shown = value.written
    elif (written := str(value).strip()) in labels and value is not None:
        return Gold(written)
    elif in_words(written) in names and value is not None:
        return Gold(names[in_words(written)])
    elif written.lower() in _EMPTY:
        return Gold(None)
    raise InputError(
        f"The gold label {shown:.40} of row {row} is none of the classifier's classes: "
        f"{', '.join(labels)}. `labels` gives the classes other names."
    )


def _numbered(value: ClassNumber, labels: Sequence[str], names: dict[str, str]) -> Gold | None:
    number, column = value.number, value.column
    if value.names and number in range(len(value.names)):
        if all(in_words(name) in names for name in value.names):
            return Gold(names[in_words(value.names[int(number)])])
        warn_once(
            f"The data set's classes ({', '.join(value.names)}) have other names than the "
            f"classifier's ({', '.join(labels)}), so they are matched by their order."
        )
    if named := [label for label in labels if number_of(label) == number]:
        return Gold(value.written if value.written in named else named[0])
    if -1 in column and len(column) > 1 and column <= _POLARITY.keys() and not value.names:
        # Where -1 fills a class that would else be empty, it does not mark a row with no label.
        signs = {2: [-1, 1], 3: [-1, 0, 1]}.get(len(labels), [])
        if column <= set(signs):
            return _signed(signs.index(int(number)), signs, labels, names)
    if number == -1:  # as Hugging Face marks a row with no label
        return Gold(None)
    if number in range(len(labels)) and all(math.isnan(number_of(label)) for label in labels):
        return Gold(labels[int(number)], is_guess=True)
    return None


def _signed(place: int, signs: list[int], labels: Sequence[str], names: dict[str, str]) -> Gold:
    if all(_POLARITY[sign] in names for sign in signs):
        return Gold(names[_POLARITY[signs[place]]], is_guess=True)
    if len(signs) == 2:
        return Gold(labels[place], is_guess=True)
    raise InputError(
        f"The gold label -1 may be one of the classes {', '.join(labels)}, or mark a row with no "
        "label. Write the classes' names in the column, and leave such a row's cell empty."
    )


def several_labels(value: Any, labels: Sequence[Any]) -> list[Any]:
    """The labels in a cell: a list, or names or numbers joined by `;`, `,` or `|`."""
    if isinstance(value, str) and in_words(value) not in map(in_words, map(str, labels)):
        parts = (part.strip(" '\"") for part in re.split(r"[;,|]", value.strip("[]")))
        value = [part for part in parts if part]
    if not isinstance(value, list):
        return [] if value is None else [value]
    numbers = (number_of(each) for each in value)
    return [
        ClassNumber(number, str(each), (), set()) if math.isfinite(number) else each
        for each, number in zip(value, numbers, strict=True)
    ]
