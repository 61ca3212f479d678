"""The HTML report: one file, with its data as JSON that a script puts on the page as text."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from importlib import resources
from typing import Any, TypeVar

from textattack_relitc.core.lexicon.obscenity import obscenities
from textattack_relitc.core.results.checks import Verdict
from textattack_relitc.core.results.findings import Findings
from textattack_relitc.core.results.records import Record
from textattack_relitc.core.text.display import printable
from textattack_relitc.report.contents.checks import describe_check
from textattack_relitc.report.contents.comparisons import describe_comparison
from textattack_relitc.report.contents.findings import describe_findings
from textattack_relitc.report.contents.runs import Run, gather
from textattack_relitc.report.contents.values import MALFORMED, refusal, to_json

Study = TypeVar("Study")

_STYLES = ("theme", "layout", "summary", "findings", "rows", "charts", "print")
# The scripts share one scope. Each uses only those before it while it loads.
_SCRIPTS = (
    *("elements", "wording", "data", "address", "filters", "charts", "passages"),
    *("masks", "sources", "findings", "changes", "check", "comparison", "summary"),
    *("controls", "lists", "plots", "rows", "main"),
)


def render(
    runs: Mapping[str, Iterable[Record]],
    *,
    findings: Mapping[str, Findings] | None = None,
    comparisons: Mapping[str, Mapping[str, Any]] | None = None,
    checks: Mapping[str, Verdict] | None = None,
) -> str:
    """The report as one page that loads nothing from the network.

    Args:
        runs: Each run's records, by the name that the page gives it. They are read once, in order.
        findings: What `shortcuts` found, or a replay of it, by name.
        comparisons: Comparisons of explainers in their stored form, by name.
        checks: Verdicts, by name.

    Returns:
        The page's HTML.

    Raises:
        InputError: A run has no records, or something given is malformed.
    """
    overview: dict[str, Any] = {
        "findings": _described(findings or {}, describe_findings),
        "comparisons": _described(comparisons or {}, describe_comparison),
        "checks": _described(checks or {}, describe_check),
    }
    gathered = gather(runs)
    overview["runs"] = [run.description() for run in gathered]
    rows = "\n".join(_row_elements(place, run) for place, run in enumerate(gathered))
    overview["obscene"] = _obscene(to_json(overview) + rows)
    script = assets(_SCRIPTS, "js")
    slots = {
        "STYLE": assets(_STYLES, "css"),
        "SCRIPT": script,
        "SCRIPT_HASH": script_hash(script),
        "OVERVIEW": to_json(overview),
        "ROWS": rows,
    }
    # In one pass, so that nothing in users' text is taken for a slot.
    return re.sub(r"@([A-Z_]+)@", lambda slot: slots[slot[1]], assets(["page"], "html"))


def _described(
    studies: Mapping[str, Study], describe: Callable[[Study], dict[str, Any]]
) -> list[dict[str, Any]]:
    described = []
    for name, study in studies.items():
        try:
            described.append({"name": printable(name)} | describe(study))
        except MALFORMED as error:
            raise refusal(name, error) from error
    return described


def _obscene(data: str) -> list[str]:
    """The words of the page's JSON that it masks."""
    words = set(re.findall(r"[a-z]+", re.sub(r"\\(?:u....|.)", " ", data).lower()))
    return sorted(word for word in words if obscenities(word))


def _row_elements(place: int, run: Run) -> str:
    """Texts have a line each, so that the page parses only those that it shows."""
    entries, texts = ",".join(run.entries), "\n".join(run.texts)
    return (
        f'<script id="entries-{place}" type="application/json">[{entries}]</script>\n'
        f'<script id="texts-{place}" type="application/jsonl">{texts}</script>'
    )


def script_hash(script: str) -> str:
    """For a content security policy that lets this script run, and no other."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def assets(names: Iterable[str], suffix: str) -> str:
    folder = resources.files(__package__) / "assets"
    return "\n".join((folder / f"{name}.{suffix}").read_text("utf-8") for name in names)
