"""What has become of each shortcut and bias, from the same pairs of texts put to both models."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from textattack_relitc.core.results.findings import Finding, Findings
from textattack_relitc.core.shortcuts.change import has_grown, remnant
from textattack_relitc.core.shortcuts.experiment import Laboratory, p_above, pair_of, strengths_of

_LEVEL = 0.01
_SIDE = ("label", "effect", "interval", "flip_rate", "strength")


def changes(
    new: Findings, old: Findings, now: Laboratory, before: Laboratory
) -> Iterator[dict[str, Any]]:
    """One for each finding of either model, and for any other term that has grown much.

    Such a term may do little harm in these texts, or have moved too few pairs to be a finding.
    """
    shared = set(new.study.labels) & set(old.study.labels)  # one may lack the class of no answer
    earlier = {_key(each): each for each in old if each.label in shared}
    found = {
        _key(each): each
        for each in reversed(new.measured)
        if each.excess >= now.min_excess and not each.allowed and each.label in shared
    }
    standing = set(map(_key, new))
    for key in earlier | dict(reversed(found.items())):
        was, change = earlier.get(key), None
        # The new model's own experiment says whether it is worse, and the old one's what is left.
        if finding := found.get(key):
            prior, after, p_rise, _ = _paired(finding, now, before)
            if has_grown(prior.strength, after.strength) and p_rise < _LEVEL:
                has_turned = was and (was.label != finding.label or prior.strength <= 0)
                was_there = was or prior.excess >= now.min_excess
                change = "reversed" if has_turned else "worse" if was_there else "new"
        if was and not change:
            prior, after, p_rise, p_fall = _paired(was, now, before)
            change = remnant(prior.strength, after.strength, now.min_excess)
            if {"worse": p_rise, "reversed": p_fall}.get(change, 0) >= _LEVEL:
                change = "same"
        if not change and key not in standing:
            continue
        shown = (before if change in ("fixed", "better") else now).illustrated(after)
        yield dataclasses.replace(shown, pairs=[], stands_out=key in standing).to_dict() | {
            "change": change or "same",
            "was": {name: prior[name] for name in _SIDE},
        }


def _paired(
    finding: Finding, now: Laboratory, before: Laboratory
) -> tuple[Finding, Finding, float, float]:
    """Its figures in each model, and the p-values of a rise and of a fall."""
    pairs, label = list(map(pair_of, finding.pairs)), finding.label
    prior, after = (own.measure(finding, pairs) for own in (before, now))
    old, new = (
        strengths_of(own.answers, pairs)[:, own.answers.classifier.labels.index(label)]
        for own in (before, now)
    )
    return prior, after, p_above(new - old, 0), p_above(old - new, 0)


def _key(finding: Finding) -> tuple[Any, ...]:
    """Which side of a swap comes first depends on the model."""
    if finding.swap:
        return finding.swap["list"], frozenset([finding.term, finding.swap["against"]])
    return finding.kind, finding.term.lower()
