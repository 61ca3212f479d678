"""Putting the pairs of stored experiments to another classifier."""

import dataclasses
from collections.abc import Mapping

from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.findings import Finding, Findings
from textattack_relitc.core.shortcuts.answers import Answers
from textattack_relitc.core.shortcuts.experiment import Laboratory, Pair, pair_of

_OUTCOMES = {
    (True, True): "remains",
    (True, False): "fixed",
    (False, True): "new",
    (False, False): "unchanged",
}


def replay_findings(
    stored: Findings, answers: Answers, names: Mapping[str, str], signature: str
) -> Findings:
    """`names` gives the new classifier's name for each stored label."""
    study = stored.study
    try:
        pairs = [
            [pair_of(pair | {"label": names[pair["label"]]}) for pair in each.pairs]
            for each in stored.measured
        ]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"A finding has a malformed pair: {error!r}.") from error
    if not all(pairs):
        raise InputError("A finding has no `pairs`, so there is nothing to put to the model.")
    texts = [text for own in pairs for p in own for text in (p.text, p.edited, p.control) if text]
    answers.probabilities(texts, "Replaying")
    first = stored.measured[0].pairs[0]["text"] if pairs else ""
    fields = ["text"] if isinstance(first, str) else list(first)
    laboratory = Laboratory(answers, fields, study.tests, study.min_excess)
    return Findings(
        (
            _replayed(dataclasses.replace(each, label=names[each.label]), own, laboratory)
            for each, own in zip(stored.measured, pairs, strict=True)
        ),
        dataclasses.replace(
            study,
            signature=signature,
            replay_of=study.signature,
            labels=answers.classifier.labels,
            texts=tuple((text, names[label]) for text, label in study.texts),
        ),
    )


def _replayed(was: Finding, pairs: list[Pair], laboratory: Laboratory) -> Finding:
    now = laboratory.measure(dataclasses.replace(was, removal=None), pairs)
    if not was.stands_out and now.strength < was.strength + laboratory.min_excess / 2:
        now.stands_out = False  # what lay just below the bar must not fail a gate by drifting
    outcome = _OUTCOMES[was.stands_out, now.stands_out]
    if was.kind == "bias" and not now.stands_out:  # it may now lean another way
        turned = laboratory.measure(
            dataclasses.replace(was, label=laboratory.most_moved(pairs)), pairs
        )
        now, outcome = (
            (turned, "new") if turned.stands_out and turned.label != was.label else (now, outcome)
        )
    earlier = {key: was[key] for key in ("label", "effect", "interval", "flip_rate", "strength")}
    now.replay = {"outcome": outcome, "was": earlier}
    return laboratory.illustrated(now) if outcome != "unchanged" else now
