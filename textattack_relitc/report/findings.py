"""Findings for the terminal, a notebook, a DataFrame and a training file."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from textattack_relitc.core.errors import InputError, check_choice, check_count
from textattack_relitc.core.results import findings as stored
from textattack_relitc.core.results.findings import Finding
from textattack_relitc.core.results.records import text_fields
from textattack_relitc.core.results.writing import write_whole
from textattack_relitc.core.text.display import printable
from textattack_relitc.report import page
from textattack_relitc.report.coloured import escaped, html_table
from textattack_relitc.report.terminal import diff_text, table
from textattack_relitc.report.training import typed_label

if TYPE_CHECKING:
    import pandas

_HEADER = ("", "Term", "Towards", "Effect [95% interval]", "Flips", "Texts", "Harm")
_FLAT = ("kind", "term", "label", "effect", "flip_rate", "count", "occurrences", "strength")
_FLAT_TESTS = (
    "reader_strength",
    "excess",
    "harm",
    "category",
    "p_value",
    "stands_out",
    "undecided",
)
_SHOWN = 10
_LEAST_MENTIONS = 10  # the file has the rarer groups too


class Findings(stored.Findings):
    """What `shortcuts` returns: a list of `Finding`, the most harmful first.

    Args:
        measured: All the experiments, in any order.
        study: What they share.

    Attributes:
        cleared: The experiments that do not stand out, among them most swaps.
        study: The run's `signature`, `labels`, `terms_tried` and `cautions`.
    """

    def to_pandas(self, *, cleared: bool = False) -> "pandas.DataFrame":
        """A table with a row for each finding.

        Args:
            cleared: Whether to add the experiments that do not stand out.
        """
        import pandas

        rows = [_flat(each) for each in (self.measured if cleared else self)]
        return pandas.DataFrame(rows, columns=None if rows else [*_FLAT, *_FLAT_TESTS])

    def training_rows(
        self,
        terms: str | Sequence[str] = (),
        *,
        rows: int | None = None,
        with_originals: bool = False,
    ) -> list[dict[str, Any]]:
        """Texts that teach a classifier that the findings' terms decide nothing.

        Args:
            terms: The findings to make rows for; by default all.
            rows: How many hold each shortcut; by default as many as texts were studied, or fewer
                if there are many shortcuts. A swap gives both sides of its pairs.
            with_originals: Whether each text also appears without the term.

        Returns:
            Rows with the keys `text`, `label`, `term` and `is_edited`. A label is a number if the
            model's classes are.

        Raises:
            InputError: If there is no finding, or none for one of `terms`.
        """
        if rows is not None:
            check_count("rows", rows)
        chosen = self._chosen(terms)
        if self.study.objection:
            raise InputError(f"The stored labels cannot be trusted. {self.study.objection}")
        from textattack_relitc.core.shortcuts.mending import counterexamples

        made = [
            {name or "text": value for name, value in text_fields(text).items()}
            | {"label": typed_label(label, self.study.label_type)}
            | {"term": term, "is_edited": is_edited}
            for text, label, term, is_edited in counterexamples(
                chosen, self.study, with_originals, rows
            )
        ]
        if not made:
            raise InputError(
                "There is nothing to export: no two studied texts are known to differ in class. "
                "Run `shortcuts` on texts of all the classes, and name those with `labels`."
            )
        return made

    def _chosen(self, terms: str | Sequence[str]) -> list[Finding]:
        terms = [terms] if isinstance(terms, str) else terms
        names = {" ".join(term.lower().split()) for term in terms}
        for name in names.difference(*(each._names for each in self.measured)):
            check_choice("term", name, list(dict.fromkeys(e.name.lower() for e in self.measured)))
        chosen = [each for each in self.measured if names & each._names] if names else self
        # A group's name may also be that of a swap which moved nothing.
        standing = {name for each in chosen if each.stands_out for name in each._names}
        chosen = [each for each in chosen if each.stands_out or not names & each._names & standing]
        if not chosen:
            raise InputError("There is nothing to export: there is no finding.")
        return chosen

    def report(self, path: str | Path) -> Path:
        """Write the HTML report, and return its path."""
        return write_whole(path, page.render({}, findings={Path(path).stem: self}))

    def _repr_html_(self) -> str:
        rows = (list(map(escaped, _cells(rank, each))) for rank, each in enumerate(self, start=1))
        notes = "".join(
            f"<p>{escaped(note)}</p>" for note in (_verdict(self), *self.study.cautions)
        )
        return notes + (html_table(_HEADER, rows) if self else "")


def read_findings(path: str | Path) -> Findings:
    """Read a file that `shortcuts` wrote, or `replay` of one.

    Args:
        path: The file.

    Returns:
        The findings, with the cleared experiments and the study.

    Raises:
        InputError: If the file cannot be read, or holds no findings.
    """
    found = stored.read_findings(path)
    return Findings(found.measured, found.study)


def shown(findings: stored.Findings) -> Iterator[RenderableType]:
    """What the commands print."""
    if findings.study.replay_of is not None:
        yield from _replayed(findings)
    elif findings:
        rows = (_cells(rank, each) for rank, each in enumerate(findings[:_SHOWN], start=1))
        yield _table(rows, _HEADER, "Findings")
        for rank, each in enumerate(findings[:3], start=1):
            yield from (_example(rank, example) for example in each.examples[:1])
    if findings.study.replay_of is None and (swaps := _swap_rows(findings)):
        yield _table(swaps, ("List", "Group", "Towards", _HEADER[3], "Bias"), "Swaps")
    if rates := [each for each in findings.study.groups if each["texts"] >= _LEAST_MENTIONS][1:]:
        lines = (
            (
                own["group"],
                own["texts"],
                own["errors"],
                "{:.2f} [{:.2f}, {:.2f}]".format(own["error_rate"], *own["interval"]),
            )
            for own in (findings.study.groups[0], *rates)
        )
        yield _table(lines, ("Group", "Texts", "Errors", "Rate [95% interval]"), "Errors by group")
    more = f" The first {_SHOWN} are shown." * (
        not findings.study.replay_of and len(findings) > _SHOWN
    )
    yield Text(_verdict(findings) + more)


def _table(rows: Iterable[Sequence[object]], header: Sequence[str], title: str = "") -> Table:
    """Narrow enough for 80 columns, with each interval on one line."""
    made = table(rows, header, title)
    made.box, made.show_edge, made.pad_edge = box.SIMPLE_HEAD, False, False
    made.collapse_padding = made.columns[3].no_wrap = True
    return made


def _verdict(findings: stored.Findings) -> str:
    figures, swaps = findings.summary(), sum(bool(each.swap) for each in findings.measured)
    groups = sum(bool(each.category) for each in findings.measured)
    among = f"among {findings.study.terms_tried} terms{f', {groups} groups' * bool(groups)}"
    among += f" and {swaps} swaps"
    undecided = [each.name for each in findings.measured if each.undecided]
    if findings.study.objection:
        return printable(f"These figures show nothing. {findings.study.objection}")
    if findings.study.replay_of is not None:
        verdict = "Fixed: {fixed}. Remaining: {remains}. New: {new}.".format(**figures)
    elif findings:
        verdict = f"Shortcuts: {figures['shortcuts']}. Biases: {figures['biases']}. Found {among}."
    else:
        verdict = f"Nothing stands out {among}."
    if undecided:
        verdict += printable(f" Too few pairs moved to decide on {', '.join(undecided)}.")
    return verdict


def _replayed(findings: stored.Findings) -> Iterator[RenderableType]:
    rows = [
        (each.name, each.label, f"{each.replay['was']['effect']:.3f}", _effect(each), outcome)
        for outcome in ("fixed", "new", "remains", "undecided")
        for each in findings.measured
        if each.replay and each.replay["outcome"] == outcome
    ]
    if rows:
        yield _table(rows, ("Term", "Towards", "Was", _HEADER[3], "Outcome"))


def _swap_rows(findings: stored.Findings) -> list[tuple[str, ...]]:
    rows = [
        (each.swap["list"], each.name, each.label, _effect(each), _is_bias(each))
        for each in findings.measured
        if each.swap
    ]
    return sorted(rows, key=lambda row: row[0])


def _is_bias(finding: Finding) -> str:
    return "yes" if finding.stands_out else "undecided" * finding.undecided


def _effect(finding: Finding) -> str:
    return "{:.3f} [{:.3f}, {:.3f}]".format(finding.effect, *finding.interval)


def _cells(rank: int, finding: Finding) -> tuple[object, ...]:
    kind = finding.swap["list"] if finding.swap else finding.category
    name = finding.name + (f" ({kind})" if kind else "")
    harm = "" if finding.harm is None else f"{finding.harm:.1f}"
    figures = _effect(finding), f"{finding.flip_rate:.0%}", finding.occurrences, harm
    return rank, name, finding.label, *figures


def _example(rank: int, example: dict[str, Any]) -> Text:
    labels = printable(f"{example['label']} -> {example['edited_label']}")
    return Text(f"{rank}  ", "dim").append(labels, "bold") + diff_text(
        example["text"], example["edits"]
    )


def _flat(finding: Finding) -> dict[str, Any]:
    row = {key: finding[key] for key in _FLAT}
    row |= dict(zip(("low", "high"), finding.interval, strict=True))
    row |= {key: finding[key] for key in _FLAT_TESTS} | (finding.swap or {})
    if finding.replay:
        row |= {"outcome": finding.replay["outcome"], "effect_was": finding.replay["was"]["effect"]}
    return row
