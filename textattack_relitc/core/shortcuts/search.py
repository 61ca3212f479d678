"""The whole search for shortcuts and biases."""

import dataclasses
import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.results.findings import Finding, Findings, Study
from textattack_relitc.core.shortcuts import identity_tests, soundness
from textattack_relitc.core.shortcuts.candidates import candidates
from textattack_relitc.core.shortcuts.corpus import Corpus, Term, term_of
from textattack_relitc.core.shortcuts.experiment import Laboratory, text_of
from textattack_relitc.core.shortcuts.identities import group_named, groups_in
from textattack_relitc.core.shortcuts.lists import SwapList
from textattack_relitc.core.shortcuts.reader import IndependentReader
from textattack_relitc.core.shortcuts.settings import ShortcutSettings
from textattack_relitc.core.shortcuts.swaps import measure_swaps, plan_swaps
from textattack_relitc.core.shortcuts.terms import TermStudy
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.language import FUNCTION_WORDS

_POOR_READER = 0.5  # of the way from chance to full agreement


class Effort(NamedTuple):
    """How many texts each stage may send."""

    screening_texts: int = 16
    identity_pairs: int = 8  # that every word for a group gets
    removals: int = 200
    attributes: bool = True  # whether candidates also come from deleting words
    most_measured: int | None = None  # of the terms, and of the groups, those that get all pairs


FRUGAL = Effort(4, 3, 12, False, 15)  # for a model that is paid by the query


class Search(NamedTuple):
    """The texts, and all else that a search needs but for the classifier.

    `texts` have their gold labels, where known, and `fields` names their columns. `reader` makes
    the independent model of the texts' classes.
    """

    texts: Mapping[Document, str | None]
    fields: Sequence[str]
    settings: ShortcutSettings
    swap_lists: Sequence[SwapList]
    tests_identities: bool
    reader: Callable[[Corpus, Sequence[str], Sequence[str]], IndependentReader]
    effort: Effort = Effort()


def find_shortcuts(search: Search, answers: Answers) -> Findings:
    texts, settings, effort = search.texts, search.settings, search.effort
    corpus, labels = Corpus(list(texts)), answers.classifier.labels
    answers.calibrate(corpus.documents)
    predicted = [labels[label] for label in answers.classes(corpus.documents)]
    truths = [gold or own for gold, own in zip(texts.values(), predicted, strict=True)]

    terms = _terms(search, corpus, answers)
    plans = [
        plan
        for swaps in search.swap_lists
        for plan in plan_swaps(swaps, corpus.documents, truths, settings.pairs, settings.seed)
    ]
    # A term's class is chosen on other texts than it is tested on, but a group's is not.
    groups = sum(plan.tests for plan in plans) + identity_tests.TESTS * search.tests_identities
    tests = max(1, len(terms) + len(labels) * groups)
    laboratory = Laboratory(answers, search.fields, tests, settings.min_excess, effort.removals)

    measured, agreement, wanted = measure_swaps(plans, laboratory), None, []
    if search.tests_identities:
        identities = identity_tests.IdentityStudy(corpus, truths, settings.seed)
        measured += identities.measure(
            laboratory, effort.identity_pairs, settings.pairs, effort.most_measured
        )
    if terms:
        study = TermStudy(corpus, answers, truths, settings.seed, effort.screening_texts)
        reader, trials = search.reader(corpus, truths, labels), study.screen(terms)
        shortlist = [
            (trial, 0.0 if groups_in(term_of(trial.written)) else expected)
            for trial, expected in study.shortlist(trials, reader, settings)
        ]
        shortlist = [
            own
            for rank, own in enumerate(shortlist)
            if rank < (effort.most_measured or math.inf) or own[0].written in settings.terms
        ]
        measured += study.measure(shortlist, laboratory, settings.pairs)
        wanted = [term for term in terms if term in settings.terms]
        wanted += [trial.written for trial, _ in shortlist if not study.has_room(trial)]
        agreement = round(reader.agreement(), 3)

    done = {each.term for each in measured if each.kind == "shortcut"}
    unmeasured = [term for term in dict.fromkeys(wanted) if term not in done]
    gap = _gap(predicted, unmeasured) if terms else None
    recalls = soundness.recalls(truths, predicted)
    objection = (
        soundness.why_dead(answers, corpus.documents, answers.labels_given())
        or soundness.why_unsteady(answers, corpus.documents)
        or soundness.why_guessing(recalls)
    )
    cautions = (objection, gap, _poor_reader(predicted, agreement))
    measured = [_judged(e, settings, predicted.count(e.label)) for e in _once(measured)]
    gold = list(texts.values())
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
            has_gold_labels=any(gold),
            groups=identity_tests.error_rates(corpus, gold, predicted)
            if search.tests_identities
            else [],
            texts=tuple(
                (text_of(text, search.fields), own) for text, own in zip(texts, truths, strict=True)
            ),
        ),
    )


def _once(measured: list[Finding]) -> list[Finding]:
    """A swap for a group says nothing new where the group's own words stand out."""
    said = {each.term for each in measured if each.category and each.stands_out}
    return [each for each in measured if not (each.swap and each.term in said)]


def _judged(finding: Finding, settings: ShortcutSettings, texts: int) -> Finding:
    """No finding has a word that the user accepts, or is a term of our choice with little harm.

    `texts` counts those of its class.
    """
    allowed = {" ".join(term.lower().split()) for term in settings.allow}
    if allowed & {*finding._names, *term_of(finding.term)}:
        return dataclasses.replace(finding, stands_out=False, undecided=False, allowed=True)
    is_ours = finding.kind == "shortcut" and finding.term not in settings.terms
    if is_ours and (finding.harm or 0) < settings.min_harm * texts:
        return dataclasses.replace(finding, stands_out=False, undecided=False)
    return finding


def _terms(search: Search, corpus: Corpus, answers: Answers) -> list[str]:
    """The user's terms, and one candidate of each family as the texts write it."""
    settings, found = search.settings, list[Term]()
    if settings.max_terms:
        found = candidates(corpus, answers, random.Random(settings.seed), search.effort.attributes)
    named = {form for term in settings.terms for form in corpus.family(term_of(term))}
    heads = dict.fromkeys(corpus.family(term)[0] for term in found if term not in named)

    def is_left(term: Term) -> bool:
        """The words for groups have experiments of their own."""
        forms = [*corpus.family(term), _content(term)]
        return not (search.tests_identities and any(map(group_named, forms)))

    written = [corpus.spelling(term) for term in filter(is_left, heads)]
    own = [term for term in settings.terms if is_left(term_of(term))]
    return [*own, *list(filter(term_of, written))[: settings.max_terms]]


def _content(term: Term) -> Term:
    """A phrase such as "for immigrants" says no more than its one content word."""
    return tuple(word for word in term if word not in FUNCTION_WORDS) or term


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
