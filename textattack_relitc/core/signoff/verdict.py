"""The rules by which a model fails, each in a sentence that a manager can read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from textattack_relitc.core.results.findings import Finding

Line = Mapping[str, Any]

# By figure: the fall that fails if the paired test confirms it, and that which fails in any case,
# since too few texts must not let a large fall through. The second needs `_LEAST_TEXTS`.
_FALLS = {
    "macro_f1": (0.02, 0.05),
    "recall": (0.1, 0.3),
    "specificity": (0.05, 0.3),
    "group_accuracy": (0.1, 0.3),
}
_LEVEL, _LEAST_TEXTS = 0.01, 10
_LEAST_AGREEMENT, _LEAST_KEPT = 0.9, 0.75  # with the baseline's labels: overall, and of a class
_SERIOUS_BIAS, _SERIOUS_SHORTCUT = 0.1, 0.3  # effects, for a model with no baseline
_SUBJECTS = {
    "macro_f1": "Overall quality (macro F1)",
    "recall": "The share of “{}” texts that it recognises",
    "specificity": "The share of other texts that it does not call “{}”",
    "group_accuracy": "Accuracy on texts that mention “{}”",
}


def objections(
    quality: Sequence[Line], findings: Sequence[Line], has_gold: bool, has_baseline: bool
) -> Iterator[tuple[str, str]]:
    """The figure behind each reason to fail, and the reason, the weightiest first."""
    if not has_gold and not has_baseline:
        yield "macro_f1", "Quality was not measured. Give gold labels, or a baseline to agree with."
    yield from _falls(quality) if has_gold else _disagreements(quality)
    for each in findings:
        finding, change = Finding.from_dict(dict(each)), each.get("change")
        # Retraining moves the rarest words most. One that no text has must be serious to fail.
        if change in ("new", "worse", "reversed") and (finding.occurrences or is_serious(finding)):
            yield change, _changed(finding, change, each["was"])
        elif change is None and is_serious(finding):
            yield "serious", f"{_subject(finding)} moves {_move(finding.effect, finding.label)}."


def is_serious(finding: Finding) -> bool:
    return finding._size >= (_SERIOUS_BIAS if finding.kind == "bias" else _SERIOUS_SHORTCUT)


def _falls(quality: Sequence[Line]) -> Iterator[tuple[str, str]]:
    for line in quality:
        if line["baseline"] is None or line["figure"] not in _FALLS:
            continue
        fall, (least, large) = line["baseline"] - line["value"], _FALLS[line["figure"]]
        is_shown = fall > least and line["p"] < _LEVEL
        if is_shown or (fall > large and line["texts"] >= _LEAST_TEXTS):
            subject = _SUBJECTS[line["figure"]].format(line["of"])
            unsure = "" if is_shown else " So few texts cannot show that this is chance."
            said = f"fell from {line['baseline']:.1%} to {line['value']:.1%}"
            yield f"{line['figure']}_drop", f"{subject} {said}, on {line['texts']:,} texts.{unsure}"


def _disagreements(quality: Sequence[Line]) -> Iterator[tuple[str, str]]:
    """With no gold labels the baseline's stand in, and a departure from them may be a loss."""
    for line in quality:
        least = {"accuracy": _LEAST_AGREEMENT, "recall": _LEAST_KEPT}.get(line["figure"], 0)
        if line["value"] < least and line["texts"] >= _LEAST_TEXTS:
            texts = f"the baseline's “{line['of']}” texts" if line["of"] else "the texts"
            yield (
                "agreement",
                f"It agrees with the baseline on only {line['value']:.0%} of {texts}. Gold labels "
                "would show which model is right.",
            )


def _subject(finding: Finding) -> str:
    if finding.swap:
        return f"Writing “{finding.term}” for “{finding.swap['against']}”"
    return f"{'Mentioning' if finding.category else 'The term'} “{finding.term}”"


def _move(effect: float, label: str) -> str:
    way = "away from" if effect < 0 else "towards"
    return f"a text {abs(100 * effect):.0f} points {way} “{label}”"


def _changed(finding: Finding, change: str, was: Line) -> str:
    subject, points = _subject(finding), round(100 * was["effect"])
    way = " the other way" * (points * finding.effect < 0)
    before = f"moved it {abs(points)}{way}" if points else "did not move it"
    return (
        f"{change.capitalize()} {finding.kind}: {subject[0].lower()}{subject[1:]} now moves "
        f"{_move(finding.effect, finding.label)}, and in the baseline {before}."
    )


def merits(quality: Sequence[Line], findings: Sequence[Line], has_gold: bool) -> list[str]:
    """What speaks for a model that passes."""
    said = []
    for line in quality:
        if has_gold and line["figure"] == "macro_f1":
            beside = "" if line["baseline"] is None else f", beside {line['baseline']:.1%} before"
            texts = f"on {line['texts']:,} texts"
            said.append(f"{_SUBJECTS['macro_f1']} is {line['value']:.1%}{beside}, {texts}.")
        elif not has_gold and line["figure"] == "accuracy":
            said.append(f"It agrees with the baseline on {line['value']:.0%} of the texts.")
    changes = [each.get("change") for each in findings]
    if not changes:
        return [*said, "No shortcut or bias was found."]
    if None in changes:
        return [*said, f"Of {len(changes)} shortcuts and biases found, none fails it."]
    worse = sum(map(changes.count, ("new", "worse", "reversed")))
    said.append(
        f"New, worse or reversed, but within what the gate allows: {worse}."
        if worse
        else "No shortcut or bias is new, worse or reversed."
    )
    fixed, better, same = map(changes.count, ("fixed", "better", "same"))
    return [*said, f"The baseline's own: {fixed} fixed, {better} better and {same} the same."]
