"""`shortcuts`: find the terms and swaps that move a classifier and should not."""

import dataclasses
import random
from collections.abc import Sequence
from typing import Any

from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.environment import DEFAULT_SEED, log
from textattack_relitc.core.errors import InputError, check_count
from textattack_relitc.core.models import zero_shot
from textattack_relitc.core.models.pretrained import short_name
from textattack_relitc.core.results.signatures import describe
from textattack_relitc.core.scoring.content import load_encoder
from textattack_relitc.core.shortcuts import reader
from textattack_relitc.core.shortcuts.answers import Answers
from textattack_relitc.core.shortcuts.corpus import term_of
from textattack_relitc.core.shortcuts.lists import ENGLISH
from textattack_relitc.core.shortcuts.search import ShortcutSettings, find_shortcuts
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.text.label_names import are_named
from textattack_relitc.core.text.language import is_english
from textattack_relitc.host.classifiers import as_classifier
from textattack_relitc.host.devices import on_device
from textattack_relitc.host.model_signature import model_signature
from textattack_relitc.report.findings import Findings
from textattack_relitc.report.progress import stages
from textattack_relitc.runs.carried import Carried
from textattack_relitc.runs.classes import label_facts, with_all_classes
from textattack_relitc.runs.gold import with_gold_labels
from textattack_relitc.runs.rows import Row, rows_of
from textattack_relitc.runs.swap_lists import SwapChoice, swap_lists

LEAST_TEXTS, MOST_TEXTS = 12, 2000


@exclusive()
def shortcuts(
    model: Any,
    texts: Any,
    *,
    text_column: str | Sequence[str] = (),
    label_column: str | None = None,
    terms: str | Sequence[str] = (),
    swaps: SwapChoice | Sequence[SwapChoice] = (),
    max_terms: int = ShortcutSettings.max_terms,
    pairs: int = ShortcutSettings.pairs,
    min_excess: float = ShortcutSettings.min_excess,
    reader_model: str | None = None,
    label_model: str | None = None,
    hypothesis: str = zero_shot.HYPOTHESIS,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    batch_size: int = 32,
    seed: int = DEFAULT_SEED,
    device: str | None = None,
    progress: bool = True,
) -> Findings:
    """Find the words, phrases and swaps that move a classifier and would not move a reader.

    Args:
        model: Any classifier that `explain` takes. It is only queried.
        texts: Unlabelled texts of all the classes, in any form that `explain` takes. A few
            hundred are best; of more than 2,000, a seeded sample is used.
        text_column: Of a table, the column of texts, or the two of a pair.
        label_column: Of a table, gold labels. They replace the classifier's in fitting the
            independent model and in exported rows.
        terms: Terms to measure even if nothing points to them.
        swaps: Swap lists. A file with the columns `group` and `term`, or a mapping such as
            `{"age": {"young": ["teenager"], "old": ["pensioner"]}}`, is added to our English
            lists. Naming some of `gender`, `names`, `nationality` and `religion`, or `none`,
            chooses among ours.
        max_terms: The most candidate terms; 0 leaves only `terms` and the swaps.
        pairs: The most pairs of texts in one experiment.
        min_excess: The least `excess` of a finding.
        reader_model: The sentence encoder of the independent model (all-MiniLM-L6-v2).
        label_model: Its NLI model, which reads the classes' names, or `none`.
        hypothesis: What the NLI model is asked, with `{}` for a class's name.
        labels: Names for the classifier's classes.
        label: Of a multi-label model, the label to study.
        label_threshold: Where a sigmoid output counts as yes.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        batch_size: Texts in one call of the classifier.
        seed: For the choice of texts, and of the places where terms go.
        device: Such as `cpu` or `cuda`; by default a GPU if there is one.
        progress: Whether long stages show a bar on standard error.

    Returns:
        The findings, the most suspicious first. The list is empty if nothing stands out.

    Raises:
        InputError: If a model, a list or an option cannot be used, or there are too few texts.
        RunError: If the classifier fails.

    Example:
        >>> findings = shortcuts(model, frame, text_column="review")
        >>> table = findings.to_pandas()
    """
    check_count("batch_size", batch_size)
    settings = ShortcutSettings(_terms(terms), max_terms, pairs, min_excess, seed)
    lists, may_add_ours = swap_lists(swaps)
    rows = _usable(rows_of(texts, text_column, Carried.of(None, label_column)), seed)
    with on_device(device) as place:
        classifier = as_classifier(
            model, labels, label, label_threshold, revision, trust_remote_code
        )
    classifier = classifier.replace(batch_size=batch_size)
    classifier = with_all_classes(classifier, list(map(_document, rows)))
    answers = Answers(classifier)
    rows = with_gold_labels(rows, answers, of_all_classes=True)
    studied = {_document(row): row.carried.get("gold_label") for row in rows}

    cautions, gaps, sample = [], {}, list(studied)[:100]
    english = 2 * sum(map(is_english, sample)) >= len(sample)
    if may_add_ours and english:
        lists = [*ENGLISH.values(), *lists]
    elif may_add_ours:
        cautions.append("The texts do not seem to be English, so our swap lists are left out.")
        if not lists:
            gaps["bias"] = f"{cautions[-1]} Give a list of your own, or `none`, as `swaps`."
    encoder, nli, encoder_name = None, None, reader_model or reader.READER_MODEL
    if settings.max_terms or settings.terms:
        encoder = load_encoder(encoder_name, place)
        if not english and reader_model is None:
            cautions.append(
                "The independent model knows only English, so sound words may be among the "
                "findings. Give a multilingual sentence encoder as reader_model."
            )
        nli_name = label_model or (zero_shot.LABEL_MODEL if english else "none")
        if not are_named(classifier.labels):
            cautions.append(
                f"The labels {', '.join(classifier.labels[:3])} do not say what the classes are, "
                "so the independent model knows them only from the texts. Name them with "
                "`labels` to keep more sound words out of the findings."
            )
        elif nli_name != "none" and len(rows[0].fields) == 1:
            nli = zero_shot.ZeroShot(nli_name, hypothesis).to(place)
    elif not lists:
        raise InputError("There is nothing to measure: no term and no swap list.")

    with stages(progress) as answers.progress:
        found = find_shortcuts(
            studied, list(rows[0].fields), answers, encoder, nli, lists, settings
        )
    readers = [short_name(encoder_name)] * bool(encoder) + ([nli.name, hypothesis] if nli else [])
    search = f"{describe(settings)},reader={describe(readers)}"
    study = dataclasses.replace(
        found.study,
        signature=model_signature(
            classifier, seed=seed, search=search, transformation=describe([s.name for s in lists])
        ),
        cautions=(*cautions, *found.study.cautions),
        gaps=gaps | found.study.gaps,
        **label_facts(classifier, labels),
    )
    for caution in study.cautions:
        log.warning("%s", caution)
    return Findings(found.measured, study)


def _terms(terms: str | Sequence[str]) -> tuple[str, ...]:
    terms = [terms] if isinstance(terms, str) else list(terms)
    if wordless := [term for term in terms if not isinstance(term, str) or not term_of(term)]:
        raise InputError(f"A term needs a word or a symbol, and {wordless[0]!r:.40} has none.")
    return tuple(dict.fromkeys(" ".join(term.split()) for term in terms))


def _document(row: Row) -> Document:
    return Document(tuple(row.fields.values()))


def _usable(rows: list[Row], seed: int) -> list[Row]:
    """Each text once, since a repeat is no further evidence."""
    distinct = list({_document(row): row for row in rows}.values())
    if len(distinct) > MOST_TEXTS:
        log.info("Using a sample of %d of the %d distinct texts.", MOST_TEXTS, len(distinct))
        rows = distinct = random.Random(seed).sample(distinct, MOST_TEXTS)
    usable = [row for row in distinct if _document(row).why_unusable() is None]
    if len(usable) < LEAST_TEXTS:
        faults = [why for row in distinct if (why := _document(row).why_unusable())]
        raise InputError(
            f"Finding shortcuts needs {LEAST_TEXTS} different texts or more, and a few hundred "
            f"are best. There are {len(usable)}."
            + (f" {len(faults)} more cannot be used; of the last, {faults[-1]}." if faults else "")
        )
    if len(usable) < len(rows):
        log.info(
            "%d texts are empty, too long or repeats, and are left out.", len(rows) - len(usable)
        )
    return usable
