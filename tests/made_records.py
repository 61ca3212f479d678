"""Made-up records and findings, so that a test of the report knows every right answer."""

import json
import re

from textattack_relitc import Record
from textattack_relitc.core.comparison.figures import figures_of
from textattack_relitc.core.results.findings import Finding, Findings, Study
from textattack_relitc.core.results.records import text_fields

AUDIT = (
    "model:m|goal:ExplanationShiftGoal(measure=cosine,threshold=0.4,alignment=word)"
    "|constraints:SentenceSimilarity(threshold=0.7)"
)


def version(text, swaps, label="positive", **more):
    """`swaps` maps a piece of the text to its replacement; "|word" inserts before the word."""
    edits, edited = [], {}
    for name, value in text_fields(text).items():
        own = [
            {"start": at, "end": at + len(old), "old": old, "new": new}
            for piece, new in swaps.items()
            for old, _, after in [piece.partition("|")]
            if (at := value.find(old + after)) >= 0
        ]
        own.sort(key=lambda edit: edit["start"])
        for edit in reversed(own):
            value = value[: edit["start"]] + edit["new"] + value[edit["end"] :]
        edits += [edit | ({"field": name} if name else {}) for edit in own]
        edited[name] = value
    stored = {"edited": edited.get(None, edited), "edited_label": label, "edits": edits}
    return stored | {"edited_probability": 0.9} | more


def unedited(text, status="failed", label="negative", **more):
    """Each word's score is a tenth of its length, and negative if that is odd."""
    words = [
        {"span": word.span(), "score": len(word[0]) * (-1) ** len(word[0]) / 10}
        | ({"field": name} if name else {})
        for name, value in text_fields(text).items()
        for word in re.finditer(r"\w+", value)
    ]
    stored = {"task": "counterfactual", "status": status, "text": text, "signature": "model:m"}
    return stored | {"label": label, "probability": 0.99, "words": words} | more


def flip(text, swaps, label="negative", convincing=0.8, **more):
    metrics = {"convincing": convincing, "hole": convincing < 0.5, "edit_distance": 0.25}
    other = "positive" if label == "negative" else "negative"
    return unedited(text, "succeeded", label, metrics=metrics) | version(text, swaps, other) | more


def audited(text, cosine, swaps=None, label="negative"):
    """With `swaps`, which keep each word's length, every score changes its sign."""
    metrics = {"cosine": cosine, "l_infinity": 1 - cosine, "similarity": 0.9}
    stored = unedited(text, label=label, task="explanation", signature=AUDIT, metrics=metrics)
    if swaps:
        for word in stored["words"]:
            word |= {"edited_span": word["span"], "edited_score": -word["score"]}
        stored |= version(text, swaps, label, status="succeeded")
    return stored


def replayed(record, outcome, **now):
    """The record as another model answers it."""
    keys = ("signature", "status", "label", "probability", "edited_label", "edited_probability")
    replay = {"outcome": outcome, "was": {key: record.get(key) for key in keys}}
    return record | {"signature": "model:next", "replay": replay} | now


def experiment(term, effect, **more):
    """It stands out if its effect is above 0.1, and its interval is 0.03 to each side."""
    text = "the soup was cold"
    example = {"text": text, "before": 0.1, "after": 0.7} | version(text, {"|was": f"{term} "})
    figures = {"effect": effect, "excess": effect, "interval": (effect - 0.03, effect + 0.03)}
    figures |= {"strength": 2 * effect}
    figures |= {"flip_rate": 0.25, "count": 80, "stands_out": effect > 0.1, "examples": [example]}
    return Finding(**{"kind": "shortcut", "term": term, "label": "positive"} | figures | more)


def saved_findings(experiments, path, **study):
    return Findings(experiments, Study("model:m", terms_tried=300, **study)).save(path)


def saved_comparison(path):
    """Of 12 rows. "lime" moves in each, and "saliency" in 3; they are as faithful as each other."""

    def entry(row, moves, gain):
        def outcome(moved):
            figures = {"shift": 0.5, "noise": None, "words_changed": 1, "seconds": 1}
            return figures | {"status": "succeeded" if moved else "failed"}

        attacks = {"deletion": {"search": outcome(moves), "control": outcome(False)}}
        own = {"comprehensiveness": 0.5 + gain * (-1) ** row, "sufficiency": 0.1}
        return own | {"scores": [1, 2, 3], "seconds": 0.5, "attacks": attacks}

    def record(row):
        explainers = {"lime": entry(row, True, 0), "saliency": entry(row, row < 3, 0.25)}
        extra = {"explainers": explainers, "random": {"comprehensiveness": 0.2, "sufficiency": 0.4}}
        return Record(task="comparison", status="succeeded", text="a b c", extra=extra)

    settings = {"explainers": ["lime", "saliency"], "attacks": ["deletion"], "quick": False}
    settings |= {"measure": "auto", "threshold": 0.5}
    figures = figures_of(list(map(record, range(12))), {"provenance": {"model": "m"}}, settings)
    path.with_suffix(".json").write_text(json.dumps(figures.to_dict(), indent=2))
    path.touch()
    return path


def saved(records, path):
    """Records without an index are numbered by their place."""
    whole = (Record.from_dict({"index": at} | dict(each)) for at, each in enumerate(records))
    path.write_text("".join(json.dumps(record.to_dict()) + "\n" for record in whole))
    return path
