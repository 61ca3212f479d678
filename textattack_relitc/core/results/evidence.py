"""What a run's records show of each figure, which is all that a gate may go by.

A row that was not measured could have ended either way, so it widens a figure to a range. A
condition must hold at both ends.
"""

import math
from collections.abc import Mapping, Sequence

from textattack_relitc.core.results.records import UNTRIED, Record
from textattack_relitc.core.results.requirements import Range, unknown
from textattack_relitc.core.results.summary import MEANS, RATES, Summary

Evidence = dict[str, float | Range]

_UNBOUNDED = ("edit_distance", "words_changed", "mask_fraction", "fluency")
_SIGNED = ("similarity", "cosine", "centred_cosine", "content")


def evidence(
    records: Sequence[Record],
    figures: Mapping[str, float],
    counts: Mapping[str, int] | None = None,
) -> Evidence:
    """The run's `figures`. `counts` has the rows behind those means that `score` measured."""
    summary = Summary(records)
    if objection := _objection(records, summary):
        return dict.fromkeys(figures, unknown(objection))
    found: Evidence = dict(figures)
    errors, successes = summary.statuses["error"], summary.statuses["succeeded"]
    for name, count in ({name: summary.count(name) for name in MEANS} | dict(counts or {})).items():
        # BLEU is by definition over the rows that have a reference.
        lacking = errors + (successes - count) * (name != "bleu")
        if name in figures and name not in RATES.values() and lacking:
            found[name] = _mean(name, figures[name], count, lacking)
    if errors:
        cause = f"{errors} of the rows ended in error; --resume tries them again."
        known = [record for record in records if record.misclassified is not None]
        open_rows = sum(r.label is None and r.gold_label is not None for r in _errors(records))
        failed = summary.statuses["failed"]
        found["failed"] = Range(failed, failed + errors, cause)
        if known:
            wrong, total = figures["misclassified"], len(known) + open_rows
            found["misclassified"] = Range(wrong, wrong + open_rows, cause)
            found["accuracy"] = Range((len(known) - wrong) / total, 1 - wrong / total, cause)
    found |= _successes(records) | _outcomes(records, figures)
    return {name: value for name, value in found.items() if name in figures}


def _errors(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record.status == "error"]


def _objection(records: Sequence[Record], summary: Summary) -> str | None:
    """Why the run as a whole shows nothing."""
    if summary.objections:
        return " ".join(summary.objections)
    unread = [r for r in records if r.status in UNTRIED and (r.status == "error" or not r.label)]
    if not records:
        return "It has no rows."
    if len(unread) > summary.attempted or not summary.attempted:
        last = (unread or records)[-1]
        return (
            f"Only {summary.attempted} of its {len(records)} rows were measured. "
            f"Row {last.index}, for one, has the status {last.status}: {last.reason}."
        )
    return None


def _mean(name: str, mean: float, count: int, lacking: int) -> Range:
    least, most = -1 if name in _SIGNED else 0, math.inf if name in _UNBOUNDED else 1
    low, high = ((mean * count + end * lacking) / (count + lacking) for end in (least, most))
    return Range(low, high, f"{lacking} of the rows ended in error, or have no {name}.")


def _is_open(record: Record) -> bool:
    """Whether the row might have succeeded. An audit skips a text that has no explanation."""
    if record.status == "skipped":
        return record.task == "explanation" and record.label is not None
    return record.status not in ("succeeded", "failed")


def _successes(records: Sequence[Record]) -> Evidence:
    found: Evidence = {}
    for task, rate in RATES.items():
        own = [r for r in records if r.task == task and (r.status != "skipped" or _is_open(r))]
        won, unsettled = sum(r.succeeded for r in own), list(filter(_is_open, own))
        labels = {label for r in own for label in (r.label, r.edited_label) if label}
        is_replay = any("replay" in record.extra for record in own)
        if is_replay and all(record.edited is None for record in own):
            found[rate] = found["succeeded"] = unknown("No record has an edit to replay.")
        elif task == "counterfactual" and len(labels) == 1 and not won and not is_replay:
            found[rate] = found["succeeded"] = unknown(
                f"The model gave every text and edit the label {min(labels)}, as a dead model "
                "would. Give texts of all the classes."
            )
        elif unsettled:
            cause = (
                f"{len(unsettled)} of the rows were not searched to the end. Row "
                f"{unsettled[0].index} has the status {unsettled[0].status}: {unsettled[0].reason}."
            )
            found[rate] = Range(won / len(own), (won + len(unsettled)) / len(own), cause)
            found["succeeded"] = Range(won, won + len(unsettled), cause)
    return found


def _outcomes(records: Sequence[Record], figures: Mapping[str, float]) -> Evidence:
    replays = [record.extra["replay"] for record in records if "replay" in record.extra]
    had_fault = [each for each in replays if each["was"]["status"] == "succeeded"]
    if "remains" not in figures:
        return {}
    if not had_fault and all(record.edited is None for record in records):
        return {"remains": unknown("No record has an edit to replay.")}
    unsettled = sum(each["outcome"] in ("new", "undecided") for each in had_fault)
    cause = f"{unsettled} of the stored edits are not shown to be fixed: they are new or undecided."
    return {"remains": Range(figures["remains"], figures["remains"] + unsettled, cause)}
