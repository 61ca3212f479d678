"""Measuring several explainers on each row, with all that they can share."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.attack_recipes.explanation import (
    ATTACKS,
    KINDS,
    ExplanationAttack,
    make_parts,
)
from textattack_relitc.attack_recipes.options import plain
from textattack_relitc.core.attribution import AUDIT_GRADIENTS, Explainer, Scores, choose_explainer
from textattack_relitc.core.attribution.shift import MEASURES
from textattack_relitc.core.backends.seeds import seeded
from textattack_relitc.core.comparison.faithfulness import faithfulness, random_faithfulness
from textattack_relitc.core.comparison.figures import TASK, Entry
from textattack_relitc.core.comparison.sharing import SharedClassifier
from textattack_relitc.core.counterfactual.paper.masking import by_relevance
from textattack_relitc.core.environment import DEFAULT_SEED, log
from textattack_relitc.core.errors import InputError, RunError, check_choice, first_line
from textattack_relitc.core.results.records import UNTRIED, Record, iterate_records, read_records
from textattack_relitc.core.results.signatures import VERSIONS, describe, parts_of
from textattack_relitc.core.text.document import Document
from textattack_relitc.host.classifiers import CLASSIFIER_OPTIONS, as_classifier
from textattack_relitc.runs.attacks import MOST_ERRORS_IN_A_ROW
from textattack_relitc.runs.output import ResultsFile
from textattack_relitc.runs.resuming import resume
from textattack_relitc.runs.rows import Row
from textattack_relitc.runs.stopping import keeping
from textattack_relitc.runs.workers import Workers
from textattack_relitc.search_methods.greedy_explanation_shift import GreedyExplanationShift
from textattack_relitc.search_methods.random_edits import RandomEdits

_WITH_GRADIENTS = ("integrated-gradients", "saliency", "occlusion", "lime")
_WITHOUT_GRADIENTS = ("occlusion", "shap", "lime")
_REFUSED = {
    "explainer": "name the explainers in `explainers`",
    "alignment": "only word by word can all explainers be compared",
    "max_texts_sent": "a cap would cut some explainers short; `query_budget` bounds each search",
}


class _SharingAttack(ExplanationAttack):
    def clear_cache(self, recursive: bool = True) -> None:
        """What the constraints have learnt of a row's texts serves its next attack too."""
        super().clear_cache(recursive=False)


class Study:
    """A job for `Workers`: from a row to a record of all that is measured on it."""

    def __init__(
        self, model: Any, explainers: Any, attacks: Any, quick: bool, options: dict[str, Any]
    ) -> None:
        options = plain(options)
        for name in _REFUSED.keys() & options.keys():
            raise InputError(f"compare takes no {name}: {_REFUSED[name]}.")
        names = list(dict.fromkeys([attacks] if isinstance(attacks, str) else attacks))
        for name in names or [None]:
            check_choice("attack", name, ATTACKS)
        self.quick, self.seed = bool(quick), options.get("seed", DEFAULT_SEED)
        described = {name: options.pop(name) for name in CLASSIFIER_OPTIONS if name in options}
        self._alone = as_classifier(model, **described)  # for timing, which must not share
        self.classifier = SharedClassifier(self._alone)
        self.explainers = self._named(explainers)
        kinds = [kind for kind in KINDS if any(kind in ATTACKS[name] for name in names)]
        first = next(iter(self.explainers.values()))
        self.parts = parts = make_parts(self.classifier, kinds, options | {"explainer": first})
        self.goal_function = parts.goal
        self._alone.batch_size = self.classifier.batch_size = parts.goal.batch_size

        def attack(name: str, search: Any) -> _SharingAttack:
            edits = parts.transformation(ATTACKS[name])
            return _SharingAttack(parts.goal, parts.constraints, edits, search, seed=self.seed)

        own = parts.search
        self.searches = {
            name: attack(
                name, GreedyExplanationShift(own.search, width=own.width, guards=own.guards)
            )
            for name in names
        }
        self.controls = {name: attack(name, RandomEdits(own.guards)) for name in names}
        self.signature = self._signature()

    def _named(self, choices: Any) -> dict[str, Explainer]:
        if choices is None:
            choices = _WITH_GRADIENTS if self.classifier.network else _WITHOUT_GRADIENTS
            log.info("Comparing %s.", ", ".join(choices))
        if not isinstance(choices, Mapping):
            listed = [choices] if isinstance(choices, str) or callable(choices) else choices
            listed = [listed] if isinstance(listed, Explainer) else list(listed)
            choices = {_name_of(choice): choice for choice in listed}
            if len(choices) < len(listed):
                raise InputError(
                    "Two explainers have the same name. Name each once; from Python, a dict can "
                    "give them names of your own."
                )
        if not choices:
            raise InputError("There is no explainer to compare.")
        return {
            str(name): choose_explainer(choice, self.classifier, AUDIT_GRADIENTS)
            for name, choice in choices.items()
        }

    def _signature(self) -> str:
        own = [parts_of(attack.signature) for attack in self.searches.values()]
        parts = own[0] | {"transformation": ";".join(each["transformation"] for each in own)}
        explainers = f"explainers={describe(self.explainers)}"
        first = f"explainer={describe(self.goal_function.explainer)}"
        parts["goal"] = parts["goal"].replace(first, explainers)
        asked = f"measure={self.goal_function.asked_measure}"
        parts["goal"] = parts["goal"].replace(f"measure={self.goal_function.measure}", asked)
        parts["search"] += f",quick={self.quick}"
        return "|".join(f"{key}:{value}" for key, value in parts.items())

    @property
    def settings(self) -> dict[str, Any]:
        return {
            "model": self.classifier.name,
            "explainers": list(self.explainers),
            "attacks": list(self.searches),
            "quick": self.quick,
            "search": self.parts.search.search,
            "measure": self.goal_function.asked_measure,
            "threshold": self.goal_function.threshold,
        }

    def to(self, _device: Any) -> None:
        for attack in self.searches.values():
            attack.cuda_()

    def __call__(self, row: Row) -> Record:
        started, document = time.perf_counter(), Document(tuple(row.fields.values()))
        record = Record(
            signature=self.signature, index=row.position, task=TASK, status="skipped", text=row.text
        )
        record.reason = document.why_unusable()
        if record.reason is None:
            try:
                with seeded(self.seed, document.fields):
                    self._measure(row, document, record)
                record.status = "succeeded"
            except Exception as error:  # one awkward row must not end a run
                log.debug("A row failed.", exc_info=True)
                cause = "" if isinstance(error, RunError) else f"{type(error).__name__}: "
                record.status, record.reason = "error", cause + first_line(error)
            finally:
                self.classifier.forget()
                ExplanationAttack.clear_cache(next(iter(self.searches.values())))
        record.seconds = round(time.perf_counter() - started, 4)
        return record

    def _measure(self, row: Row, document: Document, record: Record) -> None:
        classifier, goal = self.classifier, self.goal_function
        answer = classifier.unbatched(document.model_input)
        label, words = classifier.head.decide(answer.probabilities), classifier.words_read(document)
        record.label = answer.unlisted_label or classifier.labels[label]
        record.probability = answer.probability
        chance, entries = random_faithfulness(classifier, document, label), {}
        for name, goal.explainer in self.explainers.items():
            scores, seconds = self._timed(goal.explainer, document, label)
            goal.shared = {(document, "full"): scores}
            entries[name] = {
                "scores": [float(f"{score:.6g}") for score in scores[words]],
                "seconds": round(seconds, 6),
                **faithfulness(classifier, document, label, by_relevance(scores, words)),
                "attacks": {attack: self._attacked(attack, row) for attack in self.searches},
            }
        record.extra = {"random": chance, "explainers": entries}

    def _timed(self, explainer: Explainer, document: Document, label: int) -> tuple[Scores, float]:
        with seeded(self.seed, document.fields, "original"):
            started = time.perf_counter()
            [scores] = explainer.attribute(self._alone, [document], [label])
            return scores, time.perf_counter() - started

    def _attacked(self, attack: str, row: Row) -> Entry:
        found = None if self.quick else self._outcome(self.searches[attack], row)
        control = self.controls[attack]
        control.search_method.size = found and found["words_changed"]
        return {"search": found, "control": self._outcome(control, row)}

    def _outcome(self, attack: ExplanationAttack, row: Row) -> Entry:
        record = attack.attack(row.fields, None).record
        if record.status == "error":
            raise RunError(record.reason)
        measure = record.metrics.get("measure", "cosine")
        value = record.metrics.get(measure.replace("-", "_"))
        return {
            "status": record.status,
            "shift": 0.0 if value is None else MEASURES[measure].shift(value),
            "noise": record.metrics.get("noise"),
            "words_changed": record.metrics.get("words_changed"),
            "edited": record.edited,
            "seconds": record.seconds,
        }


def _name_of(choice: Any) -> str:
    return choice if isinstance(choice, str) else getattr(choice, "__name__", type(choice).__name__)


def run_study(
    study: Any,
    rows: Iterable[Row],
    workers: Workers,
    path: Path | None,
    resuming: bool,
    progress: Callable[[int], object],
) -> Sequence[Record]:
    """All the records. With a `path` each is on disk as its row ends, and a run can be resumed."""
    waiting: Iterator[Row] = iter(rows)
    records: list[Record] = []
    retried: dict[int, Row] = {}
    done = streak = 0
    with ResultsFile(path) if path else contextlib.nullcontext() as output:
        if output and resuming:
            _check_release(path, study.signature)
            summary, retried = resume(output, waiting, study, {})
            done = summary.statuses.total()
        results = workers.map(study, itertools.chain(retried.values(), waiting))
        with keeping(lambda: records), contextlib.closing(results):
            for record in results:
                (output.write if output else records.append)(record)
                progress(done := done + 1)
                if record.status != "skipped" and record.index not in retried:
                    streak = streak + 1 if record.status == "error" else 0
                if streak == MOST_ERRORS_IN_A_ROW:
                    raise RunError(
                        f"Stopped after {streak} rows in a row ended in error, the last with "
                        f"{record.reason}"
                    )
    return _checked(read_records(path) if path and done else records)


def _check_release(path: Path | None, signature: str) -> None:
    """An audit may carry on after an upgrade, but one table must have one method."""
    first = next(iterate_records(path), None) if path and path.is_file() else None
    if first and parts_of(first.signature).get(VERSIONS[0]) != parts_of(signature)[VERSIONS[0]]:
        raise InputError(
            f"Cannot resume {path}: another release began it. --overwrite starts anew."
        )


def _checked(records: list[Record]) -> list[Record]:
    errors = [record for record in records if record.status == "error"]
    compared = sum(record.status not in UNTRIED for record in records)
    if errors:
        said = f"{len(errors)} of {len(records)} rows ended in error"
        if len(errors) > compared:
            raise RunError(f"{said}, so there is no table. The last error: {errors[-1].reason}")
        log.warning("%s, and count for no explainer. The last error: %r", said, errors[-1].reason)
    if not compared:
        raise InputError("There is no text to compare the explainers on.")
    return records
