"""What the page asks and is told. The server and the notebook hand its requests to `handle`."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.configs.jobs import WhatIfConfig
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.backends.devices import on_device
from textattack_relitc.core.choices import EXPLAINERS
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError, first_line
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.results.provenance import provenance_of, signature_of
from textattack_relitc.core.results.records import Record, text_fields
from textattack_relitc.core.shortcuts.counterparts import counterparts
from textattack_relitc.core.shortcuts.experiment import edits_of
from textattack_relitc.core.text.display import printable
from textattack_relitc.report.exports import to_json_lines
from textattack_relitc.runs.attributing import explainer_for, scored
from textattack_relitc.runs.gold import with_gold_labels
from textattack_relitc.runs.inputs import open_rows
from textattack_relitc.runs.models import baseline_of, model_of
from textattack_relitc.tables.rows import Row
from textattack_relitc.whatif.searches import ESTIMATES, Searches
from textattack_relitc.whatif.tasks import Tasks

MOST_CHARACTERS = 20_000
_MOST_ROWS, _MOST_PINS = 5_000, 500
_BY_GRADIENTS = ("integrated-gradients", "smoothgrad", "saliency", "input-x-gradient")

Request = Mapping[str, Any]


class WhatIf:
    """Keeps the models loaded."""

    def __init__(self, config: WhatIfConfig) -> None:
        self.config, self.rows, self.fields = config, list[Row](), ["text"]
        if config.data is not None:
            rows, total, self.fields = open_rows(config)
            if total > _MOST_ROWS:
                raise InputError(
                    f"The page takes {_MOST_ROWS:,} rows at most. Give --sample or --limit."
                )
            self.rows = list(rows)
        with on_device(config.device):
            self.classifiers = [as_classifier(model_of(config), **config.for_classifier)]
            if config.baseline_model is not None:
                model, options = baseline_of(config)
                self.classifiers.append(as_classifier(model, **options))
        self.meters = [each.meter for each in self.classifiers if each.meter]
        self._order_rows()
        self.tasks, self.searches = Tasks(), Searches(self.classifiers[0], config)

    @exclusive()
    def _order_rows(self) -> None:
        """The misclassified go first, unless it would cost requests to know them."""
        self.wrong: int | None = None
        if self.config.label_column is None or not self.rows:
            return
        answers = Answers(self.classifiers[0])
        self.rows = with_gold_labels(self.rows, answers, False, is_checked=not self.meters)
        if not self.meters:
            known = [
                r for r in self.rows if r.metadata["gold_label"] and not r.document.why_unusable()
            ]
            given = answers.classes([row.document for row in known])
            wrong = {
                row.position
                for row, at in zip(known, given, strict=True)
                if answers.classifier.labels[at] != row.metadata["gold_label"]
            }
            self.rows.sort(key=lambda row: row.position not in wrong)
            self.wrong = len(wrong)

    def handle(self, action: str, request: Request) -> dict[str, Any]:
        """An answer, or its `error`. A model that fails ends nothing."""
        actions: dict[str, Callable[[Request], dict[str, Any]]] = {
            "start": self._start,
            "score": self._score,
            "row": self._row,
            "save": self._save,
            "search": self._search,
            "poll": lambda own: self.tasks.state(own["task"]),
            "cancel": lambda own: self.tasks.cancel(own["task"]),
        }
        try:
            answer = actions[action](request)
        except (InputError, RunError) as error:
            answer = {"error": printable(str(error))}
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            log.debug("A request failed.", exc_info=True)
            answer = {"error": printable(f"The request cannot be used: {first_line(error)}")}
        return answer | {"calls": sum(meter.usage.requests for meter in self.meters)}

    def _start(self, _: Request) -> dict[str, Any]:
        first, config = self.classifiers[0], self.config
        given = (config.name, config.baseline_name)
        names = [name or each.name for name, each in zip(given, self.classifiers, strict=False)]
        has_gradients = all(each.network for each in self.classifiers)
        return {
            "models": list(map(printable, names)),
            "key": first.fingerprint,
            "labels": list(first.real_labels),
            "explainers": [own for own in EXPLAINERS if has_gradients or own not in _BY_GRADIENTS],
            "fields": self.fields,
            "isPaid": bool(self.meters),
            "rows": len(self.rows),
            "wrong": self.wrong,
            "mostCharacters": MOST_CHARACTERS,
        }

    def _text(self, fields: Any) -> Row:
        if not isinstance(fields, list) or not all(isinstance(own, str) for own in fields):
            raise InputError("The text must be a list of one string or two.")
        if (length := sum(map(len, fields))) > MOST_CHARACTERS:
            raise InputError(
                f"The text has {length:,} characters; the limit is {MOST_CHARACTERS:,}."
            )
        names = self.fields if len(self.fields) == len(fields) else ["text", "text_pair"]
        return Row(0, dict(zip(names[: len(fields) or 1], fields, strict=True)))

    def _score(self, request: Request) -> dict[str, Any]:
        row, choice = self._text(request["text"]), request.get("explainer") or self.config.explainer
        results = [
            scored(each, explainer_for(choice, each), row, self.config.seed)
            for each in self.classifiers
        ]
        return {"results": list(map(dataclasses.asdict, results))}

    def _row(self, request: Request) -> dict[str, Any]:
        row = self.rows[int(request["place"]) % len(self.rows)]
        gold = row.metadata.get("gold_label")
        return {"text": list(row.fields.values()), "number": row.position, "gold": gold}

    def _verdicts(self, row: Row) -> list[dict[str, Any]]:
        found = (scored(each, None, row, self.config.seed) for each in self.classifiers)
        return [{"label": own.label, "probabilities": own.probabilities} for own in found]

    def _variant(self, row: Row, fields: Any, **more: Any) -> dict[str, Any]:
        """Another text beside the user's, as the page lists it."""
        other = Row(0, dict(zip(row.fields, fields, strict=True)))
        found = edits_of(row.document, other.document, list(row.fields))
        edits = [
            [(e["start"], e["end"], e["new"]) for e in found if e.get("field", name) == name]
            for name in row.fields
        ]
        return {"text": list(fields), "edits": edits, "verdicts": self._verdicts(other), **more}

    def _search(self, request: Request) -> dict[str, Any]:
        """Start one of the longer pieces of work, which takes the place of any before it."""
        row, kind = self._text(request["text"]), request["kind"]
        if reason := row.document.why_unusable():
            raise InputError(f"There is nothing to search: {reason}.")
        searches: dict[str, Callable[[Row, Request], Any]] = {
            "counterfactuals": self.searches.counterfactuals,
            "replacements": self.searches.replacements,
            "audit": self.searches.audit,
            "identities": lambda own, _: (
                (d.fields, {"group": g}) for d, g in counterparts(own.document)
            ),
        }
        search = searches[kind]

        def results() -> Any:
            with on_device(self.config.device):
                yield self._variant(row, row.document.fields)
                for fields, more in search(row, request):
                    yield self._variant(row, fields, **more)

        return {"task": self.tasks.start(results())}

    def _save(self, request: Request) -> dict[str, Any]:
        """Each pinned text as a record, and as an edit of the text that it came from, if any."""
        if len(request["pins"]) > _MOST_PINS:
            raise InputError(f"{_MOST_PINS} texts at most can be saved at once.")
        provenance = provenance_of(self.classifiers[0], seed=self.config.seed)
        records = [self._record(pin, index) for index, pin in enumerate(request["pins"])]
        for record in records:
            record.signature = signature_of(provenance)
            record.extra["config"] = self.config.stored() | {"provenance": provenance}
        return {"file": to_json_lines([record.to_dict() for record in records])}

    def _record(self, pin: Request, index: int) -> Record:
        classifier, seed = self.classifiers[0], self.config.seed
        edited = self._text(pin["text"])
        is_edit = pin.get("origin") and len(pin["origin"]) == len(pin["text"])
        row = self._text(pin["origin"]) if is_edit else edited
        before = scored(classifier, explainer_for(self.config.explainer, classifier), row, seed)
        record = Record(index=index, task="counterfactual", status="failed", text=row.text)
        record.label, record.probability, record.words = (
            before.label,
            before.probability,
            before.words,
        )
        if before.reason or row == edited or edited.document.why_unusable():
            record.status = "skipped" if before.reason else "no_candidates"
            record.reason = before.reason or "it was pinned with no edit"
            return record
        after = scored(classifier, None, edited, seed)
        record.edited, record.edited_label = edited.text, after.label
        record.edited_probability = after.probability
        record.edits = edits_of(row.document, edited.document, list(text_fields(row.text)))
        if after.label != before.label:
            record.status = "succeeded"
            estimates = pin.get("estimates") or {}
            record.metrics = {
                k: estimates[k] for k in ESTIMATES if isinstance(estimates.get(k), int | float)
            }
        else:
            record.reason = "the pinned edit keeps the label"
        return record
