"""The config of each job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textattack_relitc.configs.base import (
    COLUMN,
    EXPLAINER,
    Gated,
    Job,
    OnTexts,
    Reading,
    Seeded,
    Writing,
)
from textattack_relitc.configs.recipes import PaperOptions, RelitcOptions, ShiftOptions
from textattack_relitc.core.choices import ATTACKS, METRICS
from textattack_relitc.core.errors import InputError, check_choice
from textattack_relitc.core.options import (
    OBJECT,
    SWITCH,
    Kind,
    Options,
    Scope,
    count,
    declared,
    one_of,
    option,
    several,
    text,
)
from textattack_relitc.core.shortcuts.settings import ShortcutSettings
from textattack_relitc.core.training.settings import PAPER_SETTINGS, FitSettings

_RECIPES = {kind.name: kind for kind in (RelitcOptions, PaperOptions)}
_NOT_COMPARED = {
    "explainer": "name the explainers in `explainers`",
    "alignment": "only word by word can all explainers be compared",
    "max_texts_sent": "a cap would cut some explainers short; `query_budget` bounds each search",
}


def _like(kind: type[Options], name: str, scope: Scope = "method") -> Any:
    """An option that another class has declared."""
    own = kind.declarations()[name]
    return option(None, own.about, own.kind, scope)


@dataclass(frozen=True, kw_only=True)
class AttackJob(Writing, OnTexts):
    title = "rows"

    text: Any = option(
        None, "One text in place of DATA; twice for a pair.", several(text("TEXT")), "input"
    )
    id_column: str | None = option(None, "The column for each record's `id`.", COLUMN, "input")
    label_column: str | None = option(None, "Gold labels, by name or number.", COLUMN, "input")
    keep_columns: Any = option(
        (), "A further column for the records.", several(COLUMN), "input", flags=("--keep-column",)
    )
    misclassified: bool = option(
        False, "Take only the rows whose gold label the classifier misses.", SWITCH, "input"
    )
    rows_in_flight: int | None = option(
        None,
        "The rows that share their calls of the models: 1, or 32 for `explain` on a GPU.",
        count(),
        "transport",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.misclassified and self.label_column is None:
            raise InputError("Picking the misclassified rows needs the label column.")


@dataclass(frozen=True, kw_only=True)
class ExplainConfig(PaperOptions, RelitcOptions, AttackJob):
    title = "counterfactuals"

    recipe: str = option("relitc", "Our search, or the published method.", one_of(_RECIPES))

    @classmethod
    def implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        check_choice("recipe", recipe := given.get("recipe", "relitc"), _RECIPES)
        if foreign := sorted(given.keys() & _foreign_to(recipe)):
            raise InputError(f"The recipe {recipe} has no option {foreign[0]!r}.")
        return super().implied(given)

    def stored(self) -> dict[str, Any]:
        foreign = _foreign_to(self.recipe)
        return {name: value for name, value in super().stored().items() if name not in foreign}


def _foreign_to(recipe: str) -> set[str]:
    names = {name for kind in _RECIPES.values() for name in kind.declarations()}
    return names - _RECIPES[recipe].declarations().keys()


@dataclass(frozen=True, kw_only=True)
class AuditConfig(ShiftOptions, AttackJob):
    title = ShiftOptions.title

    attack: str = option("misspelling", "The kind of edit.", one_of(ATTACKS))


def _words(written: str) -> list[str]:
    return list(dict.fromkeys(written.lower().replace(",", " ").split())) or [written]


def _explainers(name: str, value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else several(EXPLAINER).clean(name, value)


@dataclass(frozen=True, kw_only=True)
class CompareConfig(ShiftOptions, Writing, OnTexts):
    job = "compare"
    title = "comparison"

    explainers: Any = option(
        None,
        "Their names. In Python also objects or functions, or a dict that names them. By default "
        "integrated-gradients, saliency, occlusion and lime; without gradients occlusion, shap "
        "and lime.",
        Kind(_explainers, {"type": _words, "metavar": "A,B"}),
    )
    attacks: Any = option(
        ("misspelling",),
        f"One or more of {', '.join(ATTACKS)}.",
        Kind(several(one_of(ATTACKS)).clean, {"type": _words, "metavar": "A,B"}),
        flags=("--attacks", "--attack"),
    )
    quick: bool = option(False, "Measure robustness under random edits, with no search.", SWITCH)
    output: Any = option(
        (),
        "A .csv, .md or .tex table, or a .png, .svg or .pdf figure. NAME.json and "
        "NAME.rows.jsonl are written beside the first.",
        several(text("FILE")),
        "transport",
    )
    options: Any = option(None, "Any of the other options, in a dict.", OBJECT, "transport")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "CompareConfig":
        return super().of({**given, **(given.get("options") or {})})

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, reason in _NOT_COMPARED.items():
            if getattr(self, name) != getattr(ShiftOptions, name):
                raise InputError(f"compare takes no {name}: {reason}.")
        if not self.attacks:
            raise InputError(f"Name an attack: {', '.join(ATTACKS)}.")

    @property
    def begun(self) -> Path:
        return Path(self.output[0]).with_suffix(".rows.jsonl")


@dataclass(frozen=True, kw_only=True)
class FitConfig(FitSettings, OnTexts):
    job = "fit"
    title = "editor"

    output: Any = option(
        None, "A new or empty folder; by default the cache.", text("DIR"), "transport"
    )
    preset: str = option("default", "Our settings, or the paper's.", one_of(("default", "paper")))
    explainer: Any = option(None, "How the words to mask are ranked.", EXPLAINER)

    @classmethod
    def implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        return (PAPER_SETTINGS if given.get("preset") == "paper" else {}) | given


@dataclass(frozen=True, kw_only=True)
class Querying(Gated):
    """A job that only asks the classifier about texts, and keeps its answers until it ends."""

    title = "model and run"

    batch_size: int = option(32, "The texts in one call of the classifier.", count(), "transport")


@dataclass(frozen=True, kw_only=True)
class ShortcutsConfig(ShortcutSettings, Querying, OnTexts):
    job = "shortcuts"
    title = "input"

    label_column: str | None = option(
        None, "Gold labels, which then stand in for the classifier's.", COLUMN, "input"
    )


@dataclass(frozen=True, kw_only=True)
class Compared(Job):
    """A job that sets the model beside an earlier one."""

    title = "baseline"

    baseline: Any = field(
        default=None,
        kw_only=False,
        metadata=declared(
            "The model to compare with, in any form that `model` takes, or a .py file that defines "
            "`model`. It needs the same classes.",
            text("MODEL"),
            "input",
        ),
    )
    baseline_from_file: str | Path | None = option(
        None, "A Python file that defines the baseline as `model`.", text("FILE.py"), "input"
    )
    baseline_revision: str | None = option(
        None, "The baseline's branch, tag or commit.", text("REVISION"), "input"
    )
    name: str | None = option(None, "What to call the model.", text("NAME"), "input")
    baseline_name: str | None = option(None, "What to call the baseline.", text("NAME"), "input")

    @property
    def baseline_model(self) -> Any:
        return self.baseline if self.baseline_from_file is None else self.baseline_from_file


@dataclass(frozen=True, kw_only=True)
class _OnData(Reading):
    title = Reading.title

    data: Any = field(
        default=None, kw_only=False, metadata=Reading.__dataclass_fields__["data"].metadata
    )


@dataclass(frozen=True, kw_only=True)
class CheckConfig(ShortcutSettings, Querying, Compared, _OnData):
    job = "check"
    title = "input"

    label_column: str | None = field(
        default=None,
        kw_only=False,
        metadata=declared(
            "Gold labels, by name or number; several of a text are joined by `;`. Without them, "
            "the model must agree with the baseline.",
            COLUMN,
            "input",
        ),
    )


@dataclass(frozen=True, kw_only=True)
class ReplayConfig(Querying):
    job = "replay"
    title = "replay"

    results: Any = field(
        default=None,
        kw_only=False,
        metadata=declared(
            "What `explain`, `audit`, `shortcuts` or `replay` made, or its file.",
            text("OLD.jsonl|findings.json"),
            "input",
            flags=("results",),
        ),
    )
    explainer: Any = option(None, "For audits, in place of the stored one.", EXPLAINER)


@dataclass(frozen=True, kw_only=True)
class ScoreConfig(Querying):
    job = "score"
    title = "metrics"

    model: Any = option(None, "The classifier, which rechecks every flip.", text("MODEL"), "input")
    results: Any = field(
        default=None,
        kw_only=False,
        metadata=declared(
            "Records, a table or a list of (text, edit) pairs, or the file of either. Several "
            "files, or in Python a dict of runs by name, are also compared.",
            Kind(OBJECT.clean, {"metavar": "OUT.jsonl|PAIRS.csv", "nargs": "*"}),
            "input",
            flags=("results",),
        ),
    )
    metrics: Any = option(
        METRICS,
        "Those to measure.",
        Kind(several(one_of(METRICS)).clean, {"nargs": "+", "metavar": "METRIC"}),
    )
    limit: int | None = option(None, "Only this many rows from the top of a run.", count())
    text_column: str | None = option(None, "Of pairs or references, if not `text`.", COLUMN)
    edited_column: str | None = option(None, "Of a table of pairs, if not `edited`.", COLUMN)
    references: Any = option(
        None,
        "A table of people's edits, which adds BLEU and needs the model.",
        text("DATA"),
        "input",
    )
    reference_column: str = option("human_edit", "The column of those edits.", COLUMN)
    judge: bool | str = option(
        False,
        "Add the agreement of a second classifier or an NLI model, by default bart-large-mnli.",
        Kind(text("MODEL").clean, {"nargs": "?", "const": True, "metavar": "MODEL"}),
    )
    judge_template: str | None = option(
        None, 'What an NLI judge is asked, if not "This review is {}."', text("TEXT")
    )
    content_model: str | None = option(None, "If not all-mpnet-base-v2.", text("MODEL"))
    fluency_model: str | None = option(None, "If not bert-base-uncased.", text("MODEL"))


@dataclass(frozen=True, kw_only=True)
class AttributeConfig(Seeded, OnTexts):
    job = "attribute"

    explainer: Any = option(
        None,
        "How words are scored: by default a few steps of gradients, or else occlusion.",
        EXPLAINER,
    )


@dataclass(frozen=True, kw_only=True)
class WhatIfConfig(Seeded, Compared, _OnData):
    job = "serve"
    title = "page"

    data: Any = field(
        default=None,
        kw_only=False,
        metadata=declared("A table or a file of texts to step through.", text("DATA"), "input"),
    )
    label_column: str | None = option(
        None, "Its gold labels, by which the misclassified rows come first.", COLUMN, "input"
    )
    explainer: Any = option(None, "The explainer that the page begins with.", EXPLAINER)
    editor: Any = _like(RelitcOptions, "editor")
    examples: Any = _like(RelitcOptions, "examples", "transport")


@dataclass(frozen=True, kw_only=True)
class ServeConfig(WhatIfConfig):
    port: int = option(0, "The port to listen on, or 0 for any free one.", count(0), "transport")
    browser: bool = option(True, "Open the page in a browser.", SWITCH, "transport")


CONFIGS: dict[str, type[Job]] = {
    kind.job: kind
    for kind in (
        ExplainConfig,
        FitConfig,
        AuditConfig,
        CompareConfig,
        ShortcutsConfig,
        CheckConfig,
        ReplayConfig,
        ScoreConfig,
        ServeConfig,
    )
}
