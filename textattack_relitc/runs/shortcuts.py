"""The texts, swap lists and independent model of a search for shortcuts."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from textattack_relitc.classifiers.classes import label_facts
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models import zero_shot
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.models.pretrained import short_name
from textattack_relitc.core.results.findings import Findings
from textattack_relitc.core.results.provenance import provenance_of, signature_of
from textattack_relitc.core.scoring.content import load_encoder
from textattack_relitc.core.shortcuts import reader
from textattack_relitc.core.shortcuts.corpus import Corpus, term_of
from textattack_relitc.core.shortcuts.lists import ENGLISH
from textattack_relitc.core.shortcuts.search import FRUGAL, Search, find_shortcuts
from textattack_relitc.core.shortcuts.settings import ShortcutSettings
from textattack_relitc.core.text.label_names import are_named
from textattack_relitc.core.text.language import is_english
from textattack_relitc.runs.querying import Queries
from textattack_relitc.tables.rows import Row
from textattack_relitc.tables.swap_lists import swap_lists

_FRUGAL_SETTINGS = {"max_terms": 60, "pairs": 24}


class Studying:
    """The search for shortcuts in some rows, which can be run on several classifiers.

    The rows' gold labels have the classifier's names. `asked` are the terms that a gate names.
    """

    def __init__(
        self, queries: Queries, classifier: Classifier, rows: list[Row], asked: Sequence[str]
    ) -> None:
        self.queries, self.labels, config = queries, classifier.labels, queries.config
        texts = {row.document: row.metadata.get("gold_label") for row in rows}
        terms = _terms(config.terms, asked, Corpus(list(texts) if asked else []))
        settings = dataclasses.replace(config.part(ShortcutSettings), terms=terms)
        lists, may_add_ours = swap_lists(config.swaps)
        self.cautions, self.gaps, sample = list[str](), dict[str, str](), list(texts)[:100]
        english = 2 * sum(map(is_english, sample)) >= len(sample)
        if may_add_ours and english:
            lists = [*ENGLISH.values(), *lists]
        elif may_add_ours:
            left_out = "The texts do not seem to be English, so our lists of groups are left out."
            self.cautions.append(left_out)
            if not lists:
                self.gaps["bias"] = f"{left_out} Give a list of your own, or `none`, as `swaps`."
        has_terms, fields = bool(settings.max_terms or terms), list(rows[0].fields)
        if not has_terms and not lists:
            raise InputError("There is nothing to measure: no term and no swap list.")
        self.nli: zero_shot.ZeroShot | None = None
        self.encoder, self._embeddings = None, dict[Any, Any]()
        if has_terms:
            self._load_readers(english, is_pair=len(fields) > 1)
        # Only a run that names all that it measures goes without the identity terms.
        identities = english and bool(settings.max_terms or may_add_ours)
        self.search = Search(texts, fields, settings, lists, identities, self._reader)
        if classifier.meter:
            self._economise(has_our_lists=may_add_ours and identities)

    def _economise(self, has_our_lists: bool) -> None:
        """Settings at their defaults give way, and the identity terms cover two of our lists."""
        settings, lists = self.search.settings, self.search.swap_lists
        fewer: dict[str, Any] = {
            name: own
            for name, own in _FRUGAL_SETTINGS.items()
            if getattr(settings, name) == getattr(ShortcutSettings, name)
        }
        covered = [ENGLISH["nationality"], ENGLISH["religion"]] * has_our_lists
        self.search = self.search._replace(
            settings=(settings := dataclasses.replace(settings, **fewer)),
            swap_lists=[each for each in lists if each not in covered],
            effort=FRUGAL,
        )
        self.cautions.append(
            f"To save requests, {settings.max_terms} terms were tried on a few texts each, and "
            f"only the {FRUGAL.most_measured} strongest terms and groups were measured in full."
        )
        self.queries.run.foretell(
            len(self.search.texts) + 4 * settings.max_terms + 60 * settings.pairs
        )

    def _load_readers(self, english: bool, is_pair: bool) -> None:
        config, place = self.queries.config, self.queries.run.device
        self.encoder = load_encoder(config.reader_model or reader.READER_MODEL, place)
        if not english and config.reader_model is None:
            self.cautions.append(
                "The independent model knows only English, so sound words may be among the "
                "findings. Give a multilingual sentence encoder as reader_model."
            )
        name = config.label_model or (zero_shot.LABEL_MODEL if english else "none")
        if not are_named(self.labels):
            self.cautions.append(
                f"The labels {', '.join(self.labels[:3])} do not say what the classes are, "
                "so the independent model knows them only from the texts. Name them with "
                "`labels` to keep more sound words out of the findings."
            )
        elif name != "none" and not is_pair:
            self.nli = zero_shot.ZeroShot(name, config.hypothesis).to(place)

    def _reader(
        self, corpus: Corpus, truths: Sequence[str], labels: Sequence[str]
    ) -> reader.IndependentReader:
        classes, progress = (
            np.array(list(map(labels.index, truths))),
            self.queries.run.progress,
        )
        return reader.IndependentReader(
            self.encoder, self.nli, corpus, classes, labels, progress, self._embeddings
        )

    def findings(self, answers: Answers) -> Findings:
        config, classifier = self.queries.config, answers.classifier
        found = find_shortcuts(self.search, answers)
        used = dataclasses.replace(
            self.search.settings,
            swaps=[each.name for each in self.search.swap_lists],
            reader_model=self.encoder and short_name(config.reader_model or reader.READER_MODEL),
            label_model=self.nli.name if self.nli else None,
        )
        provenance = provenance_of(classifier, seed=config.seed, search=used)
        own = dataclasses.replace(
            found.study,
            signature=signature_of(provenance),
            config=self.queries.stored(provenance),
            cautions=(*self.cautions, *found.study.cautions),
            gaps=self.gaps | found.study.gaps,
            **label_facts(classifier, config.labels),
        )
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
