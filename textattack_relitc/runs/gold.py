"""Gold labels beside the classifier's."""

import random
from collections.abc import Iterable, Mapping

import numpy as np
import scipy.optimize

from textattack_relitc.core.backends.compute import exclusive
from textattack_relitc.core.comparison.paired import mcnemar
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, OutOfRequests, RunError
from textattack_relitc.core.models.allowance import Allowance
from textattack_relitc.core.models.answers import Answers, Progress
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.text.document import Document
from textattack_relitc.tables.gold_names import gold_label
from textattack_relitc.tables.rows import Row

_CHECKED = 100  # rows
_FITS = 0.7  # the share of them that another order of the classes must get right
_LEVEL = 0.01


def with_gold_labels(
    rows: Iterable[Row], answers: Answers, of_all_classes: bool, is_checked: bool = True
) -> list[Row]:
    """The rows with the classifier's names for their gold labels, all checked before any work.

    Names are the user's word, and may be of rows that were picked for being misclassified. They
    are held against the classifier only if the rows are to be a fair sample `of_all_classes`.
    """
    named, checked = [], {}
    for row in rows:
        if "gold_label" in row.metadata:
            gold = gold_label(
                row.metadata["gold_label"], answers.classifier.real_labels, row.position
            )
            row = row._replace(metadata={**row.metadata, "gold_label": gold.label})
            if gold.label is not None and (gold.is_guess or of_all_classes):
                checked[row.document] = gold.label
        named.append(row)
    if is_checked:
        _check_order(checked, answers)
    return named


def _check_order(gold: Mapping[Document, str], answers: Answers) -> None:
    """Refuse gold labels that fit the classifier far better with the classes in another order."""
    labels = answers.classifier.labels
    sample = random.Random(0).sample(list(gold), min(_CHECKED, len(gold)))
    sample = [text for text in sample if text.why_unusable() is None]
    if 2 * 0.5 ** len(sample) >= _LEVEL:  # too few to tell
        return
    try:
        predicted = answers.classes(sample)
    except OutOfRequests:
        raise
    except RunError:  # the run itself reports each row on which the model fails
        return
    given = np.array([labels.index(gold[text]) for text in sample])
    counts = np.zeros((len(labels), len(labels)))
    np.add.at(counts, (given, predicted), 1)
    _, order = scipy.optimize.linear_sum_assignment(counts, maximize=True)
    right, reordered = given == predicted, order[given] == predicted
    # A model that gives one answer says nothing of the order, unless it is never right.
    is_telling = len(set(predicted)) > 1 or not right.any()
    if is_telling and reordered.mean() >= _FITS and mcnemar(1 * right, 1 * reordered) < _LEVEL:
        raise InputError(
            f"The gold labels agree with the model on {right.sum()} of {len(sample)} rows, and "
            f"would on {reordered.sum()} with the classes in another order than "
            f"{', '.join(labels)}. Write the classes' names in the column, and check that "
            "`labels` has the model's order."
        )


@exclusive()
def chosen_rows(
    rows: Iterable[Row], classifier: Classifier, misclassified: bool, progress: Progress
) -> list[Row]:
    """As `with_gold_labels`, and with `misclassified` only the rows that the classifier misses."""
    # These texts belong to no row's search, so no row's cap limits them.
    answers = Answers(classifier.replace(allowance=Allowance()))
    named, wrong = with_gold_labels(rows, answers, of_all_classes=False), []
    if not misclassified:
        return named
    for done, row in enumerate(named, start=1):
        document, gold = row.document, row.metadata["gold_label"]
        if gold and not document.why_unusable() and answers.unbatched(document)[0] != gold:
            wrong.append(row)
        progress("Classifying", done, len(named))
    log.info("%d of %d rows are misclassified.", len(wrong), len(named))
    return wrong
