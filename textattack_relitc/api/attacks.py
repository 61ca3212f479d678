"""`explain` and `audit`: run a recipe over many texts."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.attribution import ExplainerChoice
from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.errors import check_choice
from textattack_relitc.core.results.records import Record
from textattack_relitc.host.devices import on_device
from textattack_relitc.report.notebook import Records
from textattack_relitc.report.progress import stages
from textattack_relitc.runs.attacks import build_attack, run_attack
from textattack_relitc.runs.carried import Carried, check_misclassified
from textattack_relitc.runs.classes import label_facts
from textattack_relitc.runs.gold import Carrier, chosen_rows
from textattack_relitc.runs.rows import rows_of
from textattack_relitc.runs.stopping import keeping
from textattack_relitc.runs.workers import Workers


def explain(
    model: Any,
    texts: Any,
    *,
    recipe: str = "relitc",
    text_column: str | Sequence[str] = (),
    id_column: str | None = None,
    label_column: str | None = None,
    keep_columns: str | Sequence[str] = (),
    misclassified: bool = False,
    target: str | int | None = None,
    min_confidence: float | None = None,
    num_counterfactuals: int | None = None,
    keep_meaning: bool | None = None,
    editor: str | Path | None = None,
    examples: str | Path | Iterable[str] | None = None,
    explainer: ExplainerChoice = None,
    protect: str | Iterable[str] | None = None,
    protect_patterns: str | Iterable[str] | None = None,
    fields: str | Iterable[str] | None = None,
    constraints: Any = None,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
    revision: str | None = None,
    trust_remote_code: bool | None = None,
    query_budget: int | None = None,
    max_texts_sent: int | None = None,
    batch_size: int | None = None,
    rows_in_flight: int | None = None,
    seed: int | None = None,
    device: str | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Records:
    """Find, for each text, a small natural edit that changes the model's prediction.

    An option that is None has the recipe's default.

    Args:
        model: A hub name, a folder, a transformers or scikit-learn pipeline, a function from
            texts to scores or labels, or a TextAttack `ModelWrapper`.
        texts: One string or many, a pandas DataFrame or a Hugging Face data set. A pair of texts
            is a tuple or a dict.
        recipe: `relitc`, or `relitc-paper` for the published method.
        text_column: Of a table, the column of texts or the two of a pair. By default `text`, or
            another usual name.
        id_column: The column that becomes each record's `id`.
        label_column: The column of gold labels, by name or number, for each `gold_label`.
        keep_columns: Further columns, for each record's `columns`.
        misclassified: Whether to take only the rows whose gold label the model misses.
        target: The class to flip to, by name or index; by default the runner-up.
        min_confidence: The least probability of the new label; 0 asks for the smallest flip.
        num_counterfactuals: How many different edits to find for each text.
        keep_meaning: Whether the edit has to say what the text says; a row with none fails.
        editor: A fitted editor's folder, a masked language model, or `untuned`.
        examples: Unlabelled texts, or their file, from which to borrow phrases.
        explainer: How words are scored: a name, an `Explainer` or a function.
        protect: Words or phrases that are never edited.
        protect_patterns: Regular expressions for the same.
        fields: Of a pair of texts, those that may be edited.
        constraints: TextAttack constraints, or their names.
        labels: Names for the model's classes.
        label: Of a multi-label model, the label to study.
        label_threshold: Where a sigmoid output counts as yes.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        query_budget: The most candidates that a row puts to the model.
        max_texts_sent: The most texts that a row sends to the model for any purpose.
        batch_size: Texts in one call of the model.
        rows_in_flight: Rows that share their calls of the models: 32 on a GPU, and else 1.
        seed: With a row's text, it decides all of that row's random choices.
        device: Such as `cpu` or `cuda`; by default a GPU if there is one.
        workers: The number of Ray workers to spread the rows over.
        ray_address: A Ray cluster to use in place of a local one.
        progress: Whether a long run shows a bar on standard error.
        **options: The finer settings of the recipe's search, as `Relitc.build` takes them.

    Returns:
        A list with one record for each row, in order.

    Raises:
        InputError: If the model, the texts or an option cannot be used.
        RunError: If rows keep failing. Its `records` are the rows so far.

    Example:
        >>> explain(model, frame, text_column="review", id_column="id").to_pandas()
    """
    given = dict(locals())
    check_choice("recipe", recipe, ("relitc", "relitc-paper"))
    return _run(**given.pop("options"), **given)


def audit(
    model: Any,
    texts: Any,
    *,
    attack: str = "misspelling",
    text_column: str | Sequence[str] = (),
    id_column: str | None = None,
    label_column: str | None = None,
    keep_columns: str | Sequence[str] = (),
    misclassified: bool = False,
    explainer: ExplainerChoice = None,
    measure: str | None = None,
    threshold: float | None = None,
    search: str | None = None,
    max_changed: float | None = None,
    min_similarity: float | None = None,
    protect: str | Iterable[str] | None = None,
    protect_patterns: str | Iterable[str] | None = None,
    fields: str | Iterable[str] | None = None,
    constraints: Any = None,
    labels: Sequence[str] | None = None,
    label: str | int | None = None,
    label_threshold: float | None = None,
    revision: str | None = None,
    trust_remote_code: bool | None = None,
    query_budget: int | None = None,
    max_texts_sent: int | None = None,
    batch_size: int | None = None,
    rows_in_flight: int | None = None,
    seed: int | None = None,
    device: str | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Records:
    """Find, for each text, a small edit that keeps the prediction and moves its explanation.

    An option that is None has the recipe's default.

    Args:
        model: Any classifier that `explain` takes.
        texts: Texts in any form that `explain` takes.
        attack: `misspelling`, `synonym`, `inflection`, `deletion` or `combined`.
        text_column: Of a table, the column of texts or the two of a pair.
        id_column: The column that becomes each record's `id`.
        label_column: The column of gold labels, by name or number, for each `gold_label`.
        keep_columns: Further columns, for each record's `columns`.
        misclassified: Whether to take only the rows whose gold label the model misses.
        explainer: The explanation under attack; by default Integrated Gradients.
        measure: How two explanations are compared; by default by their `cosine`.
        threshold: The value of the measure to get past (0.5).
        search: `best` for the worst case, or `paper`.
        max_changed: The share of the words that may change (0.3).
        min_similarity: The least cosine of the two texts' embeddings (0.7).
        protect: Words or phrases that are never edited.
        protect_patterns: Regular expressions for the same.
        fields: Of a pair of texts, those that may be edited.
        constraints: TextAttack constraints, or their names.
        labels: Names for the model's classes.
        label: Of a multi-label model, the label to study.
        label_threshold: Where a sigmoid output counts as yes.
        revision: The branch, tag or commit of a model that is given by name.
        trust_remote_code: Whether such a model may run code of its own.
        query_budget: The most candidates that a row puts to the model.
        max_texts_sent: The most texts that a row sends to the model for any purpose.
        batch_size: Texts in one call of the model.
        rows_in_flight: Rows that share their calls of the classifier; by default 1.
        seed: With a row's text, it decides all of that row's random choices.
        device: Such as `cpu` or `cuda`; by default a GPU if there is one.
        workers: The number of Ray workers to spread the rows over.
        ray_address: A Ray cluster to use in place of a local one.
        progress: Whether a long run shows a bar on standard error.
        **options: The recipe's finer settings, as `ExplanationCombined.build` takes them.

    Returns:
        A list with one record for each row, in order.

    Raises:
        InputError: If the model, the texts or an option cannot be used.
        RunError: If rows keep failing. Its `records` are the rows so far.

    Example:
        >>> audit(model, ["A warm, funny film."], attack="deletion", min_similarity=0).summary()
    """
    given = dict(locals())
    check_choice("attack", attack, ("misspelling", "synonym", "inflection", "deletion", "combined"))
    return _run(f"explanation-{given.pop('attack')}", **given.pop("options"), **given)


def _run(
    recipe: str,
    model: Any,
    texts: Any,
    *,
    text_column: str | Sequence[str],
    id_column: str | None,
    label_column: str | None,
    keep_columns: str | Sequence[str],
    misclassified: bool,
    device: str | None,
    workers: int | None,
    ray_address: str | None,
    progress: bool,
    **options: Any,
) -> Records:
    check_misclassified(misclassified, label_column)
    rows = rows_of(texts, text_column, Carried.of(id_column, label_column, keep_columns))
    options = {name: value for name, value in options.items() if value is not None}
    records: list[Record] = []
    with (
        keeping(lambda: Records(records)),
        Workers(workers, ray_address, device) as pool,
        stages(progress) as advance,
        on_device(device),
    ):
        columns = list(rows[0].fields) if rows else []
        with exclusive():
            attack = build_attack(recipe, model, columns, device, options)
            classifier = attack.goal_function.classifier
            rows = chosen_rows(rows, classifier, misclassified, advance)
        carrier = Carrier(label_facts(classifier, options.get("labels")))
        advance("Searching", 0, len(rows))
        for record in run_attack(attack, list(carrier.take(rows)), pool):
            records.append(carrier.restore(record))
            advance("Searching", len(records), len(rows))
    return Records(records)
