"""The HTML report: one file, with its data as JSON that a script puts on the page as text."""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from importlib import resources

from textattack_relitc.core.results.records import Record
from textattack_relitc.report.contents.runs import Run, gather
from textattack_relitc.report.contents.values import to_json

_STYLES = ("theme", "layout", "summary", "rows", "charts", "print")
# The scripts share one scope. Each uses only those before it while it loads.
_SCRIPTS = (
    *("elements", "wording", "data", "address", "filters", "charts", "passages"),
    *("summary", "controls", "lists", "plots", "rows", "main"),
)


def render(runs: Mapping[str, Iterable[Record]]) -> str:
    """The report as one page that loads nothing from the network.

    Args:
        runs: Each run's records, by the name that the page gives it. They are read once, in order.

    Raises:
        InputError: A run has no records, or a malformed one.
    """
    gathered = gather(runs)
    script = _assets(_SCRIPTS, "js")
    overview = {"runs": [run.description() for run in gathered]}
    slots = {
        "STYLE": _assets(_STYLES, "css"),
        "SCRIPT": script,
        "SCRIPT_HASH": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "OVERVIEW": to_json(overview),
        "ROWS": "\n".join(_row_elements(place, run) for place, run in enumerate(gathered)),
    }
    # In one pass, so that nothing in users' text is taken for a slot.
    return re.sub(r"@([A-Z_]+)@", lambda slot: slots[slot[1]], _assets(["page"], "html"))


def _row_elements(place: int, run: Run) -> str:
    """Texts have a line each, so that the page parses only those that it shows."""
    entries, texts = ",".join(run.entries), "\n".join(run.texts)
    return (
        f'<script id="entries-{place}" type="application/json">[{entries}]</script>\n'
        f'<script id="texts-{place}" type="application/jsonl">{texts}</script>'
    )


def _assets(names: Iterable[str], suffix: str) -> str:
    folder = resources.files(__package__) / "assets"
    return "\n".join((folder / f"{name}.{suffix}").read_text("utf-8") for name in names)
