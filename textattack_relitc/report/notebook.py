"""Records that a notebook shows as diffs."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results import requirements
from textattack_relitc.core.results.evidence import evidence
from textattack_relitc.core.results.holes import estimate_note
from textattack_relitc.core.results.records import Record
from textattack_relitc.core.results.summary import FIGURES, Summary
from textattack_relitc.core.results.writing import write_whole
from textattack_relitc.report import exports, page
from textattack_relitc.report.coloured import coloured, escaped, html_table, label_html

if TYPE_CHECKING:
    import pandas

_SHOWN = 50


def _row(record: Record) -> list[str]:
    outcome = escaped(f"{record.status}: {record.reason}")
    if record.succeeded:
        outcome = label_html(record.edited_label, record.edited_probability)
        outcome += escaped(estimate_note(record.metrics))
    if replay := record.extra.get("replay"):
        outcome = f"{escaped(replay['outcome'] or 'not replayed')}; {outcome}"
    label = label_html(record.label, record.probability)
    label += escaped(f" (should be {record.gold_label})") * bool(record.misclassified)
    name = escaped(record.index if record.id is None else record.id)
    return [name, label, outcome, coloured(record.text, record.words, record.edits)]


def _table(records: Iterable[Record]) -> str:
    return html_table(("Row", "Label", "Outcome", "Edit"), map(_row, records))


class ShownRecord(Record):
    def _repr_html_(self) -> str:
        return _table([self])


class Records(list[Record]):
    """What `explain` and `audit` return: a list of records, which a notebook shows as diffs.

    Args:
        records: Any records, such as those of `read_records`.

    Example:
        >>> Records(read_records("results.jsonl")).to_pandas()
    """

    def __init__(self, records: Iterable[Record] = ()) -> None:
        super().__init__(ShownRecord.from_dict(record.to_dict()) for record in records)

    def misclassified(self) -> "Records":
        """The records whose label is not their gold label.

        Raises:
            InputError: If the run had no `label_column`.
        """
        if self and not any("gold_label" in record.extra for record in self):
            raise InputError("These records have no gold labels. Run with label_column.")
        return Records(record for record in self if record.misclassified)

    def to_pandas(self) -> "pandas.DataFrame":
        """A table with a row for each record: its outcome, texts, metrics and kept columns."""
        import pandas

        rows = exports.flat_rows(self)
        table = pandas.DataFrame(rows)
        for name in table.select_dtypes("float"):
            # Beside a gap, pandas makes floats of whole numbers, and a long id loses digits.
            cells = [row.get(name) for row in rows]
            if any(isinstance(cell, int) and abs(cell) > 2**53 for cell in cells):
                table[name] = pandas.Series(cells, dtype=object)
        return table

    def summary(self) -> dict[str, float]:
        """The run's figures, such as `flip_rate`, by the names that `require` takes."""
        return Summary(self).figures()

    def require(self, *conditions: str) -> None:
        """Check a release gate.

        Args:
            *conditions: Such as `"flip_rate<=0.2"`, on the figures of `summary`.

        Raises:
            RequirementError: If a condition does not hold, or the run does not show that it does.
            InputError: If a condition cannot be read, or names no figure.
        """
        requirements.enforce(
            requirements.parse(conditions, FIGURES), evidence(self, self.summary())
        )

    def save(self, path: str | Path) -> Path:
        """Write the records, replacing any file of that name.

        Args:
            path: A `.jsonl` file, which every command reads, or a `.csv` file for a spreadsheet.

        Returns:
            The file's path.

        Raises:
            InputError: If the name promises another format.
        """
        suffix = Path(path).suffix.lower()
        if suffix == ".csv":
            return write_whole(path, exports.to_csv(exports.flat_rows(self)), "utf-8-sig")
        if suffix not in (".jsonl", ".json"):
            raise InputError(f"The name must end in .jsonl or .csv: {path}")
        return write_whole(path, exports.to_json_lines([record.to_dict() for record in self]))

    def report(self, path: str | Path) -> Path:
        """Write the HTML report, and return its path.

        Raises:
            InputError: If there are no records.
        """
        return write_whole(path, page.render({Path(path).stem: self}))

    def _repr_html_(self) -> str:
        figures = "; ".join(f"{label}: {value}" for label, value in Summary(self).rows())
        more = f"<p>The first {_SHOWN} are shown.</p>" if len(self) > _SHOWN else ""
        return f"<p>{figures}</p>{_table(self[:_SHOWN])}{more}"
