"""Putting stored counterfactuals and audits to another classifier, with no new search."""

import ast
import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from textattack.search_methods import SearchMethod
from textattack.transformations import Transformation

from textattack_relitc.core import attribution
from textattack_relitc.core.attribution.shift import BY_SIGN
from textattack_relitc.core.environment import DEFAULT_SEED, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.credentials import without_secrets
from textattack_relitc.core.results.records import CARRIED, UNTRIED, Record, Text, text_fields
from textattack_relitc.core.results.signatures import parts_of
from textattack_relitc.core.shortcuts import soundness
from textattack_relitc.core.shortcuts.answers import Answers
from textattack_relitc.core.shortcuts.experiment import document_of
from textattack_relitc.core.text.document import Edit
from textattack_relitc.goal_functions.explanation_shift import ExplanationShiftGoal
from textattack_relitc.host.attack import RecordingAttack
from textattack_relitc.host.model_signature import model_signature
from textattack_relitc.host.texts import edited_text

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


def replay_records(
    records: Sequence[Record], classifier: Classifier, explainer: attribution.ExplainerChoice
) -> Iterator[Record]:
    stored = (name for r in records for name in (r.label, r.edited_label, r.gold_label))
    names = label_names(stored, classifier, getattr(classifier.predict, "is_open", False))
    answers = Answers(classifier)
    audited = {record.signature for record in records if record.task == "explanation"}
    audits = {signature: _audit(signature, classifier, explainer) for signature in audited}
    for was in records:
        if was.status in UNTRIED and was.edited is None:
            now = Record(task=was.task, status=was.status, reason=was.reason, text=was.text)
        elif was.task == "explanation" and was.edited is not None:
            now = _audited(was, audits[was.signature], answers)
        else:
            now = _classified(was, answers, names)
        now.index, now.signature = was.index, _signature(was.signature, classifier, audits)
        now.extra |= {key: was.extra[key] for key in CARRIED if key in was.extra}
        if was.gold_label is not None:
            now.extra["gold_label"] = names[was.gold_label]
        earlier = {key: getattr(was, key) for key in _VERDICT}
        earlier["signature"] = without_secrets(was.signature)
        now.extra["replay"] = {"outcome": _outcome(was, now, names), "was": earlier}
        yield now


def check_model(old: Sequence[Record], new: Sequence[Record], classifier: Classifier) -> None:
    """Refuse a model whose classes are renamed. One that no longer classifies has fixed nothing."""
    rows = [(was, now) for was, now in zip(old, new, strict=True) if was.label and now.label]
    given = {label for _, now in rows for label in (now.label, now.edited_label) if label}
    if getattr(classifier.predict, "is_open", False):
        _check_names([was for was, _ in rows], given)
    wanted = [(was.gold_label or was.label or "").lower() for was, _ in rows]
    before, after = ([(row[side].label or "").lower() for row in rows] for side in (0, 1))
    texts = [document_of(was.text) for was, _ in rows]
    objection = soundness.why_dead(Answers(classifier), texts, given) or soundness.why_worse(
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
    known |= {n for r in old for n in parts_of(r.signature).get("labels", "").split(",")}
    strange = sorted(name for name in given if not any(_same(name, own) for own in known))
    lost = sorted({r.label or "" for r in old if not any(_same(r.label, n) for n in given)})
    if strange and lost:
        raise InputError(
            f"The stored results have the label {lost[0]!r}, which this model never gives, and it "
            f"answers {strange[0]!r}, which they lack. Make it answer with the stored names."
        )


def _signature(stored: str, classifier: Classifier, audits: Mapping[str, RecordingAttack]) -> str:
    """The new model, and the search that made the edits."""
    parts = parts_of(without_secrets(stored)) | parts_of(model_signature(classifier))
    if stored in audits:
        parts["goal"] = parts_of(audits[stored].signature)["goal"]
    return "|".join(f"{name}:{value}" for name, value in parts.items())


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
    had_fault = was.succeeded or _flips(was)
    if now.succeeded:
        return "remains" if had_fault else "new"
    return "fixed" if had_fault else "unchanged"


def _same(label: str | None, other: str | None) -> bool:
    return (label or "").lower() == (other or "").lower()


def _flips(record: Record) -> bool:
    return record.edited_label not in (None, record.label)


def _verdict(text: Text, answers: Answers) -> tuple[str, float]:
    label, probability, _ = answers.alone(document_of(text))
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
        return (names.get(was.label or ""), names.get(stored["edited_label"])) == (now.label, label)

    kept = _OF_THE_TEXT + _OF_THE_FLIP * is_same_flip(was, now.edited_label)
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


class _StoredEdit(SearchMethod):
    """A search whose only candidate is the edit that it is handed."""

    is_black_box = True
    edits: Sequence[Edit] = ()

    def perform_search(self, initial_result: Any) -> Any:
        text = edited_text(initial_result.attacked_text, self.edits, _NoTransformation())
        return self.get_goal_results([text])[0][0]


class _NoTransformation(Transformation):
    def _get_transformations(self, current_text: Any, indices_to_modify: Any) -> list[Any]:
        return []


def _audit(
    signature: str, classifier: Classifier, explainer: attribution.ExplainerChoice
) -> RecordingAttack:
    """The stored audit's goal, on this classifier."""
    parts = parts_of(signature)
    found = re.search(r"explainer=([\w:]+)(?:\((.*?)\))?(.*)", parts.get("goal", ""))
    name, written, rest = found.groups("") if found else ("an unknown one", "", "")
    if explainer is None:
        kind: Any = getattr(attribution, name, None)
        if not dataclasses.is_dataclass(kind) or not isinstance(kind, type):
            raise InputError(f"The audit's explainer ({name}) is not ours: give it as `explainer`.")
        known = {field.name for field in dataclasses.fields(kind) if field.init}
        built: Any = kind(**{k: v for k, v in _settings(written).items() if k in known})
        explainer = built
    own = {k: v for k, v in _settings(rest).items() if k in ("measure", "threshold", "alignment")}
    goal = ExplanationShiftGoal(classifier, explainer=explainer, **own)
    if type(goal.explainer).__name__ != name and goal.measure in ("cosine", "centred-cosine"):
        goal.asked_measure = BY_SIGN  # which of the two is fair depends on the explainer
    seed = int(parts.get("seed", DEFAULT_SEED))
    return RecordingAttack(goal, [], _NoTransformation(), _StoredEdit(), seed=seed)


def _settings(written: str) -> dict[str, Any]:
    def value_of(value: str) -> Any:
        try:
            return ast.literal_eval(value)
        except (ValueError, SyntaxError):
            return value

    return {key: value_of(value) for key, value in re.findall(r"(\w+)=([^,()]+)", written)}


def _audited(was: Record, audit: RecordingAttack, answers: Answers) -> Record:
    fields = text_fields(was.text)
    starts = dict(zip(fields, document_of(was.text).starts, strict=True))
    audit.search_method.edits = [
        Edit(start + edit["start"], start + edit["end"], edit["new"])
        for edit in was.edits
        for start in [starts[edit.get("field")]]
    ]
    now = audit.attack({name or "text": text for name, text in fields.items()}).record
    if now.status == "skipped":  # kept, so that it can be put to the next model
        now.edited, now.edits = was.edited, was.edits
    elif now.status not in ("succeeded", "error") and was.edited is not None:
        now.status, now.edited, now.edits = "failed", was.edited, was.edits
        now.edited_label, now.edited_probability = _verdict(was.edited, answers)
        moves = "changes this model's label" if _flips(now) else "moves its explanation too little"
        now.reason = f"the stored edit {moves}"
    now.metrics = {k: v for k, v in was.metrics.items() if k in _OF_THE_TEXT} | now.metrics
    return now
