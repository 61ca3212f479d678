"""`explain` and `audit`: run a recipe over many texts."""

from typing import Any

from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.errors import check_choice
from textattack_relitc.report.notebook import Records
from textattack_relitc.runs.attacks import build_attack, run_attack
from textattack_relitc.runs.rows import rows_of
from textattack_relitc.runs.workers import Workers


def explain(model: Any, texts: Any, *, recipe: str = "relitc", **options: Any) -> Records:
    """Find, for each text, a small natural edit that changes the model's prediction.

    `model` is a hub name, a folder, a transformers or scikit-learn pipeline, a function from texts
    to scores or labels, or a TextAttack `ModelWrapper`. `texts` is one string, or many; a pair is a
    tuple or a dict. `options` are the recipe's, and `device`, `workers` and `ray_address`.
    """
    check_choice("recipe", recipe, ("relitc", "relitc-paper"))
    return _run(recipe, model, texts, **options)


def audit(model: Any, texts: Any, *, attack: str = "misspelling", **options: Any) -> Records:
    """Find, for each text, a small edit that keeps the prediction and moves its explanation.

    `attack` is misspelling, synonym, inflection, deletion or combined. The rest is as in `explain`.
    """
    check_choice("attack", attack, ("misspelling", "synonym", "inflection", "deletion", "combined"))
    return _run(f"explanation-{attack}", model, texts, **options)


def _run(
    recipe: str,
    model: Any,
    texts: Any,
    *,
    device: str | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    **options: Any,
) -> Records:
    rows = rows_of(texts)
    with Workers(workers, ray_address, device) as pool:
        columns = list(rows[0].fields) if rows else []
        with exclusive():
            attack = build_attack(recipe, model, columns, device, options)
        return Records(run_attack(attack, rows, pool))
