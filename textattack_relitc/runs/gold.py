"""Gold labels beside the classifier's, and putting carried columns into records."""

from collections.abc import Iterable, Iterator

from textattack_relitc.core.environment import log
from textattack_relitc.core.models.classifier import Classifier
from textattack_relitc.core.results.records import Record
from textattack_relitc.core.shortcuts.answers import Answers, Progress
from textattack_relitc.core.text.document import Document
from textattack_relitc.runs.carried import gold_label
from textattack_relitc.runs.rows import Row


def with_gold_labels(rows: Iterable[Row], classifier: Classifier) -> list[Row]:
    """The rows with the classifier's names for their gold labels, all checked before any work."""

    def named(row: Row) -> Row:
        gold = gold_label(row.carried["gold_label"], classifier.labels, row.position)
        return row._replace(carried={**row.carried, "gold_label": gold})

    return [named(row) if "gold_label" in row.carried else row for row in rows]


def chosen_rows(
    rows: Iterable[Row], classifier: Classifier, misclassified: bool, progress: Progress
) -> list[Row]:
    """As `with_gold_labels`, and with `misclassified` only the rows that the classifier misses."""
    named, answers, wrong = with_gold_labels(rows, classifier), Answers(classifier), []
    if not misclassified:
        return named
    for done, row in enumerate(named, start=1):
        document, gold = Document(tuple(row.fields.values())), row.carried["gold_label"]
        if gold and not document.why_unusable() and answers.alone(document)[0] != gold:
            wrong.append(row)
        progress("Classifying", done, len(named))
    log.info("%d of %d rows are misclassified.", len(wrong), len(named))
    return wrong


class Carrier:
    """Keeps what each row carries until its record comes back, so that workers never see it."""

    def __init__(self) -> None:
        self._waiting: dict[int, Row] = {}

    def take(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self._waiting[row.position] = row
            yield Row(row.position, row.fields)

    def restore(self, record: Record) -> Record:
        record.extra |= self._waiting.pop(record.index).carried
        return record
