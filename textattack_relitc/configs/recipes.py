"""The options of the recipes, which `build` takes and which follow `^` in the stock command."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from textattack_relitc.configs.base import EXPLAINER, ClassifierOptions, Seeded
from textattack_relitc.core.choices import DEFAULT_BASE
from textattack_relitc.core.counterfactual.search.settings import SearchSettings
from textattack_relitc.core.environment import digest
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.options import (
    OBJECT,
    SHARE,
    SWITCH,
    Kind,
    between,
    count,
    one_of,
    option,
    several,
    text,
)
from textattack_relitc.core.results import provenance


def _file_or_texts(name: str, value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    return tuple(value) if isinstance(value, Iterable) else value


@dataclass(frozen=True, kw_only=True)
class RecipeOptions(Seeded, ClassifierOptions):
    title = "every recipe"

    explainer: Any = option(
        None, "How words are scored. In Python also an `Explainer` or a function.", EXPLAINER
    )
    protect: Any = option(None, "A word or phrase that is never edited.", several(text("WORD")))
    protect_patterns: Any = option(
        None,
        "A regular expression whose matches are never edited.",
        several(text("REGEX")),
        flags=("--protect-pattern",),
    )
    fields: Any = option(
        None,
        "Of a pair of texts, one that may be edited.",
        several(text("COLUMN")),
        flags=("--edit-field",),
    )
    constraints: Any = option(
        (),
        "One of TextAttack's constraints, or its name.",
        several(text("NAME")),
        flags=("--constraint",),
    )
    query_budget: int | None = option(None, "The most candidates that a row tries.", count())
    max_texts_sent: int | None = option(
        None, "The most texts that a row sends to the classifier, for any purpose.", count()
    )
    batch_size: int | None = option(
        None, "The texts in one call of the classifier, if not 32.", count(), "transport"
    )


@dataclass(frozen=True, kw_only=True)
class CounterfactualOptions(RecipeOptions):
    job = "explain"
    title = "counterfactuals"
    name: ClassVar[str]

    target: str | int | None = option(
        None, "The class to flip to, by name or index; by default the runner-up.", text("LABEL")
    )
    min_confidence: float | None = option(
        None, "The least probability of the new label; 0 asks for the smallest flip.", SHARE
    )
    editor: str | Path | None = option(
        None,
        'The masked language model that infills: a folder, a hub name or "untuned". By default '
        "the newest that `fit` made for this classifier.",
        text("MODEL"),
    )
    max_fraction: float | None = option(
        None, "The share of the words that may change: 0.9, or the paper's 0.5.", between(0.001, 1)
    )
    order: str = option(
        "confidence",
        "Which mask is filled next: confidence, left-to-right, right-to-left or highest-entropy.",
        text("ORDER"),
    )
    top_k: int = option(50, "How many of the infiller's words count at a mask.", count())


@dataclass(frozen=True, kw_only=True)
class RelitcOptions(SearchSettings, CounterfactualOptions):
    title = "the recipe relitc"
    name = "relitc"

    num_counterfactuals: int = option(1, "How many different edits to find for a text.", count())
    keep_meaning: bool = option(
        False, "Keep the message and change the verdict. A row with no such edit fails.", SWITCH
    )
    min_convincing: float | None = option(
        None, "The least estimate of a result. A row with no such edit fails.", SHARE
    )
    allow_obscene: bool | None = option(
        None, "Let an edit bring in an obscene word; by default for an offensive target.", SWITCH
    )
    any_length: bool = option(True, "Also delete and insert words.", SWITCH)
    examples: Any = option(
        None,
        "Unlabelled texts, or their file, from which to borrow phrases.",
        Kind(_file_or_texts, {"metavar": "FILE"}),
    )
    instruction_model: str | Path | None = option(
        None, "A language model that also offers rewrites.", text("MODEL")
    )
    instruction_server: str | None = option(
        None,
        "The OpenAI-compatible server that runs it, and is sent your texts.",
        text("URL"),
        "input",
    )
    label_model: str | None = option(
        None,
        'An NLI model for a second opinion on the new label. With "none", no model goes by the '
        "labels' names.",
        text("MODEL"),
    )
    hypothesis: str | None = option(
        None, "What that model is asked, with {} for a label's name.", text("TEXT")
    )
    proposers: Any = option((), "Further sources of edits.", several(OBJECT))
    readers: Any = option((), "Further judges of edits, beside the critic.", several(OBJECT))
    settings: SearchSettings | None = option(
        None, "The search settings as one object.", OBJECT, "transport"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.instruction_server is not None and self.instruction_model is None:
            raise InputError(
                "instruction_server needs instruction_model, the server's name for one."
            )

    @classmethod
    def implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        settings = given.get("settings")
        if not isinstance(settings, SearchSettings | None):
            raise InputError(f"settings takes instances of SearchSettings, not {settings!r:.60}.")
        return (settings.pick(*SearchSettings.declarations()) if settings else {}) | given

    def stored(self) -> dict[str, Any]:
        """Examples may be private, so only their digest is stored."""
        stored = super().stored()
        if isinstance(self.examples, tuple) and self.examples:
            stored["examples"] = {provenance.OBJECT: f"texts#{digest(self.examples)}"}
        return stored


@dataclass(frozen=True, kw_only=True)
class PaperOptions(CounterfactualOptions):
    title = "the recipe relitc-paper"
    name = "relitc-paper"

    levels: int = option(4, "The steps of the bisection.", count())
    top_p: float = option(0.95, "The share of the words' probability from which to draw.", SHARE)
    samples: int = option(15, "The rewrites that are drawn at each level.", count())


@dataclass(frozen=True, kw_only=True)
class ShiftOptions(RecipeOptions):
    """Our checks on an edit bind the search "best", and the paper's only where they are set."""

    job = "audit"
    title = "attacks on explanations"

    measure: str | None = option(
        None,
        "How two explanations are compared: cosine, centred-cosine, l-infinity, top-k, "
        "rank-correlation or rank-biased-overlap. By default the cosine, centred if the scores "
        "have no signs.",
        text("MEASURE"),
    )
    threshold: float = option(0.5, "The value of the measure to get past.", between(-1, 2))
    alignment: str = option(
        "word", "To compare by position inflates the shift.", one_of(("word", "position"))
    )
    search: str = option("best", "The worst case, or the paper's.", one_of(("best", "paper")))
    width: int = option(6, "The most candidates that a round of the search explains.", count())
    max_changed: float = option(0.3, "The share of the words that may change.", SHARE)
    guards: bool | None = option(None, "Keep negations, numbers, degrees and modals.", SWITCH)
    min_similarity: float | None = option(
        None,
        "The least cosine of the two texts' embeddings, if not 0.7. With 0 it is not measured.",
        between(-1, 1),
    )
    similarity_model: str | None = option(
        None, "The sentence encoder for that, if not all-mpnet-base-v2.", text("MODEL")
    )
    min_same_meaning: float | None = option(
        None, "The critic's least estimate that an edit says the same, if not 0.85.", SHARE
    )
    misspellings: str | Path | None = option(
        None, "A corpus in Birkbeck's format, or \"qwerty\"; by default Birkbeck's.", text("FILE")
    )
    recognisable: bool | None = option(None, "Change at most two letters of a word.", SWITCH)
    synonyms: str | Path | None = option(
        None,
        "masked-lm, wordnet, the path of a copy of WordNet, or the paper's counter-fitted.",
        text("SOURCE"),
    )
    masked_lm: Any = option(
        DEFAULT_BASE, "The model that picks parts of speech and suggests synonyms.", text("MODEL")
    )
    entailment_model: str | None = option(
        None, "The model that checks a synonym's sense, if not nli-deberta-v3-small.", text("MODEL")
    )
    dictionary: bool | None = option(None, "Inflect only words that lemminflect lists.", SWITCH)
