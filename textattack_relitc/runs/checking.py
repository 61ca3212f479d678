"""A candidate and its baseline, put to the same texts."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from textattack_relitc.classifiers.classes import with_all_classes
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.core.environment import digest
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.head import NO_LABEL
from textattack_relitc.core.results.checks import Verdict
from textattack_relitc.core.results.findings import Findings
from textattack_relitc.core.shortcuts.change import CHANGES
from textattack_relitc.core.shortcuts.corpus import Corpus
from textattack_relitc.core.shortcuts.experiment import Laboratory
from textattack_relitc.core.shortcuts.identity_tests import mentions
from textattack_relitc.core.signoff.changes import changes
from textattack_relitc.core.signoff.quality import Labels, quality
from textattack_relitc.core.text.label_names import in_words
from textattack_relitc.runs.gold import with_gold_labels
from textattack_relitc.runs.inputs import usable_rows
from textattack_relitc.runs.models import baseline_of
from textattack_relitc.runs.querying import Queries
from textattack_relitc.runs.run import Run
from textattack_relitc.runs.shortcuts import Studying
from textattack_relitc.tables.gold_names import gold_label, several_labels
from textattack_relitc.tables.rows import Row


def run_check(queries: Queries, rows: list[Row], asked: Sequence[str]) -> Verdict:
    """Quality is measured on all the `rows`, and the search takes a sample of many."""
    config, documents = queries.config, [row.document for row in rows]
    classifiers = _classifiers(queries.run, rows)
    queries.begin(classifiers, digest([(row.fields, str(row.metadata)) for row in rows]))
    classifiers = [with_all_classes(each, documents, queries.journal) for each in classifiers]
    new = queries.answers(classifiers[0])
    old = None if config.baseline_model is None else queries.answers(_renamed(*classifiers), 1)
    rows, gold = _gold(rows, new, old)
    if gold is None and old:  # the two searches must agree on what each text is
        names = [*old.classifier.real_labels, None]
        labels = (names[at] for at in old.classes(documents, "Classifying"))
        rows = [
            r._replace(metadata={"gold_label": own}) for r, own in zip(rows, labels, strict=True)
        ]

    studying = Studying(queries, new.classifier, usable_rows(rows, config.seed), asked)
    found = studying.findings(new)
    findings = [dataclasses.replace(each, pairs=[]).to_dict() for each in found]
    if old and not found.study.objection:
        earlier = studying.findings(old)
        now, before = (
            Laboratory(own, studying.search.fields, found.study.tests, config.min_excess)
            for own in (new, old)
        )
        findings = list(changes(found, earlier, now, before))
        findings.sort(
            key=lambda e: (CHANGES.index(e["change"]), -abs(e["effect"] - e["was"]["effect"]))
        )
    names = [config.name or _name(config.model_from_file, new), None]
    if old:
        names[1] = config.baseline_name or _name(config.baseline_model, old)
        if names[0] == names[1]:
            names = [f"{names[0]} (candidate)", f"{names[0]} (baseline)"]
    objections = [found.study.objection, *found.study.gaps.values()]
    return Verdict(
        signature=found.study.signature,
        config=found.study.config,
        model=str(names[0]),
        baseline=names[1],
        texts=len(rows),
        has_gold_labels=gold is not None,
        objections=list(filter(None, objections[:1] if objections[0] else objections)),
        cautions=[each for each in found.study.cautions if each not in objections],
        quality=_quality(rows, gold, new, old),
        findings=[] if found.study.objection else findings,
        effects=_effects(found),
    )


def _classifiers(run: Run, rows: list[Row]) -> list[Classifier]:
    """Gold labels that come several to a text tell that the scores stand each by itself."""
    config = run.config
    cells = (several_labels(row.metadata.get("gold_label"), config.labels or ()) for row in rows)
    head: dict[str, Any] = {
        "every_label": config.label is None,
        "multi_label": any(cell[1:] for cell in cells),
    }
    made = [as_classifier(run.model(), **config.for_classifier, **head)]
    if config.baseline_model is not None:
        baseline, options = baseline_of(config)
        made.append(as_classifier(run.watched(baseline), **options, **head))
    return made


def _renamed(new: Classifier, old: Classifier) -> Classifier:
    """The baseline with the candidate's spelling of the classes, each in its own place."""
    names = {in_words(label): label for label in new.real_labels}
    if sorted(names) != sorted(map(in_words, old.real_labels)):
        raise InputError(
            f"The candidate's classes are {', '.join(new.labels)}, and the baseline's are "
            f"{', '.join(old.labels)}. Give both the same names with `labels`."
        )
    labels = tuple(names.get(in_words(label), label) for label in old.labels)
    return old.replace(head=dataclasses.replace(old.head, labels=labels))


def _gold(rows: list[Row], new: Answers, old: Answers | None) -> tuple[list[Row], Labels | None]:
    """The rows, each with one gold label by the classifier's name, and all their gold labels."""
    labels, head = new.classifier.labels, new.classifier.head
    if not any("gold_label" in row.metadata for row in rows):
        return rows, None
    cells = [several_labels(row.metadata["gold_label"], labels) for row in rows]
    if head.is_multi_label:
        sets = [
            [own for each in cell if (own := gold_label(each, labels[:-1], row.position).label)]
            or [NO_LABEL]
            for row, cell in zip(rows, cells, strict=True)
        ]
    elif head.column is not None and labels[0] == f"not {labels[1]}" and max(map(len, cells)) > 1:
        sets = [[labels[in_words(labels[1]) in map(in_words, map(str, cell))]] for cell in cells]
    else:
        # Labels in another order are the candidate's fault if they fit the baseline.
        named = with_gold_labels(rows, old or new, of_all_classes=True)
        sets = [list(filter(None, [row.metadata["gold_label"]])) for row in named]
    if not any(sets):
        raise InputError("The label column is empty.")
    gold = np.array([[label in own for label in labels] for own in sets])
    firsts = ({"gold_label": next(iter(own), None)} for own in sets)
    return [row._replace(metadata=own) for row, own in zip(rows, firsts, strict=True)], gold


def _quality(
    rows: list[Row], gold: Labels | None, new: Answers, old: Answers | None
) -> list[dict[str, Any]]:
    labels = [label for label in new.classifier.real_labels if label != NO_LABEL]
    known: Any = np.ones(len(rows), dtype=bool) if gold is None else gold.any(1)
    documents = [row.document for row, is_known in zip(rows, known, strict=True) if is_known]

    def given(answers: Answers) -> Labels:
        return answers.holds(documents)[:, list(map(answers.classifier.labels.index, labels))]

    groups = {group.name: own for group, own in mentions(Corpus(documents)).items()}
    if gold is not None:
        before = given(old) if old else None
        return quality(gold[known, : len(labels)], given(new), before, labels, groups)
    return quality(given(old), given(new), None, labels, {}) if old and given(old).any() else []


def _name(source: Any, answers: Answers) -> str:
    is_file = isinstance(source, str) and source.endswith(".py")
    return re.sub(r"\.py$", "", Path(source).name) if is_file else answers.classifier.name


def _effects(found: Findings) -> dict[str, float]:
    sizes: dict[str, float] = {}
    for each in found.measured:
        sizes |= {name: max(each._size, sizes.get(name, 0)) for name in sorted(each._names)}
    return sizes
