"""Shortcuts and biases as the page shows them: their figures and examples, without the pairs."""

from collections.abc import Mapping
from typing import Any

from textattack_relitc.core.results.findings import Finding, Findings
from textattack_relitc.core.results.migration import config_of
from textattack_relitc.core.results.records import text_fields
from textattack_relitc.core.shortcuts.change import remnant
from textattack_relitc.report.contents import rows
from textattack_relitc.report.contents.outcomes import REPLAYED
from textattack_relitc.report.contents.values import model_of, number, shown, shown_signature


def describe_findings(findings: Findings) -> dict[str, Any]:
    """All that the page says of one file of findings."""
    study = findings.study
    config = config_of(vars(study))
    return {
        "model": model_of(config),
        "signatures": [shown_signature(study.signature)],
        "earlierModel": None if study.replay_of is None else model_of(config, "earlier_model"),
        "texts": len(study.texts),
        "termsTried": int(study.terms_tried),
        "tests": int(study.tests),
        "minExcess": number(study.min_excess),
        "readerAgreement": number(study.reader_agreement),
        "objection": shown(study.objection),
        "hasGold": bool(study.has_gold_labels),
        "groups": [_group(each) for each in study.groups],
        "cautions": list(map(shown, study.cautions)),
        "experiments": list(map(experiment, findings.measured)),
    }


def experiment(finding: Finding) -> dict[str, Any]:
    swap, replay = finding.swap, finding.replay
    return effect(vars(finding)) | {
        "isBias": finding.kind == "bias",
        "term": shown(finding.term),
        "forms": list(map(shown, finding.forms)),
        "category": shown(finding.category),
        "harm": number(finding.harm),
        "allowed": bool(finding.allowed),
        "standsOut": finding.stands_out,
        "undecided": bool(finding.undecided),
        "strength": number(finding.strength),
        "readerStrength": number(finding.reader_strength),
        "occurrences": int(finding.occurrences),
        "p": number(finding.p_value),
        "removal": finding.removal and _removal(finding.removal),
        "swap": swap and _swap(swap),
        "change": replay and _change(finding, replay),
        "was": replay and effect(replay["was"]),
        "examples": list(map(_example, finding.examples)),
    }


def effect(stored: Mapping[str, Any]) -> dict[str, Any]:
    low, high = stored["interval"]
    return {
        "label": shown(stored.get("label")),
        "effect": number(stored["effect"]),
        "interval": [number(low), number(high)],
        "flipRate": number(stored["flip_rate"]),
        "count": int(stored.get("count", 0)),
    }


def _swap(stored: Mapping[str, Any]) -> dict[str, Any]:
    names = {key: shown(stored[key]) for key in ("list", "against")}
    return names | {"isWholeGroup": bool(stored["whole_group"]), "framed": int(stored["framed"])}


def _removal(stored: Mapping[str, Any]) -> dict[str, Any]:
    return effect(stored) | {key: number(stored.get(key)) for key in ("changed", "corrected")}


def _group(stored: Mapping[str, Any]) -> dict[str, Any]:
    counts = {key: int(stored[key]) for key in ("texts", "errors")}
    return counts | {"name": shown(stored["group"])}


def _change(finding: Finding, replay: Mapping[str, Any]) -> str | None:
    """A gate needs only to know that a finding remains. A reader wants to know how much of it."""
    outcome, was = replay["outcome"], replay["was"]
    if outcome not in REPLAYED:
        raise ValueError(f"a replay's outcome is {outcome!r}")
    if outcome == "new" and was.get("stands_out") and was.get("label") != finding.label:
        return "reversed"
    if outcome == "remains":
        left = remnant(was.get("strength", finding.strength), finding.strength, 0.05)
        return "better" if left == "fixed" else left
    return None if outcome == "unchanged" else outcome


def _example(stored: Mapping[str, Any]) -> dict[str, Any]:
    text = stored["text"]
    fields = [rows.Field(shown(name), value, [], []) for name, value in text_fields(text).items()]
    return {
        "texts": rows.Texts(fields, None, None, [rows.version(text, stored)], {}),
        "before": number(stored["before"]),
        "after": number(stored["after"]),
    }
