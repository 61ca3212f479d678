"""The figures of a run, each with what it means and the rows that it is taken over."""

from collections import Counter
from typing import Any

from textattack_relitc.core.results.records import OUTCOMES
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.report.contents.values import number

Figure = dict[str, Any]

_SEARCHED = "whose search finished"  # neither skipped nor in error

# Name, metric and meaning of each mean over the successes.
_MEANS = {
    "counterfactual": [
        ("Edit distance", "edit_distance", "The share of a text that its edit changes."),
        ("Words masked", "mask_fraction", "The share of a text's words that the search opened."),
    ],
    "explanation": [
        ("Words changed", "words_changed", "How many words it took to move an explanation."),
        (
            "Semantic similarity",
            "similarity",
            "How near the edited text is to the original in meaning; 1 is the same.",
        ),
        (
            "Explanation cosine",
            "cosine",
            "How alike the word scores are before and after; 1 is unchanged.",
        ),
        (
            "Centred cosine",
            "centred_cosine",
            "The same with each text's mean score taken off, as scores with no signs need.",
        ),
    ],
}
_PERCENTAGES = ("edit_distance", "mask_fraction")

_FLAWS = {
    "hole": (
        "Holes",
        "Flips where the classifier changed its mind and a reader probably would not.",
    ),
    "garbled": (
        "Garbled edits",
        "Flips that do not read well. The search failed, not the classifier.",
    ),
    "unclear": (
        "Label unclear",
        "Flips that read well, and whose label a reader may not be sure of.",
    ),
}

_REPLAY_MEANINGS = {
    "counterfactual": {
        "Fixed": "A gain: a misclassified text is now right, an edit that is not known to convince "
        "no longer flips the label, or a convincing one now does.",
        "Remains": "An edit that is not known to convince flips this classifier too.",
        "New": "The text itself gets another label, not known to be right, or its edit flips "
        "only now.",
        "Now missed": "A loss: a convincing edit no longer flips the label.",
    },
    "explanation": {
        "Fixed": "The edit no longer moves the explanation, or a misclassified text is now right.",
        "Remains": "The edit moves this classifier's explanation too.",
        "New": "The text or its edit gets another label, not known to be right, or the edit moves "
        "the explanation only now.",
    },
}
_KEYS = {"Now missed": "lost"}
_REPLAY_RATES = {
    "counterfactual": ("Flip rate", "How often a stored edit flips this classifier."),
    "explanation": ("Shift rate", "How often a stored edit moves this classifier's explanation."),
}


def figures(summary: Summary, outcomes: Counter[str]) -> list[Figure]:
    """The figures that the run has values for. Those that are `minor` tell of the search itself.

    Args:
        summary: Of one task's records.
        outcomes: How many of them have each outcome.
    """
    is_audit = summary.task == "explanation"
    found = _audit_shares(summary) if is_audit else _flip_shares(summary, outcomes)
    successes = summary.statuses["succeeded"]
    for name, metric, meaning in _MEANS[summary.task]:
        rows = "whose explanation moved" if is_audit else "that flipped"
        figure = _mean(name, meaning, summary.mean(metric), successes, rows)
        found.append(
            figure | {"percent": metric in _PERCENTAGES, "minor": metric == "mask_fraction"}
        )
    found += [figure | {"minor": True} for figure in _search_figures(summary)]
    return [figure for figure in found if figure["value"] is not None]


def replay_figures(summary: Summary, outcomes: Counter[str]) -> list[Figure]:
    """The figures of a replay, from the same arguments as `figures`."""
    rows, replayed = "that were replayed", sum(outcomes[outcome] for outcome in OUTCOMES)
    found = [
        _share(name, meaning, outcomes[_KEYS.get(name, name.lower())], replayed, rows)
        for name, meaning in _REPLAY_MEANINGS[summary.task].items()
    ]
    name, meaning = _REPLAY_RATES[summary.task]
    found.append(_share(name, meaning, summary.statuses["succeeded"], summary.attempted, rows))
    return [figure for figure in found if figure["value"] is not None]


def _flip_shares(summary: Summary, outcomes: Counter[str]) -> list[Figure]:
    estimated = summary.count("convincing")
    rows = "that flipped and have an estimate" if outcomes["succeeded"] else "that flipped"
    convincing = _mean(
        "Convincing edits",
        "The share of the flips that a reader is expected to accept: the mean of their estimates.",
        summary.mean("convincing"),
        estimated,
        rows,
    )
    expected = round((summary.mean("convincing") or 0) * estimated, 1)
    return [
        _share(
            "Flip rate",
            "How often the search found an edit that changes the classifier's label.",
            summary.statuses["succeeded"],
            summary.attempted,
        ),
        convincing | {"percent": True, "expected": expected},
        *(
            _share(name, meaning, outcomes[kind], summary.count(f"{kind}_rate"), rows)
            for kind, (name, meaning) in _FLAWS.items()
        ),
    ]


def _audit_shares(summary: Summary) -> list[Figure]:
    return [
        _share(
            "Shift rate",
            "How often a small edit kept the label and moved the explanation past the threshold.",
            summary.statuses["succeeded"],
            summary.attempted,
        ),
        _share(
            "Withstood the search",
            "How often no edit that was tried did so. This is no proof of robustness.",
            summary.statuses["failed"],
            summary.attempted,
        ),
    ]


def _search_figures(summary: Summary) -> list[Figure]:
    tried, changes = summary.mean("candidates"), summary.mean("label_changes")
    label_changes = _mean(
        "Edits that changed the label",
        "The share of the edits tried that had to be discarded for it.",
        changes / tried if tried and changes is not None else None,
        summary.attempted,
    )
    means = [
        ("Explainer's own noise", "noise", "The shift between two seeds, with no edit."),
        ("Queries a row", "queries", "Edited texts that were put to the classifier for a verdict."),
        ("Seconds a row", "seconds", "Wall time, without loading the models."),
    ]
    return [label_changes | {"percent": True}] + [
        _mean(name, meaning, summary.mean(metric), summary.attempted)
        for name, metric, meaning in means
    ]


def _share(name: str, meaning: str, count: int, total: int, rows: str = _SEARCHED) -> Figure:
    value = count / total if total else None
    return _mean(name, meaning, None, total, rows) | {
        "value": value,
        "count": count,
        "percent": True,
    }


def _mean(
    name: str, meaning: str, value: float | None, total: int, rows: str = _SEARCHED
) -> Figure:
    return {"name": name, "meaning": meaning, "value": number(value), "total": total, "rows": rows}
