"""Putting the pairs of stored experiments to another classifier."""

import dataclasses
import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.models.answers import Answers
from textattack_relitc.core.results.credentials import without_secrets
from textattack_relitc.core.results.findings import Finding, Findings, Study
from textattack_relitc.core.shortcuts import soundness
from textattack_relitc.core.shortcuts.corpus import Corpus, inserted, term_of
from textattack_relitc.core.shortcuts.experiment import (
    Laboratory,
    Pair,
    document_of,
    pair_of,
)
from textattack_relitc.core.shortcuts.settings import LEAST_PAIRS
from textattack_relitc.core.text.rewriting import lowered_words

_EARLIER = ("label", "effect", "interval", "flip_rate", "strength", "stands_out")
_UNSTORED_RECALL = 0.8  # taken for the model of a file that does not say how good it was
_LEAST_TURNED = 24  # texts in which a term is tried for another class


def replay_findings(stored: Findings, answers: Answers, names: Mapping[str, str]) -> Findings:
    """`names` gives the new classifier's name for each stored label."""
    study = stored.study
    try:
        pairs = [
            [
                pair_of(pair | {"label": pair["label"] and names[pair["label"]]})
                for pair in each.pairs
            ]
            for each in stored.measured
        ]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"A finding has a malformed pair: {error!r}.") from error
    if not pairs or not all(pairs):
        raise InputError("There are no `pairs` to put to the model, in one finding or in all.")
    measured = [dataclasses.replace(each, label=names[each.label]) for each in stored.measured]
    study = dataclasses.replace(
        study,
        groups=[],
        replay_of=without_secrets(study.signature),
        labels=answers.classifier.labels,
        texts=tuple((text, names[label]) for text, label in study.texts),
        recalls=study.recalls and {names[label]: own for label, own in study.recalls.items()},
    )
    corpus = Corpus([document_of(text) for text, _ in study.texts])
    documents = corpus.documents or [pair.text for own in pairs for pair in own]
    answers.calibrate(documents)
    texts = [text for own in pairs for p in own for text in (p.text, p.edited, p.control) if text]
    answers.probabilities(texts, "Replaying")
    objection = (
        soundness.why_dead(answers, documents, answers.labels_given())
        or soundness.why_unsteady(answers, documents)
        or _why_worse(measured, study, corpus, answers)
    )
    first = measured[0].pairs[0]["text"]
    fields = ["text"] if isinstance(first, str) else list(first)
    replay = _Replay(Laboratory(answers, fields, study.tests, study.min_excess), study, corpus)
    cautions = [caution for caution in study.cautions if caution != study.objection]
    return Findings(
        (replay.of(was, own, bool(objection)) for was, own in zip(measured, pairs, strict=True)),
        dataclasses.replace(
            study, objection=objection, cautions=(*filter(None, [objection]), *cautions)
        ),
    )


def _why_worse(
    measured: Sequence[Finding], study: Study, corpus: Corpus, answers: Answers
) -> str | None:
    """A text that may owe its stored label to a finding's term is free to lose it."""
    labels = [label for _, label in study.texts]
    excused = {
        row
        for each in measured
        if each.stands_out
        for term in filter(None, map(term_of, each.forms or [each.term]))
        for row in corpus.occurrences(term)
        if labels[row] == each.label
    }
    rows = [row for row in range(len(labels)) if row not in excused]
    given = [study.labels[own] for own in answers.classes([corpus.documents[r] for r in rows])]
    earlier = study.recalls or dict.fromkeys(labels, _UNSTORED_RECALL)
    return soundness.why_worse([labels[row] for row in rows], given, earlier)


@dataclasses.dataclass(frozen=True)
class _Replay:
    laboratory: Laboratory
    study: Study
    corpus: Corpus

    @property
    def _drift(self) -> float:
        """What lay just beside the bar must not pass or fail a gate by drifting across it."""
        return self.study.min_excess / 2

    def of(self, was: Finding, pairs: list[Pair], is_unsound: bool) -> Finding:
        now = self.laboratory.measure(dataclasses.replace(was, removal=None), pairs)
        if was.allowed:
            replay = {"outcome": "unchanged", "was": {key: was[key] for key in _EARLIER}}
            return dataclasses.replace(now, stands_out=False, undecided=False, replay=replay)
        if was.stands_out:
            outcome = "remains" if self._lasts(was, now) else "fixed"
        elif now.strength < was.strength + self._drift or _answers_alike(was, now):
            outcome = "unchanged"
        else:
            outcome = "new" if now.stands_out else "undecided" if now.undecided else "unchanged"
        # A term that moved nothing and still moves nothing may now move the texts of its own class.
        is_same = _answers_alike(was, now) and was.effect != 0
        may_have_turned = now.strength < self.study.min_excess and not is_same
        if outcome != "new" and may_have_turned and (turned := self._turned(was, pairs)):
            now, outcome = turned, "new" if turned.stands_out else "undecided"
            if was.stands_out and outcome == "undecided":
                outcome = "remains"
        if is_unsound and outcome == "fixed":
            outcome = "undecided"
        now.stands_out = outcome in ("remains", "new") or (was.stands_out and outcome != "fixed")
        now.undecided = now.undecided and not now.stands_out
        now.replay = {"outcome": outcome, "was": {key: was[key] for key in _EARLIER}}
        return self.laboratory.illustrated(now) if outcome != "unchanged" else now

    def _lasts(self, was: Finding, now: Finding) -> bool:
        """Failing the test shows no cure: the term must have lost its strength and its flips."""
        flips = round(now.flip_rate * now.count)
        return (
            now.excess >= self.study.min_excess
            or now.strength > was.strength - self._drift
            or (flips >= LEAST_PAIRS and now.flip_rate > was.flip_rate / 2)
            or _answers_alike(was, now)
        )

    def _turned(self, was: Finding, pairs: list[Pair]) -> Finding | None:
        """The experiment towards another class, if the term or the swap now pushes that way."""
        labels = self.study.labels
        if was.kind == "shortcut":
            pairs = self._insertions(was, pairs)
        if len(pairs) < LEAST_PAIRS or (label := self.laboratory.most_moved(pairs)) == was.label:
            return None
        if was.kind == "shortcut":  # only a text of another class has room to move
            classes = self.laboratory.answers.classes([pair.text for pair in pairs])
            pairs = list(itertools.compress(pairs, classes != labels.index(label)))
        if len(pairs) < LEAST_PAIRS:
            return None
        plan = dataclasses.replace(was, label=label, reader_strength=0.0, removal=None)
        turned = self.laboratory.measure(plan, pairs)
        is_clear = turned.excess >= self.study.min_excess + self._drift
        return turned if is_clear and (turned.stands_out or turned.undecided) else None

    def _insertions(self, was: Finding, pairs: list[Pair]) -> list[Pair]:
        """The stored pairs lack texts of the term's own class, and only those can flip back."""
        having = self.corpus.occurrences(term_of(was.term)) if term_of(was.term) else {}
        rows = [
            row
            for row, (_, label) in enumerate(self.study.texts)
            if label == was.label and row not in having
        ]
        added = []
        for row, stored in zip(rows[: max(len(pairs), _LEAST_TURNED)], itertools.cycle(pairs)):
            text, placebo = self.corpus.documents[row], _placebo(stored)
            control = inserted(text, placebo) if placebo else None
            added.append(Pair(text, inserted(text, was.term), was.label, control))
        return pairs + added


def _placebo(pair: Pair) -> str:
    """The neutral words of a pair's control."""
    own, more = (Counter(lowered_words(text)) for text in (pair.text, pair.control or pair.text))
    return " ".join((more - own).elements())


def _answers_alike(was: Finding, now: Finding) -> bool:
    """The same answers must get the same verdict, whichever release's test gave the first."""
    return math.isclose(was.effect, now.effect, rel_tol=1e-3) and was.flip_rate == now.flip_rate
