"""A text as HTML for a notebook, with its words coloured by score and its edits marked."""

import html
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from textattack_relitc.core.results.records import Text, text_fields
from textattack_relitc.core.text.display import printable

Entries = Sequence[Mapping[str, Any]]

# The report's colours. They are translucent, and so suit a dark notebook as well as a light one.
_FOR, _AGAINST = "250,165,40", "80,150,250"
_OLD = '<del style="text-decoration:line-through 2px #e0483e">{}</del>'
_NEW = '<ins style="font-weight:700;background:rgba(40,180,90,.3)">{}</ins>'


def escaped(value: object) -> str:
    return html.escape(printable(str(value)))


def label_html(label: str | None, probability: float | None) -> str:
    share = "" if probability is None else f" {probability:.0%}"
    return "" if label is None else f"<b>{escaped(label)}</b>{share}"


def coloured(text: Text, words: Entries, edits: Entries = ()) -> str:
    strongest = max((abs(word["score"]) for word in words), default=0) or 1
    return "<br>".join(
        _field(own, _of_field(words, name), _of_field(edits, name), strongest)
        for name, own in text_fields(text).items()
    )


def _of_field(entries: Entries, name: str | None) -> Entries:
    return [each for each in entries if each.get("field") == name]


def _field(text: str, words: Entries, edits: Entries, strongest: float) -> str:
    scores = {at: word["score"] for word in words for at in range(*word["span"])}

    def stretch(start: int, end: int) -> str:
        pieces = []
        for score, places in itertools.groupby(range(start, end), scores.get):
            piece = escaped("".join(text[at] for at in places))
            if score:
                colour = f"{_AGAINST if score < 0 else _FOR},{0.7 * abs(score) / strongest:.2f}"
                piece = (
                    f'<span title="{score:.3g}" style="background:rgba({colour})">{piece}</span>'
                )
            pieces.append(piece)
        return "".join(pieces)

    shown, done = "", 0
    for edit in edits:
        shown += stretch(done, edit["start"])
        shown += _OLD.format(stretch(edit["start"], edit["end"])) * bool(edit["old"])
        shown += _NEW.format(escaped(edit["new"])) * bool(edit["new"])
        done = edit["end"]
    return f'<span dir="auto">{shown}{stretch(done, len(text))}</span>'


def html_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of cells that are HTML already."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    cell = '<td style="text-align:left;white-space:pre-wrap">{}</td>'
    body = "".join(f"<tr>{''.join(map(cell.format, row))}</tr>" for row in rows)
    # The class keeps MathJax from typesetting what stands between two dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{head}</tr>{body}</table>'
