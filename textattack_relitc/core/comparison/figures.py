"""The figures of a comparison, from its rows. docs/comparing.md describes the stored format."""

import itertools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.results.migration import config_of
from textattack_relitc.core.results.provenance import signature_of
from textattack_relitc.core.results.records import UNTRIED, Record

FORMAT = 1
TASK = "comparison"

Series = list[float]
Entry = dict[str, Any]


@dataclass(frozen=True)
class Figures:
    signature: str
    settings: dict[str, Any]
    rows: dict[str, int]
    table: list[Entry]
    agreement: list[Entry]
    tests: list[Entry]
    config: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        own = {field.name: getattr(self, field.name) for field in fields(Figures)}
        return {"format": FORMAT, "task": TASK} | own


def read_figures(path: str | Path) -> Figures:
    try:
        stored = json.loads(Path(path).read_bytes())
        version = stored["format"] if stored["task"] == TASK else None
        if version == FORMAT:
            stored["config"] = config_of(stored)
            return Figures(**{field.name: stored[field.name] for field in fields(Figures)})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"Cannot read a comparison from {path}: {first_line(error)}") from error
    if version is None:
        raise InputError(f"{path} holds no comparison of explainers.")
    raise InputError(f"{path} has format {version!r}; this release reads {FORMAT}. Upgrade it.")


def figures_of(
    records: Sequence[Record], config: dict[str, Any], settings: dict[str, Any]
) -> Figures:
    """Every figure is over the same rows: those that were neither skipped nor in error."""
    rows = [record.extra for record in records if record.status not in UNTRIED]
    counts = {status: sum(record.status == status for record in records) for status in UNTRIED}
    explainers, attacks = settings["explainers"], settings["attacks"]
    agreement = [_agreement(rows, *pair) for pair in itertools.combinations(explainers, 2)]
    table = [
        {"explainer": name, "attack": attack, "rows": len(rows)}
        | _robustness(rows, name, attack)
        | _faithfulness(rows, name)
        | {"agreement": _mean_agreement(agreement, name)}
        | {"seconds": median(_series(rows, name, "seconds"))}
        for name in explainers
        for attack in attacks
    ]
    families = [("comprehensiveness", None), ("sufficiency", None)]
    if not settings["quick"]:
        families = [("shift_rate", attack) for attack in attacks] + families
    tests = [test for family in families for test in _tests(rows, explainers, *family)]
    signature, counts = signature_of(config["provenance"]), {"compared": len(rows)} | counts
    return Figures(signature, settings, counts, table, agreement, tests, config)


def _series(rows: list[Entry], explainer: str, key: str) -> Series:
    return [row["explainers"][explainer][key] for row in rows]


def _outcomes(rows: list[Entry], explainer: str, attack: str, kind: str) -> list[Entry]:
    return [row["explainers"][explainer]["attacks"][attack][kind] for row in rows]


def _shifted(outcomes: Iterable[Entry]) -> Series:
    return [float(outcome["status"] == "succeeded") for outcome in outcomes]


def _estimate(name: str, values: Series, is_rate: bool = False) -> Entry:
    from textattack_relitc.core.scoring.statistics import RATES, estimate

    found = estimate(RATES[0] if is_rate else name, values) if values else None
    numbers = (found.mean, found.low, found.high) if found else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), numbers, strict=True))


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None


def _robustness(rows: list[Entry], explainer: str, attack: str) -> Entry:
    from textattack_relitc.core.comparison.paired import mcnemar

    searched = list(filter(None, _outcomes(rows, explainer, attack, "search")))
    control = _outcomes(rows, explainer, attack, "control")
    shifted, by_chance = _shifted(searched), _shifted(control)
    undecided = sum(outcome["status"] not in ("succeeded", "failed") for outcome in searched)
    return (
        _estimate("shift_rate", shifted, is_rate=True)
        | _estimate("control_shift_rate", by_chance, is_rate=True)
        | {
            "control_p": mcnemar(shifted, by_chance) if searched else None,
            "shift": _mean(outcome["shift"] for outcome in searched),
            "control_shift": _mean(outcome["shift"] for outcome in control),
            "noise": _mean(outcome["noise"] for outcome in control),
            "words_changed": _mean(outcome["words_changed"] for outcome in searched),
            "inconclusive": undecided if searched else None,
            "search_seconds": _mean(outcome["seconds"] for outcome in searched),
        }
    )


def _faithfulness(rows: list[Entry], explainer: str) -> Entry:
    from textattack_relitc.core.comparison.paired import wilcoxon

    entry: Entry = {}
    for metric in ("comprehensiveness", "sufficiency"):
        own, chance = _series(rows, explainer, metric), [row["random"][metric] for row in rows]
        entry |= _estimate(metric, own)
        entry |= {f"random_{metric}": mean(chance), f"{metric}_p": wilcoxon(own, chance)}
    return entry


def _agreement(rows: list[Entry], first: str, second: str) -> Entry:
    """A row in which either explainer scores all words alike has no rank correlation."""
    from textattack_relitc.core.attribution.shift import rank_correlation

    pairs = [
        (
            np.array(row["explainers"][first]["scores"]),
            np.array(row["explainers"][second]["scores"]),
        )
        for row in rows
    ]
    values = [rank_correlation(a, b) for a, b in pairs if len(a) and np.ptp(a) and np.ptp(b)]
    entry = {"first": first, "second": second, "rows": len(values)}
    return entry | _estimate("rank_correlation", values)


def _mean_agreement(agreement: list[Entry], explainer: str) -> float | None:
    own = (pair for pair in agreement if explainer in (pair["first"], pair["second"]))
    return _mean(pair["rank_correlation"] for pair in own)


def _tests(
    rows: list[Entry], explainers: list[str], metric: str, attack: str | None
) -> list[Entry]:
    from textattack_relitc.core.comparison.paired import holm, mcnemar, wilcoxon

    values = {
        name: _shifted(_outcomes(rows, name, attack, "search"))
        if attack
        else _series(rows, name, metric)
        for name in explainers
    }
    test = mcnemar if attack else wilcoxon
    pairs = list(itertools.combinations(explainers, 2))
    p_values = [test(values[first], values[second]) for first, second in pairs]
    return [
        {"metric": metric, "attack": attack, "first": first, "second": second}
        | {"difference": mean(values[first]) - mean(values[second])}
        | {"test": test.__name__, "p": p, "p_holm": corrected}
        for (first, second), p, corrected in zip(pairs, p_values, holm(p_values), strict=True)
    ]
