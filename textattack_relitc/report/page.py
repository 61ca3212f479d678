"""The HTML report: one file, with its data as JSON that a script puts on the page as text."""

import base64
import hashlib
import itertools
import json
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any

from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.display import printable
from textattack_relitc.report.exports import outcome_of

_FIGURES = ("convincing", "cosine", "l_infinity", "similarity", "edit_distance")


def _line(
    text: str, scores: list[tuple[Sequence[int], float]], marks: list[tuple[int, int]], top: float
) -> list[Any]:
    """[characters, heat from -100 to 100, edited] pieces. They are cut here, because JavaScript
    counts characters differently.
    """
    heat, marked = [0] * len(text), [0] * len(text)
    for (start, end), score in scores:
        heat[start:end] = [round(100 * score / top)] * (end - start)
    for start, end in marks:
        marked[start:end] = [1] * (end - start)
    runs = itertools.groupby(zip(text, heat, marked, strict=False), key=lambda item: item[1:])
    return [[printable("".join(item[0] for item in run)), *key] for key, run in runs]


def _fields(record: Record) -> list[dict[str, Any]]:
    scores = [abs(word.get(key) or 0) for word in record.words for key in ("score", "edited_score")]
    top = max(scores, default=0) or 1
    shown = []
    for name, text in text_fields(record.text).items():
        words = [word for word in record.words if word.get("field") == name]
        edits = [edit for edit in record.edits if edit.get("field") == name]
        before = _line(
            text,
            [(w["span"], w["score"]) for w in words],
            [(e["start"], e["end"]) for e in edits],
            top,
        )
        after = None
        if record.edited is not None:
            growth = itertools.accumulate((len(e["new"]) - len(e["old"]) for e in edits), initial=0)
            marks = [
                (e["start"] + g, e["start"] + g + len(e["new"]))
                for e, g in zip(edits, growth, strict=False)
            ]
            heat = [
                (word["edited_span"], word["edited_score"])
                for word in words
                if word.get("edited_span")
            ]
            after = _line(text_fields(record.edited)[name], heat, marks, top)
        shown.append({"name": name, "before": before, "after": after})
    return shown


def _row(record: Record) -> dict[str, Any]:
    return outcome_of(record) | {
        "fields": _fields(record),
        "swaps": [
            [printable(edit[side].strip().lower()) for side in ("old", "new")]
            for edit in record.edits
        ],
        "figures": {name: record.metrics[name] for name in _FIGURES if name in record.metrics},
    }


def render(runs: Mapping[str, Sequence[Record]]) -> str:
    data = [
        {
            "name": name,
            "task": records[0].task,
            "signatures": list(dict.fromkeys(record.signature for record in records)),
            "summary": Summary(records).rows(),
            "rows": list(map(_row, records)),
        }
        for name, records in runs.items()
    ]
    page, style, script = (
        resources.files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    for slot, content in (("STYLE", style), ("SCRIPT_HASH", digest), ("SCRIPT", script)):
        page = page.replace(f"@{slot}@", content)
    # Last, so that nothing in users' text is taken for a slot; with no "<", it cannot end the tag.
    return page.replace("@DATA@", json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))
