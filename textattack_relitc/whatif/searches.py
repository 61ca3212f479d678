"""The page's searches. Each attack is built when it is first needed, and then kept."""

import importlib
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from typing import Any

from textattack_relitc.configs.jobs import WhatIfConfig
from textattack_relitc.configs.recipes import RelitcOptions, ShiftOptions
from textattack_relitc.core.attribution import AUDIT_GRADIENTS, choose_explainer
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.seeds import seeded
from textattack_relitc.core.backends.turns import aside
from textattack_relitc.core.errors import InputError, RunError
from textattack_relitc.core.lexicon.obscenity import obscenities
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import label_index
from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.core.text.changes import Change, changed
from textattack_relitc.tables.rows import Row

_COUNTERFACTUALS, _REPLACEMENTS, _AUDIT_QUERIES = 3, 8, 80
ESTIMATES = ("convincing", "hole", "garbled", "same_meaning", "keep_meaning")

Request = Mapping[str, Any]
Found = Iterator[tuple[Any, dict[str, Any]]]  # the fields of a text, and what to say of it


class Searches:
    def __init__(self, classifier: Classifier, config: WhatIfConfig) -> None:
        self.classifier, self.config, self._attacks = classifier, config, dict[str, Any]()

    @exclusive()
    def _attack(self, kind: str, request: Request) -> Any:
        """With the request's target, and its locked words protected."""
        with aside():
            importlib.import_module("textattack_relitc.host")
            from textattack_relitc.attack_recipes.explanation import explanation_attack
            from textattack_relitc.attack_recipes.relitc import relitc
            from textattack_relitc.constraints.protected import ProtectedWords

        if kind not in self._attacks:
            classifier, shared = self.classifier.replace(), self.config.pick("seed")
            if kind == "audit":
                quick = {
                    "misspellings": "qwerty",
                    "min_similarity": 0,
                    "query_budget": _AUDIT_QUERIES,
                }
                options = ShiftOptions.of(shared | quick | {"explainer": "occlusion"})
                self._attacks[kind] = explanation_attack(classifier, "misspelling", options)
            else:
                own = self.config.pick("editor", "examples") | {"keep_meaning": kind == "meaning"}
                self._attacks[kind] = relitc(classifier, RelitcOptions.of(shared | own))
        attack, target, locked = self._attacks[kind], request.get("target"), request.get("locked")
        attack.pre_transformation_constraints = [ProtectedWords(map(str, locked))] if locked else []
        if kind != "audit":
            index = label_index(target, self.classifier.real_labels) if target else None
            attack.goal_function.target = attack.transformation.target = index
        return attack

    def counterfactuals(self, row: Row, request: Request) -> Found:
        """The best comes first and by itself, so that the user need not wait for the others."""
        attack = self._attack("meaning" if request.get("keepMeaning") else "relitc", request)
        seen = []
        for count in (1, _COUNTERFACTUALS):
            attack.search_method.num_counterfactuals = count
            record = _succeeded(attack.attack(row.fields).record)
            for each in record.extra.get("counterfactuals") or [record.to_dict() | record.metrics]:
                if (fields := list(text_fields(each["edited"]).values())) not in seen:
                    seen.append(fields)
                    own = {key: each[key] for key in ESTIMATES if key in each}
                    yield fields, {"estimates": own}

    def replacements(self, row: Row, request: Request) -> Found:
        """The word left out, and then others that fit its place and speak for the target."""
        document, word = row.document, int(request["word"])
        if not 0 <= word < len(document.words):
            raise InputError(f"The text has no word {word}.")
        if len(document.words) > 1:
            yield changed(document, [Change(word, "")]).fields, {}
        infilling = self._attack("relitc", request).transformation
        from textattack.shared import AttackedText

        with seeded(self.config.seed, document.fields):
            [words] = infilling.replacements(AttackedText(OrderedDict(row.fields)), [word])
        fitting = [new for new in words if infilling.allow_obscene or not obscenities(new)]
        for new in fitting[:_REPLACEMENTS]:
            yield changed(document, [Change(word, new)]).fields, {}

    def audit(self, row: Row, request: Request) -> Found:
        attack = self._attack("audit", request)
        goal = attack.goal_function
        with exclusive():
            choice = request.get("explainer") or self.config.explainer
            default = "integrated-gradients" if goal.classifier.network else "occlusion"
            goal.explainer = choose_explainer(choice or default, goal.classifier, AUDIT_GRADIENTS)
        record = attack.attack(row.fields).record
        if record.status == "failed":
            return
        measure = _succeeded(record).metrics["measure"]
        value = record.metrics[measure.replace("-", "_")]
        yield (
            list(text_fields(record.edited or "").values()),
            {"audit": [measure, value, record.words]},
        )


def _succeeded(record: Record) -> Record:
    if not record.succeeded:
        raise RunError(
            f"{'The model failed' if record.status == 'error' else 'No result'}: {record.reason}."
        )
    return record
