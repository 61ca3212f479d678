"""A verdict for Python, the terminal and a notebook."""

import html
from collections.abc import Iterator
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from textattack_relitc.core.results.checks import Verdict, read_verdict
from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.results.writing import write_whole
from textattack_relitc.core.text.display import printable
from textattack_relitc.report import page
from textattack_relitc.report.terminal import table

_SHOWN = 10


class Check(Verdict):
    """What `check` returns. `print` shows the verdict and its reasons, and so does a notebook.

    Attributes:
        model: The candidate's name.
        baseline: The baseline's name, if there is one.
        quality: A dict for each figure of quality, with the baseline's and the paired test.
        findings: A dict for each shortcut and bias of either model, with its `change`.
        cautions: What a reader of the verdict must know.
        objections: To the model or the run, which no condition can lift.
        effects: The size of all that was measured, by name.
        texts: The number of texts.
        has_gold_labels: Whether they had any.
        config: The options that rebuild the run.
        signature: The versions, models and method, on one line.
    """

    @classmethod
    def load(cls, path: str | Path) -> "Check":
        """Read a check that was saved.

        Args:
            path: The file.

        Raises:
            InputError: The file cannot be read, or holds something else.
        """
        return cls(**vars(read_verdict(path)))

    def report(self, path: str | Path) -> Path:
        """Write the HTML report, and return its path."""
        return write_whole(path, page.render({}, checks={Path(path).stem: self}))

    def __bool__(self) -> bool:
        """So that `assert check(...)` is a gate."""
        return self.passed

    def __str__(self) -> str:
        return "\n".join(map(printable, [_headline(self), *(f"- {own}" for own in self.reasons)]))

    def _repr_html_(self) -> str:
        headline, *reasons = (
            html.escape(printable(own)) for own in (_headline(self), *self.reasons)
        )
        items = "".join(f"<li>{reason}</li>" for reason in reasons)
        return f'<div class="tex2jax_ignore mathjax_ignore"><b>{headline}</b><ul>{items}</ul></div>'


def _headline(check: Verdict) -> str:
    beside = "" if check.baseline is None else f", beside {check.baseline}"
    return f"{'PASS' if check.passed else 'FAIL'}: {check.model}{beside}, on {check.texts:,} texts."


def shown(check: Check) -> Iterator[RenderableType]:
    """What the command prints. The verdict comes last, where a log is read."""

    def share(value: float | None) -> str:
        return "" if value is None else f"{value:.3f}"

    lines = [
        (
            line["figure"],
            line["of"] or "",
            line["texts"],
            *map(share, (line["baseline"], line["value"])),
        )
        for line in check.quality
        if line["figure"] in ("macro_f1", "accuracy", "recall")
    ]
    if lines:
        title = "Quality" if check.has_gold_labels else "Agreement with the baseline's labels"
        yield table(lines, ("Figure", "Of", "Texts", "Baseline", "Candidate"), title)
    rows = [
        (
            Finding.from_dict(each).name,
            each["label"],
            share(each["was"]["effect"] if "was" in each else None),
            share(each["effect"]),
            each.get("change", each["kind"]),
        )
        for each in check.findings
        if each.get("change") != "same"
    ]
    if rows:
        more = f" (the first {_SHOWN} of {len(rows)})" * (len(rows) > _SHOWN)
        header = ("Term", "Towards", "Baseline", "Candidate", "")
        yield table(rows[:_SHOWN], header, f"Effects of shortcuts and biases{more}")
    yield Text(str(check))
