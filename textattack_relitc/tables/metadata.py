"""The columns that travel with a text into its record: an id, a gold label and chosen others."""

import json
import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from textattack_relitc.tables.columns import column_names


class ClassNumber(NamedTuple):
    """A gold label that is a number, with what tells its meaning."""

    number: float
    written: str
    names: Sequence[str]  # that a Hugging Face data set lists for its numbers
    column: Set[float]  # all the numbers of its column


@dataclass
class MetadataColumns:
    id: str | None = None
    label: str | None = None
    keep: Sequence[str] = ()
    # A table is read in full before any row is used, so these are complete by then.
    _numbers: set[float] = field(default_factory=set)

    @classmethod
    def of(cls, id: object, label: object, keep: object = ()) -> "MetadataColumns":
        id_name, label_name = (None if name is None else str(name) for name in (id, label))
        return cls(id_name, label_name, column_names(keep))

    @property
    def names(self) -> list[str]:
        named = (self.id, self.label, *self.keep)
        return list(dict.fromkeys(name for name in named if name is not None))

    def keys(
        self, cells: Mapping[str, Any], classes: Sequence[str] | None = None
    ) -> dict[str, Any]:
        """The keys that a row's record gains. `gold_label` is not yet the classifier's name."""
        keys: dict[str, Any] = {}
        if self.id is not None:
            keys["id"] = _plain(cells[self.id])
        if self.label is not None:
            keys["gold_label"] = gold = _plain(cells[self.label])
            if math.isfinite(number := number_of(gold)):
                self._numbers.add(number)
                keys["gold_label"] = ClassNumber(
                    number, str(gold).strip(), classes or (), self._numbers
                )
        if self.keep:
            keys["columns"] = {name: _plain(cells[name]) for name in self.keep}
        return keys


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


def number_of(value: object) -> float:
    """NaN for what is no number."""
    written = str(value).strip().lower()
    try:
        return float({"true": "1", "false": "0"}.get(written, written))
    except ValueError:
        return math.nan
