"""Putting stored counterfactuals and audits to another classifier, with no new search."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from textattack_relitc.core.environment import digest, log
from textattack_relitc.core.errors import InputError, RunError
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.credentials import without_secrets
from textattack_relitc.core.results.holes import kind_of_flip
from textattack_relitc.core.results.provenance import METHOD, provenance_of
from textattack_relitc.core.results.records import METADATA, UNTRIED, Record, Text
from textattack_relitc.core.shortcuts import soundness
from textattack_relitc.core.shortcuts.experiment import document_of

_VERDICT = ("signature", "status", "label", "probability", "edited_label", "edited_probability")
_OF_THE_TEXT = (
    *("edit_distance", "words_changed", "mask_fraction", "similarity"),
    *("keep_meaning", "same_meaning"),
)
_OF_THE_FLIP = ("target", "convincing", "hole", "garbled")  # only for the same two labels


def label_names(
    stored: Iterable[str | None], classifier: Classifier, is_open: bool = False
) -> dict[str, str]:
    """The classifier's name for each stored label. It may differ only in case.

    With `is_open`, the classifier may have classes that it has not shown yet.
    """
    own = {label.lower(): label for label in classifier.labels}
    labels = sorted({label for label in stored if label is not None})
    if (unknown := [label for label in labels if label.lower() not in own]) and not is_open:
        raise InputError(
            f"The stored results have the label {unknown[0]!r}, and this model's classes are "
            f"{', '.join(classifier.labels)}. Give its classes the stored names with `labels`."
        )
    return {label: own.get(label.lower(), label) for label in labels}


def replayed_provenance(earlier: Mapping[str, Any], classifier: Classifier) -> dict[str, Any]:
    """The new model, and the method that made the edits."""
    method = {name: earlier[name] for name in METHOD if name in earlier}
    return provenance_of(classifier) | method | {"earlier_model": earlier.get("model", "")}


def replay_records(records: Sequence[Record], answers: Answers, explainer: Any) -> Iterator[Record]:
    """Each has its provenance as its whole `config`."""
    classifier = answers.classifier
    stored = (name for r in records for name in (r.label, r.edited_label, r.gold_label))
    names = label_names(stored, classifier, getattr(classifier.predict, "is_open", False))
    audited = {r.signature: r.config["provenance"] for r in records if r.task == "explanation"}
    if audited:  # only these need TextAttack
        from textattack_relitc.runs.stored_audits import StoredAudit
    audits = {key: StoredAudit(own, classifier, explainer) for key, own in audited.items()}
    for was in records:
        provenance = replayed_provenance(was.config["provenance"], classifier)
        if was.signature in audits:
            provenance["goal"] = audits[was.signature].attack.provenance["goal"]
        if was.status in UNTRIED and was.edited is None:
            now = Record(task=was.task, status=was.status, reason=was.reason, text=was.text)
        elif was.task == "explanation" and was.edited is not None:
            ask = functools.partial(_audited, was, audits[was.signature], answers)
            key = ("audit", digest(was.signature, was.text, was.edits))
            now = Record.from_dict(answers.journal.recall(key, ask))
        else:
            now = _classified(was, answers, names)
        now.index, now.extra["config"] = was.index, {"provenance": provenance}
        now.extra |= {key: was.extra[key] for key in METADATA if key in was.extra}
        if was.gold_label is not None:
            now.extra["gold_label"] = names[was.gold_label]
        earlier = {key: getattr(was, key) for key in _VERDICT}
        earlier["signature"] = without_secrets(was.signature)
        now.extra["replay"] = {"outcome": _outcome(was, now, names), "was": earlier}
        yield now


def check_model(old: Sequence[Record], new: Sequence[Record], answers: Answers) -> None:
    """Refuse a model whose classes are renamed. One that no longer classifies has fixed nothing."""
    rows = [(was, now) for was, now in zip(old, new, strict=True) if was.label and now.label]
    given = {label for _, now in rows for label in (now.label, now.edited_label) if label}
    if getattr(answers.classifier.predict, "is_open", False):
        _check_names([was for was, _ in rows], given)
    wanted = [(was.gold_label or was.label or "").lower() for was, _ in rows]
    before, after = ([(row[side].label or "").lower() for row in rows] for side in (0, 1))
    texts = [document_of(was.text) for was, _ in rows]
    objection = soundness.why_dead(answers, texts, given) or soundness.why_worse(
        wanted, after, soundness.recalls(wanted, before)
    )
    if objection:
        log.warning("%s", objection)
        for _, now in rows:
            replay = now.extra["replay"]
            replay["objection"] = objection
            replay["outcome"] = "undecided" if replay["outcome"] == "fixed" else replay["outcome"]


def _check_names(old: Sequence[Record], given: set[str]) -> None:
    """A model of labels only lists no classes, so its answers must show that they are the same."""
    known = {name for r in old for name in (r.label, r.edited_label, r.gold_label) if name}
    known |= {n for r in old for n in r.config["provenance"].get("labels", ())}
    strange = sorted(name for name in given if not any(_same(name, own) for own in known))
    lost = sorted({r.label or "" for r in old if not any(_same(r.label, n) for n in given)})
    if strange and lost:
        raise InputError(
            f"The stored results have the label {lost[0]!r}, which this model never gives, and it "
            f"answers {strange[0]!r}, which they lack. Make it answer with the stored names."
        )


def _outcome(was: Record, now: Record, names: Mapping[str, str]) -> str | None:
    if now.label is None:
        return None
    if was.label is not None and not _same(now.label, names[was.label]):
        if not _same(now.label, now.gold_label):
            return "new"
        if not now.succeeded:
            return "fixed"
    if now.status in UNTRIED:  # the model's explanation of the text is empty
        return "undecided"
    if now.task == "explanation" and _flips(now):
        return "remains" if _flips(was) else "new"
    if _convinces(was):  # a model is right to follow such an edit
        return {(True, False): "lost", (False, True): "fixed"}.get(
            (was.succeeded, now.succeeded), "unchanged"
        )
    had_fault = was.succeeded or _flips(was)
    if now.succeeded:
        return "remains" if had_fault else "new"
    return "fixed" if had_fault else "unchanged"


def _convinces(record: Record) -> bool:
    return record.task == "counterfactual" and kind_of_flip(record.metrics) == "convincing"


def _same(label: str | None, other: str | None) -> bool:
    return (label or "").lower() == (other or "").lower()


def _flips(record: Record) -> bool:
    return record.edited_label not in (None, record.label)


def _verdict(text: Text, answers: Answers) -> tuple[str, float]:
    label, probability, _ = answers.unbatched(document_of(text))
    return label, float(f"{probability:.6g}")


def _classified(was: Record, answers: Answers, names: Mapping[str, str]) -> Record:
    now = Record(task=was.task, status=was.status, reason=was.reason, text=was.text, queries=1)
    now.label, now.probability = _verdict(was.text, answers)
    if was.edited is None:
        return now
    now.edited, now.edits, now.queries = was.edited, was.edits, 2
    now.edited_label, now.edited_probability = _verdict(was.edited, answers)
    now.status = "succeeded" if _flips(now) else "failed"
    now.reason = None if _flips(now) else "the stored edit does not change this model's label"

    def is_same_flip(stored: Mapping[str, Any], label: str | None) -> bool:
        return (
            names.get(was.label or ""),
            names.get(stored["edited_label"], stored["edited_label"]),
        ) == (now.label, label)

    # An estimate is of the edit's meant label, so it stays where the model misses the edit.
    meant = {"edited_label": was.edited_label if _flips(was) else was.metrics.get("target")}
    is_missed = not now.succeeded and names.get(was.label or "") == now.label
    kept = _OF_THE_TEXT + _OF_THE_FLIP * (is_missed or is_same_flip(meant, now.edited_label))
    now.metrics = {key: value for key, value in was.metrics.items() if key in kept}
    if now.succeeded and "counterfactuals" in was.extra:
        now.extra["counterfactuals"] = []
        for stored in was.extra["counterfactuals"]:
            label, probability = _verdict(stored["edited"], answers)
            dropped = () if is_same_flip(stored, label) else _OF_THE_FLIP
            own = {key: value for key, value in stored.items() if key not in dropped}
            if label != now.label:
                own |= {"edited_label": label, "edited_probability": probability}
                now.extra["counterfactuals"].append(own)
    return now


def _audited(was: Record, audit: Any, answers: Answers) -> dict[str, Any]:
    now = audit.record_of(was)
    if now.status == "error":  # a partial replay could pass a gate
        raise RunError(f"Row {was.index} could not be replayed: {now.reason}")
    if now.status == "skipped":  # kept, so that it can be put to the next model
        now.edited, now.edits = was.edited, was.edits
    elif not now.succeeded and was.edited is not None:
        now.status, now.edited, now.edits = "failed", was.edited, was.edits
        now.edited_label, now.edited_probability = _verdict(was.edited, answers)
        moves = "changes this model's label" if _flips(now) else "moves its explanation too little"
        now.reason = f"the stored edit {moves}"
    now.metrics = {k: v for k, v in was.metrics.items() if k in _OF_THE_TEXT} | now.metrics
    return now.to_dict()
