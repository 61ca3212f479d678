"""The columns that travel with a text into its record: an id, a gold label and chosen others."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from textattack_relitc.core.environment import warn_once
from textattack_relitc.core.errors import InputError


class ClassNumber(NamedTuple):
    """A gold label of a Hugging Face data set, which lists its own names for the numbers."""

    number: int
    names: Sequence[str]


@dataclass(frozen=True)
class Carried:
    id: str | None = None
    label: str | None = None
    keep: Sequence[str] = ()

    @classmethod
    def of(cls, id: str | None, label: str | None, keep: str | Sequence[str]) -> "Carried":
        return cls(id, label, (keep,) if isinstance(keep, str) else tuple(keep))

    @property
    def names(self) -> list[str]:
        named = (self.id, self.label, *self.keep)
        return list(dict.fromkeys(name for name in named if name is not None))

    def keys(
        self, cells: Mapping[str, Any], classes: Sequence[str] | None = None
    ) -> dict[str, Any]:
        """The keys that a row's record gains. `gold_label` is still as the table has it."""
        keys: dict[str, Any] = {}
        if self.id is not None:
            keys["id"] = _plain(cells[self.id])
        if self.label is not None:
            gold = _plain(cells[self.label])
            is_number = classes and isinstance(gold, int) and 0 <= gold < len(classes)
            keys["gold_label"] = ClassNumber(gold, classes or ()) if is_number else gold
        if self.keep:
            keys["columns"] = {name: _plain(cells[name]) for name in self.keep}
        return keys


def check_misclassified(wanted: bool, label_column: str | None) -> None:
    if wanted and label_column is None:
        raise InputError("Picking the misclassified rows needs the label column.")


def class_names(dataset: Any, column: str | None) -> Sequence[str] | None:
    """The names that a Hugging Face data set gives to the numbers of a column."""
    return getattr((getattr(dataset, "features", None) or {}).get(column), "names", None)


def is_missing(value: Any) -> bool:
    """None, NaN, NaT and pandas' NA are how tables spell an empty cell."""
    if isinstance(value, str):
        return False
    import pandas

    return bool(pandas.api.types.is_scalar(value) and pandas.isna(value))


def _plain(value: Any) -> Any:
    """The value as JSON can hold it; a date, for one, becomes a string."""

    def simplified(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else str(other)

    if is_missing(value):
        return None
    return json.loads(json.dumps(value, default=simplified), parse_constant=lambda _: None)


def gold_label(value: Any, labels: Sequence[str], row: int) -> str | None:
    """The classifier's name for a class that a table gives by name or by number."""
    from textattack_relitc.core.text.label_names import in_words

    names = {in_words(label): label for label in labels}
    if isinstance(value, ClassNumber):
        if all(in_words(name) in names for name in value.names):
            return names[in_words(value.names[value.number])]
        warn_once(
            f"The data set's classes ({', '.join(value.names)}) have other names than the "
            f"classifier's ({', '.join(labels)}), so they are matched by their order."
        )
        value = value.number
    written = "" if value is None else str(value).strip()
    if written in labels or in_words(written) in names:
        return written if written in labels else names[in_words(written)]
    number = _number(written)
    if named := [label for label in labels if _number(label) == number]:
        return named[0]
    if not written or number == -1:  # as Hugging Face marks a row with no label
        return None
    if number in range(len(labels)) and all(math.isnan(_number(label)) for label in labels):
        return labels[int(number)]
    raise InputError(
        f"The gold label {value!r:.40} of row {row} is none of the classifier's classes: "
        f"{', '.join(labels)}. `labels` gives the classes other names."
    )


def _number(written: str) -> float:
    try:
        return float({"true": "1", "false": "0"}.get(written.lower(), written))
    except ValueError:
        return math.nan
