"""What `shortcuts` measured, and its file. docs/records.md describes the format."""

import dataclasses
import json
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results import requirements
from textattack_relitc.core.results.migration import config_of
from textattack_relitc.core.results.records import Text
from textattack_relitc.core.results.requirements import Range, unknown
from textattack_relitc.core.results.writing import write_whole

FORMAT = 1
FIGURES = ("findings", "shortcuts", "biases", "max_effect", "max_flip_rate", "effect[TERM]")
REPLAY_FIGURES = ("fixed", "remains", "new", "undecided")


@dataclass(kw_only=True)
class Finding:
    """One experiment on a classifier: a term put into texts, or swapped for its counterpart.

    Its keys read as attributes or by subscript. docs/records.md describes them all.

    Attributes:
        kind: `shortcut` for a term that was put in, or `bias` for a swap.
        term: The word or phrase, or for a swap over a whole group, the group's name.
        forms: The words of the term's family or group, the measured one first.
        category: For an identity term, its kind, such as `race`.
        label: The class that the term pushes towards.
        effect: The mean rise in the probability of `label`.
        firm_effect: The effect with an unsure model's logits scaled up, so that a model cannot
            hide a term by being less confident. None if the model is sure enough as it is.
        interval: The 95% confidence interval of `effect`.
        flip_rate: The share of the pairs in which the prediction turns to `label`.
        count: The number of pairs.
        strength: The mean rise in the log-odds of `label`, where 1 takes an average text to even
            odds. Unlike `effect`, it shows in texts of which the classifier is sure.
        reader_strength: The strength that the independent model expects; 0 for a swap.
        excess: `strength` less twice `reader_strength`.
        weight: From 0 to 1, how freely the term moves about in the texts of its class.
        harm: The number of predictions among the texts that the term is expected to sway, times
            `weight` and the share of its strength that is excess. Findings are ranked by it.
        occurrences: The number of texts that have the term of their own.
        p_value: Of the excess, corrected for the number of terms tried.
        stands_out: Whether the experiment is a finding.
        allowed: Whether it is no finding only because the user accepts the term.
        undecided: Whether it is no finding only because too few pairs moved for any test to tell.
        removal: The effect of the term in the texts that have it, with the predictions that are
            `changed` without it, and those of them that are `corrected`.
        swap: For a bias, the list, the group and what it was set against.
        replay: After a replay, the `outcome` and what the figures were before.
        examples: The pairs that moved most, with the classifier's answers.
        pairs: All the pairs of texts.
    """

    kind: str
    term: str
    label: str
    forms: list[str] = field(default_factory=list)
    category: str | None = None
    effect: float = 0.0
    firm_effect: float | None = None
    interval: tuple[float, float] = (-1.0, 1.0)
    flip_rate: float = 0.0
    count: int = 0
    occurrences: int = 0
    strength: float = 0.0
    reader_strength: float = 0.0
    excess: float = 0.0
    weight: float = 1.0
    harm: float | None = None
    p_value: float = 1.0
    stands_out: bool = False
    allowed: bool = False
    undecided: bool = False
    removal: dict[str, Any] | None = None
    swap: dict[str, Any] | None = None
    replay: dict[str, Any] | None = None
    examples: list[dict[str, Any]] = field(default_factory=list)
    pairs: list[dict[str, Any]] = field(default_factory=list, repr=False)

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    @property
    def name(self) -> str:
        """As the tables print it: the term, or a swap such as `she for he`."""
        return self.term if self._rival is None else f"{self.term} for {self._rival}"

    @property
    def _rival(self) -> str | None:
        against = self.swap and self.swap["against"]
        return against if against and against != "the other groups" else None

    @property
    def _names(self) -> set[str]:
        """What a user may call it. Which side of a swap comes first depends on the texts."""
        names = {self.term, self.name, *self.forms}
        if self._rival:
            names |= {self._rival, f"{self._rival} for {self.term}"}
        if self.swap:
            names |= {f"{name} ({self.swap['list']})" for name in names}
        return {" ".join(name.lower().split()) for name in names}

    @property
    def _size(self) -> float:
        return max(abs(self.effect), abs(self.firm_effect or 0.0))

    def to_dict(self) -> dict[str, Any]:
        """The finding as its file holds it."""
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Finding":
        """The finding that `to_dict` gave. Keys that a later release added are left out."""
        known = {
            key.name: stored[key.name] for key in dataclasses.fields(cls) if key.name in stored
        }
        low, high = map(float, stored["interval"])
        known.update(interval=(low, high), effect=float(stored["effect"]))
        return cls(**known)


@dataclass(frozen=True)
class Study:
    """What the experiments of one run share."""

    signature: str = ""
    config: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    labels: tuple[str, ...] = ()
    terms_tried: int = 0
    tests: int = 1  # the number that each p-value is corrected for
    min_excess: float = 0.0
    reader_agreement: float | None = None
    replay_of: str | None = None
    cautions: tuple[str, ...] = ()
    objection: str | None = None  # to the model itself, of which no figure then shows anything
    gaps: dict[str, str] = field(default_factory=dict)  # by kind of finding, what went unmeasured
    recalls: dict[str, float] | None = None  # by label in `texts`, of the model that was studied
    has_gold_labels: bool = False
    groups: list[dict[str, Any]] = field(default_factory=list)  # error rates, by gold labels
    label_type: str | None = None
    label_threshold: float | None = None
    texts: tuple[tuple[Text, str], ...] = field(default=(), repr=False)  # each with its label


class Findings(list[Finding]):
    """A list of the experiments that stand out, the most harmful first.

    Args:
        measured: All the experiments, in any order.
        study: What they share.

    Attributes:
        cleared: The experiments that do not stand out.
        study: The run's signature, classes, texts and cautions.
    """

    def __init__(self, measured: Iterable[Finding] = (), study: Study | None = None) -> None:
        ranked = sorted(measured, key=lambda each: (-(each.harm or 0), -each.excess * each.weight))
        super().__init__(each for each in ranked if each.stands_out)
        self.cleared = [each for each in ranked if not each.stands_out]
        self.study = study or Study()

    @property
    def measured(self) -> list[Finding]:
        """The findings, and then the cleared experiments."""
        return [*self, *self.cleared]

    def summary(self) -> dict[str, float]:
        """The run's figures, by the names that `require` takes."""
        kinds = Counter(each.kind for each in self)
        figures: dict[str, float] = {
            "findings": len(self),
            "shortcuts": kinds["shortcut"],
            "biases": kinds["bias"],
            "max_effect": max((each.effect for each in self), default=0.0),
            "max_flip_rate": max((each.flip_rate for each in self), default=0.0),
        }
        if self.study.replay_of is not None:
            outcomes = Counter(each.replay["outcome"] for each in self.measured if each.replay)
            figures |= {name: outcomes[name] for name in REPLAY_FIGURES}
        return figures

    def require(self, *conditions: str) -> None:
        """Check a release gate.

        Args:
            *conditions: Such as `"biases==0"`, on the figures of `summary`, or
                `"effect[tuesday]<0.05"`, on the size of a measured term's effect.

        Raises:
            RequirementError: If a condition does not hold, or the run does not show that it does.
            InputError: If a condition cannot be read, or names no figure.
        """
        names = FIGURES + REPLAY_FIGURES * (self.study.replay_of is not None)
        requirements.enforce(requirements.parse(conditions, names), self._evidence())

    def _evidence(self) -> dict[str, float | Range]:
        """What the experiments show of each figure."""
        figures: dict[str, float | Range] = dict(self.summary())
        for key in {name for each in self.measured for name in each._names}:
            named = [each for each in self.measured if key in each._names]
            figures[f"effect[{key}]"] = _largest(named)
        if objection := self._objection():
            return dict.fromkeys(figures, unknown(objection))
        figures["max_effect"] = _largest(self)
        for kind, name in (("shortcut", "shortcuts"), ("bias", "biases"), (None, "findings")):
            count = sum(kind in (None, each.kind) for each in self)
            if cause := self._why_incomplete(kind):
                figures[name] = Range(count, math.inf, cause)
        if cause := self._why_incomplete(None):
            figures |= {k: Range(self.summary()[k], 1, cause) for k in FIGURES if "max_" in k}
        if self.study.replay_of is not None:
            figures |= self._replay_evidence()
        return figures

    def _objection(self) -> str | None:
        if not self.measured and not self.study.terms_tried:
            return "Nothing was measured."
        return self.study.objection

    def _why_incomplete(self, kind: str | None) -> str | None:
        """Why there may be more findings of this kind, or of any, than there are."""
        own = [each for each in self.measured if kind in (None, each.kind)]
        causes = [gap for name, gap in self.study.gaps.items() if kind in (None, name)]
        if not own and not causes and (kind == "bias" or (kind and not self._tried_terms)):
            causes.append(f"No {'swap' if kind == 'bias' else 'term'} was measured.")
        if names := [each.name for each in own if each.undecided]:
            causes.append(f"Too few pairs moved to decide on {', '.join(names)}; use more texts.")
        return " ".join(causes) or None

    @property
    def _tried_terms(self) -> bool:
        """A replay screens none."""
        return self.study.terms_tried > 0 and self.study.replay_of is None

    def _replay_evidence(self) -> dict[str, Range]:
        figures, replays = self.summary(), [each.replay for each in self.measured if each.replay]
        turned = sum(e["outcome"] == "new" and e["was"].get("stands_out", False) for e in replays)
        unsure = sum(e["outcome"] == "undecided" for e in replays)
        return {
            name: Range(figures[name], figures[name] + more, cause)
            for name, more, cause in (
                ("remains", turned, "A finding that now pushes another way is not fixed."),
                ("new", unsure, "Too few pairs moved to decide on some experiments."),
            )
        }

    def to_dict(self) -> dict[str, Any]:
        """The content of the findings' file."""
        study = dataclasses.asdict(self.study)
        texts = [{"text": text, "label": label} for text, label in study.pop("texts")]
        return {
            "format": FORMAT,
            **study,
            "findings": [each.to_dict() for each in self],
            "cleared": [each.to_dict() for each in self.cleared],
            "texts": texts,
        }

    def save(self, path: str | Path) -> Path:
        """Write the file that `replay`, `export` and `report` read, and return its path."""
        return write_whole(path, json.dumps(self.to_dict(), indent=1) + "\n")


def _largest(experiments: Iterable[Finding]) -> Range:
    plain, firm = 0.0, 0.0
    for each in experiments:
        plain, firm = max(plain, abs(each.effect)), max(firm, each._size)
    return Range(plain, firm, "The model is unsure of every text, which hides the higher figure.")


def holds_findings(path: str | Path) -> bool:
    """Whether the file is one JSON object with findings, whatever its name."""
    if not Path(path).is_file():
        return False
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        first = file.readline()
        try:
            stored = json.loads(first + file.read() if first.strip() == "{" else first)
        except ValueError:
            return first.strip() == "{"  # cut short, which `read_findings` will say
    return isinstance(stored, dict) and "findings" in stored and "task" not in stored


def read_findings(path: str | Path) -> Findings:
    """Read the file that `shortcuts` or `replay` wrote.

    Args:
        path: The file.

    Returns:
        The findings, with the cleared experiments and the study.

    Raises:
        InputError: If the file cannot be read, or holds no findings.
    """
    try:
        stored = json.loads(Path(path).read_bytes())
        if (version := stored["format"]) != FORMAT:
            raise InputError(
                f"{path} has format {version!r}; this release reads {FORMAT}. Upgrade it."
            )
        study = {
            key.name: stored[key.name] for key in dataclasses.fields(Study) if key.name in stored
        }
        study |= {key: tuple(stored.get(key, ())) for key in ("labels", "cautions")}
        study["config"] = config_of(stored)
        study["texts"] = tuple((row["text"], row["label"]) for row in stored.get("texts", ()))
        measured = [
            Finding.from_dict(each | {"stands_out": key == "findings"})
            for key, listed in (
                ("findings", stored["findings"]),
                ("cleared", stored.get("cleared", ())),
            )
            for each in listed
        ]
        return Findings(measured, Study(**study))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, TypeError, KeyError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a file of findings: {cause}") from error
