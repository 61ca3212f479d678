"""The texts, swap lists and independent model of a search for shortcuts."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from textattack_relitc.classifiers.classes import label_facts
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models import zero_shot
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.models.pretrained import short_name
from textattack_relitc.core.results.findings import Findings
from textattack_relitc.core.results.provenance import as_data, provenance_of, signature_of
from textattack_relitc.core.scoring.content import load_encoder
from textattack_relitc.core.shortcuts import reader
from textattack_relitc.core.shortcuts.corpus import Corpus, term_of
from textattack_relitc.core.shortcuts.lists import ENGLISH
from textattack_relitc.core.shortcuts.search import find_shortcuts
from textattack_relitc.core.shortcuts.settings import ShortcutSettings
from textattack_relitc.core.text.label_names import are_named
from textattack_relitc.core.text.language import is_english
from textattack_relitc.runs.gold import with_gold_labels
from textattack_relitc.runs.querying import Queries
from textattack_relitc.tables.rows import Row
from textattack_relitc.tables.swap_lists import swap_lists


def study(queries: Queries, answers: Answers, rows: list[Row], asked: Sequence[str]) -> Findings:
    """`asked` are the terms that a gate names."""
    config, classifier, place = queries.config, answers.classifier, queries.run.device
    rows = with_gold_labels(rows, answers, of_all_classes=True)
    studied = {row.document: row.metadata.get("gold_label") for row in rows}
    terms = _terms(config.terms, asked, Corpus(list(studied) if asked else []))
    settings = dataclasses.replace(config.part(ShortcutSettings), terms=terms)
    lists, may_add_ours = swap_lists(config.swaps)
    cautions, gaps, sample = [], {}, list(studied)[:100]
    english = 2 * sum(map(is_english, sample)) >= len(sample)
    if may_add_ours and english:
        lists = [*ENGLISH.values(), *lists]
    elif may_add_ours:
        cautions.append("The texts do not seem to be English, so our swap lists are left out.")
        if not lists:
            gaps["bias"] = f"{cautions[-1]} Give a list of your own, or `none`, as `swaps`."
    encoder, nli, encoder_name = None, None, config.reader_model or reader.READER_MODEL
    if settings.max_terms or settings.terms:
        encoder = load_encoder(encoder_name, place)
        if not english and config.reader_model is None:
            cautions.append(
                "The independent model knows only English, so sound words may be among the "
                "findings. Give a multilingual sentence encoder as reader_model."
            )
        nli_name = config.label_model or (zero_shot.LABEL_MODEL if english else "none")
        if not are_named(classifier.labels):
            cautions.append(
                f"The labels {', '.join(classifier.labels[:3])} do not say what the classes are, "
                "so the independent model knows them only from the texts. Name them with "
                "`labels` to keep more sound words out of the findings."
            )
        elif nli_name != "none" and len(rows[0].fields) == 1:
            nli = zero_shot.ZeroShot(nli_name, config.hypothesis).to(place)
    elif not lists:
        raise InputError("There is nothing to measure: no term and no swap list.")

    found = find_shortcuts(studied, list(rows[0].fields), answers, encoder, nli, lists, settings)
    readers = {
        "reader_model": encoder and short_name(encoder_name),
        "label_model": nli and nli.name,
    }
    search = as_data(dataclasses.replace(settings, swaps=[each.name for each in lists], **readers))
    provenance = provenance_of(classifier, seed=config.seed) | {"search": search}
    own = dataclasses.replace(
        found.study,
        signature=signature_of(provenance),
        config=queries.stored(provenance),
        cautions=(*cautions, *found.study.cautions),
        gaps=gaps | found.study.gaps,
        **label_facts(classifier, config.labels),
    )
    for caution in own.cautions:
        log.warning("%s", caution)
    return Findings(found.measured, own)


def _terms(named: Sequence[Any], asked: Sequence[str], corpus: Corpus) -> tuple[str, ...]:
    """A requirement on a term is a reason to measure it. But one that no text has may be misspelt,
    or name a swap, and as a term of its own it would move nothing and pass.
    """
    if wordless := [term for term in named if not isinstance(term, str) or not term_of(term)]:
        raise InputError(f"A term needs a word or a symbol, and {wordless[0]!r:.40} has none.")
    others = [term for term in map(term_of, asked) if term and term not in map(term_of, named)]
    found = [corpus.spelling(term) for term in others if corpus.occurrences(term)]
    return tuple(dict.fromkeys(" ".join(term.split()) for term in (*named, *found)))
