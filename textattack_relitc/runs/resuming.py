"""Carrying on from stored records, once they are known to belong to this run."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError, first_line
from textattack_relitc.core.models.allowance import Allowance
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.credentials import without_secrets
from textattack_relitc.core.results.records import CARRIED, Record, text_fields
from textattack_relitc.core.results.signatures import SETTINGS, VERSIONS, differences, parts_of
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.document import Document, ModelInput
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.runs.output import ResultsFile
from textattack_relitc.runs.rows import Row
from textattack_relitc.runs.upgrades import changed_choice

# How far a probability may move between machines, in single and in half precision.
_TOLERANCE, _HALF_TOLERANCE = 1e-3, 2e-2
_CHECKED_AT_ONCE = 256


class _Verdict(NamedTuple):
    """What the classifier said of a text, by a stored record."""

    row: int
    text: ModelInput
    label: str
    probability: float


class _Mismatch(Exception):
    """The stored records are not this run's; the message says why."""


def resume(
    output: ResultsFile, rows: Iterator[Row], attack: RecordingAttack, given: Mapping[str, Any]
) -> tuple[Summary, dict[int, Row]]:
    """The summary of the records that stay, and by position the rows in error, to be done again.

    Each record takes its row from `rows`. `given` has the user's options and the `recipe`.
    """
    summary, retried, current = Summary(), {}, attack.signature
    accepted, verdicts = {current}, []
    try:
        for record in output.stored():
            if record.signature not in accepted:
                _check_settings(record.signature, current, given)
                accepted.add(record.signature)
            row = _row_of(record, next(rows, None))
            if record.status == "error":
                retried[row.position] = row
                continue
            summary.add(record)
            verdicts += _verdicts(record)
            if len(verdicts) >= _CHECKED_AT_ONCE:
                _check_behaviour(attack.goal_function.classifier, verdicts)
                verdicts = []
        _check_behaviour(attack.goal_function.classifier, verdicts)
    except _Mismatch as mismatch:
        raise InputError(
            f"Cannot resume {output.path}: {without_secrets(str(mismatch))}."
        ) from None
    log.info("Resuming after %d rows.", summary.statuses.total() + len(retried))
    if retried:
        log.info("%d of them ended in error, and are done again.", len(retried))
    if changes := differences([*summary.signatures, current]):
        log.warning(
            "%s was begun before an upgrade, and will mix rows that differ in %s. The old rows "
            "keep their signature; --overwrite does all of them anew.",
            output.path,
            ", ".join(changes),
        )
    return summary, retried


def _check_settings(stored: str, current: str, given: Mapping[str, Any]) -> None:
    was, now = parts_of(stored), parts_of(current)
    upgraded = was.get(VERSIONS[0]) != now[VERSIONS[0]]
    # A model is its fingerprint; its name is only how a release or a folder calls it.
    models = [each.get("model", "").rpartition("@")[2] for each in (was, now)]
    for part in ("model", "labels", "seed") if upgraded else SETTINGS:
        if was.get(part) != now[part] and (part != "model" or models[0] != models[1]):
            raise _Mismatch(
                f"it was made with other settings: {part}:{was.get(part)}, "
                f"and now {part}:{now[part]}"
            )
    if upgraded and (change := changed_choice(stored, current, given)):
        raise _Mismatch(f"it was made with other settings: {change}")


def _row_of(record: Record, row: Row | None) -> Row:
    if row is None:
        raise _Mismatch("it has more records than this run has rows")
    if (row.position, row.text) != (record.index, record.text):
        raise _Mismatch(f"it was made from other data; row {row.position} differs")
    if row.carried != {key: record.extra[key] for key in CARRIED if key in record.extra}:
        raise _Mismatch(f"the id, gold label or kept columns of row {row.position} differ")
    return row


def _verdicts(record: Record) -> list[_Verdict]:
    sides = (
        (record.text, record.label, record.probability),
        (record.edited, record.edited_label, record.edited_probability),
    )
    return [
        _Verdict(record.index, Document(tuple(text_fields(text).values())).model_input, label, p)
        for text, label, p in sides
        if text is not None and label is not None and p is not None
    ]


def _check_behaviour(classifier: Classifier, verdicts: list[_Verdict]) -> None:
    """A function or a service can change, and keep its name and its answers to a few probes."""
    weights = classifier.network.model.parameters() if classifier.network else ()
    is_half = any(each.dtype in (torch.float16, torch.bfloat16) for each in weights)
    tolerance = _HALF_TOLERANCE if is_half else _TOLERANCE

    def agrees(verdict: _Verdict, label: str, probability: float) -> bool:
        is_close = math.isclose(verdict.probability, probability, abs_tol=tolerance)
        return label == verdict.label and is_close

    with _asking(classifier):
        answers = classifier.probabilities([verdict.text for verdict in verdicts])
    for verdict, probabilities in zip(verdicts, answers, strict=True):
        chosen = classifier.head.decide(probabilities)
        if agrees(verdict, classifier.labels[chosen], float(probabilities[chosen])):
            continue
        # A stored verdict is of the text alone, and some models answer otherwise in a batch.
        with _asking(classifier):
            alone = classifier.unbatched(verdict.text)
        label = (
            alone.unlisted_label or classifier.labels[classifier.head.decide(alone.probabilities)]
        )
        if not agrees(verdict, label, alone.probability):
            raise _Mismatch(
                f"it was made with another classifier, which gave {verdict.label} "
                f"{verdict.probability:.4g} in row {verdict.row}, where this model gives {label} "
                f"{alone.probability:.4g}"
            )


@contextlib.contextmanager
def _asking(classifier: Classifier) -> Iterator[None]:
    """These texts belong to no row, so no row's cap limits them."""
    capped, classifier.allowance = classifier.allowance, Allowance()
    try:
        yield
    except Exception as error:  # the user's own code
        raise RunError(
            "Cannot check the stored rows against the classifier, which raised "
            f"{type(error).__name__}: {first_line(error)}"
        ) from error
    finally:
        classifier.allowance = capped
