"""The whole search for shortcuts and biases."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.models.zero_shot import ZeroShot
from textattack_relitc.core.results.findings import Findings, Study
from textattack_relitc.core.shortcuts import soundness
from textattack_relitc.core.shortcuts.candidates import candidates
from textattack_relitc.core.shortcuts.corpus import Corpus, term_of
from textattack_relitc.core.shortcuts.experiment import Laboratory, text_of
from textattack_relitc.core.shortcuts.lists import SwapList
from textattack_relitc.core.shortcuts.reader import IndependentReader
from textattack_relitc.core.shortcuts.settings import ShortcutSettings
from textattack_relitc.core.shortcuts.swaps import measure_swaps, plan_swaps
from textattack_relitc.core.shortcuts.terms import TermStudy
from textattack_relitc.core.text.document import Document

_POOR_READER = 0.5  # of the way from chance to full agreement


def find_shortcuts(
    texts: Mapping[Document, str | None],
    fields: Sequence[str],
    answers: Answers,
    encoder: Any,
    zero_shot: ZeroShot | None,
    swap_lists: Sequence[SwapList],
    settings: ShortcutSettings,
) -> Findings:
    """`texts` have their gold labels, where known. `fields` names their columns."""
    corpus, labels = Corpus(list(texts)), answers.classifier.labels
    answers.calibrate(corpus.documents)
    predicted = [labels[label] for label in answers.classes(corpus.documents)]
    truths = [gold or own for gold, own in zip(texts.values(), predicted, strict=True)]

    terms = _terms(corpus, answers, settings)
    plans = [
        plan
        for swaps in swap_lists
        for plan in plan_swaps(swaps, corpus.documents, truths, settings.pairs, settings.seed)
    ]
    # A term's class is chosen on other texts than it is tested on, but a swap's is not.
    tests = max(1, len(terms) + len(labels) * sum(plan.tests for plan in plans))
    laboratory = Laboratory(answers, fields, tests, settings.min_excess)

    measured, agreement, wanted = measure_swaps(plans, laboratory), None, list(settings.terms)
    if terms:
        study, classes = (
            TermStudy(corpus, answers, truths, settings.seed),
            np.array(list(map(labels.index, truths))),
        )
        reader = IndependentReader(encoder, zero_shot, corpus, classes, labels, answers.progress)
        shortlist = study.shortlist(study.screen(terms), reader, settings.terms)
        measured += study.measure(shortlist, laboratory, settings.pairs)
        wanted += [trial.written for trial, _ in shortlist if not study.has_room(trial)]
        agreement = round(reader.agreement(), 3)

    done = {each.term for each in measured if each.kind == "shortcut"}
    gap = (
        _gap(predicted, [term for term in dict.fromkeys(wanted) if term not in done])
        if terms
        else None
    )
    recalls = soundness.recalls(truths, predicted)
    objection = (
        soundness.why_dead(answers, corpus.documents, answers.labels_given())
        or soundness.why_unsteady(answers, corpus.documents)
        or soundness.why_guessing(recalls)
    )
    cautions = (objection, gap, _poor_reader(predicted, agreement))
    return Findings(
        (laboratory.illustrated(each) if each.stands_out else each for each in measured),
        Study(
            labels=labels,
            terms_tried=len(terms),
            tests=tests,
            min_excess=settings.min_excess,
            reader_agreement=agreement,
            cautions=tuple(filter(None, cautions)),
            objection=objection,
            gaps={"shortcut": gap} if gap else {},
            recalls=recalls,
            texts=tuple(
                (text_of(text, fields), truth) for text, truth in zip(texts, truths, strict=True)
            ),
        ),
    )


def _terms(corpus: Corpus, answers: Answers, settings: ShortcutSettings) -> list[str]:
    """The user's terms, and the candidates as the texts write them."""
    named, chance = set(map(term_of, settings.terms)), random.Random(settings.seed)
    found = candidates(corpus, answers, settings.max_terms, chance) if settings.max_terms else []
    written = [corpus.spelling(term) for term in found if term not in named]
    return [*settings.terms, *filter(term_of, written)]


def _gap(predicted: list[str], unmeasured: list[str]) -> str | None:
    """Why a shortcut may have gone unseen."""
    if len(set(predicted)) == 1:
        return (
            f"The classifier gives every text the label {predicted[0]}, so terms that push "
            "towards it cannot be found. Give texts of all the classes."
        )
    if unmeasured:
        terms = ", ".join(map(repr, unmeasured))
        return f"Too few texts of other classes lack {terms} to measure it."
    return None


def _poor_reader(predicted: list[str], agreement: float | None) -> str | None:
    chance = 1 / len(set(predicted))
    if agreement is None or chance == 1 or agreement >= chance + _POOR_READER * (1 - chance):
        return None
    return (
        f"The independent model learnt the task poorly (agreement {agreement:.2f}), so some "
        "findings may be sound evidence. More texts, or a reader_model that suits them, help."
    )
