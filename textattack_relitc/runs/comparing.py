"""Measuring several explainers on each row, with all that they can share."""

import dataclasses
import time
from collections.abc import Generator, Iterable, Mapping
from typing import Any

from textattack_relitc.attack_recipes.explanation import ExplanationAttack, make_parts
from textattack_relitc.configs.jobs import CompareConfig
from textattack_relitc.configs.recipes import ShiftOptions
from textattack_relitc.core.attribution import AUDIT_GRADIENTS, Explainer, Scores, choose_explainer
from textattack_relitc.core.attribution.shift import MEASURES
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.seeds import seeded
from textattack_relitc.core.choices import ATTACKS, EDIT_KINDS
from textattack_relitc.core.comparison.faithfulness import faithfulness, random_faithfulness
from textattack_relitc.core.comparison.figures import TASK, Entry
from textattack_relitc.core.comparison.sharing import SharedClassifier
from textattack_relitc.core.counterfactual.paper.masking import by_relevance
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, OutOfRequests, RunError, first_line
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.provenance import CLASS, as_data, signature_of
from textattack_relitc.core.results.records import Record
from textattack_relitc.core.text.document import Document
from textattack_relitc.runs.loop import Texts
from textattack_relitc.search_methods.greedy_explanation_shift import GreedyExplanationShift
from textattack_relitc.search_methods.random_edits import RandomEdits
from textattack_relitc.tables.rows import Row

_WITH_GRADIENTS = ("integrated-gradients", "saliency", "occlusion", "lime")
_WITHOUT_GRADIENTS = ("occlusion", "shap", "lime")


class _SharingAttack(ExplanationAttack):
    def clear_cache(self, recursive: bool = True) -> None:
        """What the constraints have learnt of a row's texts serves its next attack too."""
        super().clear_cache(recursive=False)


class Study:
    """The job of `compare`: from a row to a record of all that is measured on it."""

    rows_in_flight = 1

    @exclusive()
    def __init__(self, classifier: Classifier, config: CompareConfig) -> None:
        names = list(dict.fromkeys(config.attacks))
        self.quick, self.seed = config.quick, config.seed
        self._unshared = classifier  # for timing
        self.classifier = SharedClassifier(classifier)
        self.explainers = self._named(config.explainers)
        kinds = [kind for kind in EDIT_KINDS if any(kind in ATTACKS[name] for name in names)]
        first = next(iter(self.explainers.values()))
        options = dataclasses.replace(config.part(ShiftOptions), explainer=first)
        self.parts = parts = make_parts(self.classifier, kinds, options)
        self.goal_function = parts.goal
        self._unshared.batch_size = self.classifier.batch_size = parts.goal.batch_size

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
        self.provenance = self._provenance()
        self.requests_a_row = len(self.explainers) * (200 if self.quick else 800 * len(names))

    def _named(self, choices: Any) -> dict[str, Explainer]:
        if choices is None:
            choices = _WITH_GRADIENTS if self.classifier.network else _WITHOUT_GRADIENTS
            log.info("Comparing %s.", ", ".join(choices))
        if not isinstance(choices, Mapping):
            listed = list(choices)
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

    def _provenance(self) -> dict[str, Any]:
        own = [attack.provenance for attack in self.searches.values()]
        goal = {name: value for name, value in own[0]["goal"].items() if name != "explainer"}
        goal |= {
            "explainers": as_data(self.explainers),
            "measure": self.goal_function.asked_measure,
        }
        return own[0] | {
            "goal": goal,
            "search": own[0]["search"] | {"quick": self.quick},
            "transformation": [part for each in own for part in each["transformation"]],
        }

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

    def records(self, texts: Iterable[Texts]) -> Generator[Record, None, None]:
        yield from map(self._record, texts)

    def _record(self, row: Texts) -> Record:
        started, document = time.perf_counter(), Document(tuple(row.values()))
        record = Record(task=TASK, status="skipped", text=Row(0, dict(row)).text)
        record.signature = signature_of(self.provenance)
        record.extra["config"] = {"provenance": self.provenance}
        record.reason = document.why_unusable()
        if record.reason is None:
            try:
                with seeded(self.seed, document.fields):
                    self._measure(row, document, record)
                record.status = "succeeded"
            except OutOfRequests:
                raise
            except Exception as error:  # one awkward row must not end a run
                log.debug("A row failed.", exc_info=True)
                cause = "" if isinstance(error, RunError) else f"{type(error).__name__}: "
                record.status, record.reason = "error", cause + first_line(error)
            finally:
                self.classifier.forget()
                ExplanationAttack.clear_cache(next(iter(self.searches.values())))
        record.seconds = round(time.perf_counter() - started, 4)
        return record

    def _measure(self, row: Texts, document: Document, record: Record) -> None:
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
        record.extra |= {"random": chance, "explainers": entries}

    def _timed(self, explainer: Explainer, document: Document, label: int) -> tuple[Scores, float]:
        with seeded(self.seed, document.fields, "original"):
            started = time.perf_counter()
            [scores] = explainer.attribute(self._unshared, [document], [label])
            return scores, time.perf_counter() - started

    def _attacked(self, attack: str, row: Texts) -> Entry:
        found = None if self.quick else self._outcome(self.searches[attack], row)
        control = self.controls[attack]
        control.search_method.size = found and found["words_changed"]
        return {"search": found, "control": self._outcome(control, row)}

    def _outcome(self, attack: ExplanationAttack, row: Texts) -> Entry:
        record = attack.attack(row, None).record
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
    if isinstance(choice, dict):  # as a config holds it
        return str(choice.get(CLASS))
    return choice if isinstance(choice, str) else getattr(choice, "__name__", type(choice).__name__)
