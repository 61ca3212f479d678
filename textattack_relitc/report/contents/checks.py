"""A verdict as the page shows it."""

from typing import Any

from textattack_relitc.core.results.checks import Verdict
from textattack_relitc.core.results.findings import Finding
from textattack_relitc.report.contents.findings import effect, experiment
from textattack_relitc.report.contents.values import number, shown, shown_signature


def describe_check(check: Verdict) -> dict[str, Any]:
    return {
        "model": shown(check.model),
        "earlierModel": shown(check.baseline),
        "signatures": [shown_signature(check.signature)],
        "passed": check.passed,
        "reasons": list(map(shown, check.reasons)),
        "cautions": list(map(shown, check.cautions)),
        "texts": int(check.texts),
        "hasGold": bool(check.has_gold_labels),
        "minExcess": number(check.config.get("min_excess")),
        "quality": [
            {key: shown(line[key]) for key in ("figure", "of")}
            | {key: number(line[key]) for key in ("texts", "value", "baseline", "p")}
            | {"interval": list(map(number, line["interval"]))}
            for line in check.quality
        ],
        "experiments": [
            experiment(Finding.from_dict(each))
            | {"change": shown(each.get("change")), "was": each.get("was") and effect(each["was"])}
            for each in check.findings
        ],
    }
