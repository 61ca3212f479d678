"""Carrying on from stored work, once it is known to belong to this run."""

import contextlib
import math
import random
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch

from textattack_relitc.configs.jobs import CONFIGS
from textattack_relitc.core.environment import VERSION, log
from textattack_relitc.core.errors import InputError, RunError, first_line
from textattack_relitc.core.models.allowance import Allowance
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.journal import Key
from textattack_relitc.core.results.provenance import METHOD, differences, printed, printed_part
from textattack_relitc.core.results.records import METADATA, Record, text_fields
from textattack_relitc.core.text.document import Document, ModelInput
from textattack_relitc.runs.output import ResultsFile
from textattack_relitc.tables.rows import Row

# How far a probability may move between machines, in single and in half precision.
_TOLERANCE, _HALF_TOLERANCE = 1e-3, 2e-2
_CHECKED_AT_ONCE = 256
_SAMPLE = 32


class _Verdict(NamedTuple):
    """What the classifier said of a text, by a stored record."""

    place: str
    text: ModelInput
    label: str
    probability: float


class _Mismatch(Exception):
    """The stored records are not this run's; the message says why."""


@contextlib.contextmanager
def refusing(path: object) -> Iterator[None]:
    try:
        yield
    except _Mismatch as mismatch:
        raise InputError(
            f"Cannot resume {path}: {mismatch}. Choose another output, or --overwrite this one."
        ) from None


def stored_records(
    output: ResultsFile, rows: Iterator[Row], job: Any, options: dict[str, Any]
) -> Iterator[tuple[Record, Row]]:
    """Each stored record, with the row that it takes from `rows`."""
    current, count, errors = options | {"provenance": job.provenance}, 0, 0
    accepted, verdicts = list[dict[str, Any]](), []
    with refusing(output.path):
        for count, record in enumerate(output.stored(), start=1):  # noqa: B007
            if record.config not in accepted:
                check_config(record.config, current)
                accepted.append(record.config)
            yield record, _row_of(record, next(rows, None))
            errors += record.status == "error"
            verdicts += _verdicts(record) if record.status != "error" else []
            if len(verdicts) >= _CHECKED_AT_ONCE:
                _check_behaviour(job.classifier, verdicts)
                verdicts = []
        _check_behaviour(job.classifier, verdicts)
    log.info("Resuming after %d rows.", count)
    if errors:
        log.info("%d of them ended in error, and are done again.", errors)
    if changes := differences([each["provenance"] for each in (*accepted, current)]):
        log.warning(
            "%s was begun before an upgrade, and will mix rows that differ in %s.",
            output.path,
            ", ".join(changes),
        )


def check_config(stored: Mapping[str, Any], current: Mapping[str, Any]) -> None:
    """The job, its options, the model and the method must be the same. Versions may differ."""
    if stored.get("job") != current["job"]:
        raise _Mismatch(f"it was not made by `{current['job']}`")
    # The options of a migrated file are a reconstruction, and its method tells all that is known.
    for name, declaration in CONFIGS[current["job"]].declarations().items():
        before, after = stored.get(name), current.get(name)
        if declaration.scope == "method" and before != after and not stored.get("migrated"):
            raise _Mismatch(
                f"it was made with other settings: {name}={printed(before)}, "
                f"and now {name}={printed(after)}"
            )
    was, now = stored["provenance"], current["provenance"]
    if "data" in now:
        if was.get("data") != now["data"]:
            raise _Mismatch("it was made from other data")
        if list(map(_fingerprint, was["models"])) != list(map(_fingerprint, now["models"])):
            raise _Mismatch("it was made with another classifier")
        return
    for part in ("model", "labels", *METHOD):
        before, after = printed_part(was, part), printed_part(now, part)
        if before == after or (part == "model" and _fingerprint(before) == _fingerprint(after)):
            continue
        if part in METHOD and was.get("relitc") != VERSION:
            raise _Mismatch(
                f"release {was.get('relitc')} began it with other settings for its {part} than "
                "this run has. If the command is the same, only that release can finish it"
            )
        raise _Mismatch(f"it was made with other settings: {part}:{before}, and now {part}:{after}")


def _fingerprint(identity: str) -> str:
    """A model's name is only how a release or a folder calls it."""
    return identity.rpartition("@")[2]


def check_answers(classifier: Classifier, answers: Mapping[Key, Any], number: int) -> None:
    """Ask again for a sample of a journal's answers, as `Answers` keeps them."""
    # A model of labels only may have shown more classes since, which moves their places.
    is_open, verdicts = getattr(classifier.predict, "is_open", False), []
    for (kind, *fields), own in answers.items():
        if kind == f"batch {number}" and not is_open:
            own = classifier.labels[own[1]], own[0][own[1]]
        elif kind != f"text {number}":
            continue
        verdicts.append(_Verdict("a stored text", Document(tuple(fields)).model_input, *own[:2]))
    _check_behaviour(classifier, random.Random(0).sample(verdicts, min(_SAMPLE, len(verdicts))))


def _row_of(record: Record, row: Row | None) -> Row:
    if row is None:
        raise _Mismatch("it has more records than this run has rows")
    if (row.position, row.text) != (record.index, record.text):
        raise _Mismatch(f"it was made from other data; row {row.position} differs")
    if row.metadata != {key: record.extra[key] for key in METADATA if key in record.extra}:
        raise _Mismatch(f"the id, gold label or kept columns of row {row.position} differ")
    return row


def _verdicts(record: Record) -> list[_Verdict]:
    sides = (
        (record.text, record.label, record.probability),
        (record.edited, record.edited_label, record.edited_probability),
    )
    return [
        _Verdict(
            f"row {record.index}", Document(tuple(text_fields(text).values())).model_input, label, p
        )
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
            answer = classifier.unbatched(verdict.text)
        label = (
            answer.unlisted_label or classifier.labels[classifier.head.decide(answer.probabilities)]
        )
        if not agrees(verdict, label, answer.probability):
            raise _Mismatch(
                f"it was made with another classifier, which gave {verdict.label} "
                f"{verdict.probability:.4g} in {verdict.place}, where this model gives {label} "
                f"{answer.probability:.4g}"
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
