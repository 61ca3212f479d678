"""`mend`: the fewest training rows with which a model stops listening to its shortcuts."""

import dataclasses
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, check_range
from textattack_relitc.report.findings import Findings

Rows = list[dict[str, Any]]

_HELD_OUT = 0.25


@dataclass(frozen=True)
class Mend:
    """What `mend` returns.

    Attributes:
        works: Whether every term has lost most of its strength, none has turned round, and the
            model still classifies. If no amount works, the rest is of the one that came nearest.
        model: What `retrain` returned for that amount.
        rows: The training rows that it was given.
        amount: The rows that hold each term, as a multiple of the studied texts.
        trials: For each amount tried, its `rows`, whether it `works`, and the strength `left` to
            each term, as a share of what it had.
    """

    works: bool
    model: Any
    rows: Rows = dataclasses.field(repr=False)
    amount: float
    trials: list[dict[str, Any]] = dataclasses.field(repr=False)


def mend(
    findings: Findings,
    retrain: Callable[[Rows], Any],
    terms: str | Sequence[str] = (),
    *,
    amounts: Sequence[float] = (0.25, 0.5, 1, 2, 4),
    most_left: float = 0.5,
    **options: Any,
) -> Mend:
    """Retrain with ever more of `training_rows`, and keep the least that works.

    A quarter of the studied texts goes into no row, and each model is judged on those.

    Args:
        findings: What `shortcuts` returned.
        retrain: Takes the rows to add to your training set, and returns the retrained model. It is
            first called with none, for the model to compare with.
        terms: The findings to mend; by default all.
        amounts: Those to try, as multiples of the number of studied texts.
        most_left: The share of its strength that a mended term may keep. It may turn round by
            half of that.
        **options: How to read the model, such as `labels`, as `shortcuts` takes them.

    Returns:
        The model, its rows and all the trials.

    Raises:
        InputError: If there is no finding to mend, or no amount to try.
    """
    check_range("most_left", most_left, 0, 1)
    for amount in amounts or [0]:
        check_range("An amount", amount, 0.001, 100)
    from textattack_relitc.classifiers.inspection import as_classifier
    from textattack_relitc.core.models.answers import Answers
    from textattack_relitc.core.shortcuts.mending import HeldOut

    chosen, texts = findings._chosen(terms), list(findings.study.texts)
    random.Random(0).shuffle(texts)
    held, kept = texts[: (cut := round(_HELD_OUT * len(texts)))], texts[cut:]
    lender = Findings(chosen, dataclasses.replace(findings.study, texts=tuple(kept)))
    before = Answers(as_classifier(retrain([]), **options))
    if missing := {each.label for each in chosen} - set(before.classifier.labels):
        raise InputError(f"The retrained model has no class {min(missing)!r}. Give `labels`.")
    judge, trials = HeldOut(chosen, held, before, findings.study.min_excess), []
    best: tuple[float, Mend] | None = None
    for amount in sorted(amounts):
        names = [each.name for each in chosen]
        rows = lender.training_rows(
            names, rows=max(1, round(amount * len(texts))), with_originals=True
        )
        model = retrain(rows)
        left, objection = judge.left(Answers(as_classifier(model, **options)))
        worst = max(max(own, -2 * own) for own in left.values()) + 10 * bool(objection)
        works = worst <= most_left
        trials.append({"amount": amount, "rows": len(rows), "works": works, "left": left})
        log.info(
            "With %d rows: %s",
            len(rows),
            objection or f"the terms keep {min(left.values()):.0%} to {max(left.values()):.0%}.",
        )
        if best is None or worst < best[0]:
            best = worst, Mend(works, model, rows, amount, trials)
        if works:
            break
    assert best is not None
    return best[1]
