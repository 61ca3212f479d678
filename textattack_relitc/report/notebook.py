"""Records that a notebook shows as diffs."""

import html
from collections.abc import Iterable

from textattack_relitc.core.results.holes import estimate_note
from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.display import diff_pieces, printable

_SHOWN = 50
_TAGS = {
    "same": "{}",
    "old": '<del style="background:#fbb;color:#000">{}</del>',
    "new": '<ins style="background:#bfb;color:#000">{}</ins>',
}


def _escaped(value: object) -> str:
    return html.escape(printable(str(value)))


def _row(record: Record) -> str:
    diff = "<br>".join(
        "".join(
            _TAGS[kind].format(_escaped(piece))
            for kind, piece in diff_pieces(text, record.edits, name)
        )
        for name, text in text_fields(record.text).items()
    )
    outcome = f"{record.status}: {record.reason}"
    if record.succeeded:
        outcome = f"{record.edited_label}{estimate_note(record.metrics)}"
    cells = [record.index, _escaped(record.label or ""), _escaped(outcome), diff]
    return (
        "<tr>"
        + "".join(f'<td style="text-align:left;white-space:pre-wrap">{c}</td>' for c in cells)
        + "</tr>"
    )


def _table(records: Iterable[Record]) -> str:
    head = "<tr><th>Row</th><th>Label</th><th>Outcome</th><th>Edit</th></tr>"
    # The class keeps MathJax from typesetting what stands between two dollar signs.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{head}{"".join(map(_row, records))}</table>'
    )


class ShownRecord(Record):
    def _repr_html_(self) -> str:
        return _table([self])


class Records(list[Record]):
    """What `explain` and `audit` return: a list of records."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        super().__init__(ShownRecord.from_dict(record.to_dict()) for record in records)

    def _repr_html_(self) -> str:
        figures = "; ".join(f"{label}: {value}" for label, value in Summary(self).rows())
        more = f"<p>The first {_SHOWN} are shown.</p>" if len(self) > _SHOWN else ""
        return f"<p>{figures}</p>{_table(self[:_SHOWN])}{more}"
