"""The options that jobs share: the classifier, the texts, the output and the workers."""

import dataclasses
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from textattack_relitc.core.choices import EXPLAINERS, FORMATS
from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.errors import InputError, check_choice
from textattack_relitc.core.options import (
    OBJECT,
    SWITCH,
    Kind,
    Options,
    between,
    count,
    declared,
    listed,
    one_of,
    option,
    several,
    text,
)
from textattack_relitc.core.results import provenance
from textattack_relitc.core.results.credentials import safe_text, without_secrets
from textattack_relitc.core.results.journal import journal_of

# Of each group, one option at most is given.
ALTERNATIVES = (
    ("model", "model_from_file", "chat_model"),
    ("baseline", "baseline_from_file"),
    ("texts", "data", "text"),
    ("limit", "sample"),
    ("resume", "overwrite"),
)


def _names(name: str, value: Any) -> tuple[Any, ...]:
    if isinstance(value, str):
        raise InputError(f"{name} must be a list of names, not the string {value!r}.")
    return tuple(value)


def _explainer(name: str, value: Any) -> Any:
    if isinstance(value, str):
        check_choice("explainer", value, EXPLAINERS)
    return value


COLUMN = Kind(lambda _, value: str(value), {"metavar": "NAME"})  # a DataFrame's may be numbers
EXPLAINER = Kind(_explainer, one_of(EXPLAINERS).flag)


@dataclass(frozen=True, kw_only=True)
class Stored(Options):
    """Options that are stored with the results that they made."""

    job: ClassVar[str]

    def stored(self) -> dict[str, Any]:
        """As JSON, with no secret and no transport. An object is known only by its description."""
        stored = {"job": self.job}
        for name, declaration in self.declarations().items():
            value = getattr(self, name)
            is_kept = _is_plain(value) if declaration.scope == "input" else value is not None
            is_kept &= name != "data" or isinstance(value, str)  # a list of texts is no path
            if is_kept and declaration.scope != "transport":
                stored[name] = _as_json(value)
        return stored


def _is_plain(value: Any) -> bool:
    """A model or rows that were handed over in Python are no setting."""
    each = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(own, str | int | Path) for own in each)


def _as_json(value: Any) -> Any:
    if isinstance(value, str | Path):
        value = os.fspath(value)
        safe = safe_text(value) if value.startswith("http") else without_secrets(value)
        return value if safe == value else {provenance.OBJECT: safe}
    return (
        list(map(_as_json, value)) if isinstance(value, list | tuple) else provenance.as_data(value)
    )


@dataclass(frozen=True, kw_only=True)
class ClassifierOptions(Stored):
    title = "classifier"

    revision: str | None = option(
        None, "The branch, tag or commit of a model given by name.", text("REVISION"), "input"
    )
    # Never stored, so that no file can make a model's code run.
    trust_remote_code: bool = option(False, "Let the model run its own code.", SWITCH, "transport")
    labels: Any = option(
        None, "Names for the classes.", Kind(_names, {"type": listed, "metavar": "A,B"})
    )
    label: str | int | None = option(
        None, "Of a multi-label model, the one to study.", text("NAME")
    )
    label_threshold: float | None = option(
        None, "Where a sigmoid output counts as yes, if not at 0.5.", between(1e-6, 1 - 1e-6)
    )

    @property
    def for_classifier(self) -> dict[str, Any]:
        return self.pick(*ClassifierOptions.declarations())


@dataclass(frozen=True, kw_only=True)
class Seeded(Stored):
    title = "run"

    seed: int = option(DEFAULT_SEED, "It decides all random choices.", count(0))


@dataclass(frozen=True, kw_only=True)
class PaidOptions(ClassifierOptions):
    title = "a prompted or paid model"

    chat_model: str | None = option(
        None,
        "A chat model to prompt, in place of `model`. It needs `labels`.",
        text("NAME"),
        "input",
    )
    chat_server: str | None = option(
        None,
        "The OpenAI-compatible server that is sent your texts. With none, the model runs here.",
        text("URL"),
        "input",
    )
    prompt: str | Path | None = option(
        None,
        "Its prompt, with {text} where a text goes, or a file that holds that.",
        text("FILE"),
        "input",
    )
    max_requests: int | None = option(
        None,
        "The budget of the whole run, which then stops and can be resumed.",
        count(),
        "transport",
    )
    concurrency: int | None = option(
        None, "The most requests at a time, if not 8.", count(), "transport"
    )
    cache: bool | None = option(
        None,
        "Keep answers on disk, and use them. A chat model does by default.",
        SWITCH,
        "transport",
    )
    clear_cache: bool = option(
        False, "First delete this model's cached answers.", SWITCH, "transport"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.chat_model is None and (self.chat_server is not None or self.prompt is not None):
            raise InputError("--chat-server and --prompt need --chat-model.")
        if self.chat_model is not None and (self.prompt is None or self.labels is None):
            raise InputError("--chat-model needs --prompt and --labels.")


@dataclass(frozen=True, kw_only=True)
class Job(PaidOptions):
    """The options of a command, and of the Python function behind it."""

    title = "model and run"

    model: Any = field(
        default=None,
        kw_only=False,
        metadata=declared(
            "A Hugging Face name or folder. In Python also a transformers or scikit-learn "
            "pipeline, a function from texts to scores or labels, or a TextAttack wrapper.",
            text("MODEL"),
            "input",
        ),
    )
    model_from_file: str | Path | None = option(
        None, "A Python file that defines `model`.", text("FILE.py"), "input"
    )
    config: str | Path | None = option(
        None,
        "A TOML file of options, or an earlier result to rerun. Other options override it.",
        text("FILE"),
        "transport",
    )
    device: str | None = option(
        None, "Such as cpu or cuda; by default a GPU if there is one.", text("DEVICE"), "transport"
    )
    workers: int | None = option(None, "Spread the work over Ray workers.", count(), "transport")
    ray_address: str | None = option(
        None, "A Ray cluster to use in place of a local one.", text("ADDRESS"), "transport"
    )
    progress: bool = option(True, "Show a bar for long work.", SWITCH, "transport")

    def __post_init__(self) -> None:
        super().__post_init__()
        for names in ALTERNATIVES:
            values = {name: getattr(self, name, None) for name in names}
            given = [name for name, own in values.items() if own is not None and own is not False]
            if len(given) > 1:
                first, second = (spelt(name).replace("--data", "DATA") for name in given[:2])
                raise InputError(f"Give {first} or {second}, but not both.")

    @property
    def input_paths(self) -> list[Any]:
        """The value of any option that may name a file, so that none can be overwritten."""
        skipped = ("output", "texts", *["config"] * getattr(self, "resume", False))
        return [getattr(self, f.name) for f in dataclasses.fields(self) if f.name not in skipped]


def spelt(name: str) -> str:
    return f"--{name.replace('_', '-')}"


@dataclass(frozen=True, kw_only=True)
class Writing(Job):
    title = "output"

    output: Any = option(None, "The file to write.", text("FILE"), "transport")
    resume: bool = option(False, "Carry on with a run that was stopped.", SWITCH, "transport")
    overwrite: bool = option(False, "Replace the output.", SWITCH, "transport")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.resume and not self.output:
            raise InputError("There is nothing to resume from: --resume needs --output.")

    @property
    def begun(self) -> Path:
        """The file in which an earlier run with this output has left its config, if any has."""
        journal = journal_of(Path(self.output))
        return journal if os.path.isfile(journal) else Path(self.output)


@dataclass(frozen=True, kw_only=True)
class Gated(Writing):
    title = "gate"

    require: Any = option(
        (),
        "A condition on the figures, such as 'flip_rate<=0.2', that fails the run unless it holds.",
        several(text("CONDITION")),
        "input",
    )


@dataclass(frozen=True, kw_only=True)
class Reading(Job):
    title = "input"

    data: Any = option(
        None,
        "A CSV, TSV, JSON, Parquet, spreadsheet or txt file, compressed or not; - for standard "
        "input; hf:NAME for a data set. In Python also a table.",
        text("DATA"),
        "input",
        flags=("data",),
    )
    text_column: Any = option(
        (), "The column of texts, or the two of a pair.", several(COLUMN), "input"
    )
    format: str | None = option(None, "If the file's name does not tell.", one_of(FORMATS), "input")
    encoding: str | None = option(
        None, "If the file is neither Unicode nor Windows-1252.", text("NAME"), "input"
    )
    split: str | None = option(None, "Of a Hugging Face data set.", text("NAME"), "input")
    limit: int | None = option(None, "Only this many rows from the top.", count(), "input")
    sample: int | None = option(None, "Only this many seeded random rows.", count(), "input")


@dataclass(frozen=True, kw_only=True)
class OnTexts(Reading):
    texts: Any = field(
        default=None,
        kw_only=False,
        metadata=declared(
            "One string or many, a pandas DataFrame or a Hugging Face data set. A pair of texts "
            "is a tuple or a dict.",
            OBJECT,
            "transport",
        ),
    )
