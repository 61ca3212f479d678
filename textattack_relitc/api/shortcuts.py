"""`shortcuts`: find the terms and swaps that move a classifier and should not."""

from textattack_relitc.configs.jobs import ShortcutsConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.environment import digest, log
from textattack_relitc.core.results import findings, requirements
from textattack_relitc.report.findings import Findings
from textattack_relitc.runs.inputs import open_rows, usable_rows
from textattack_relitc.runs.querying import Show, checked_output, querying


@job(ShortcutsConfig)
def shortcuts(config: ShortcutsConfig) -> Findings:
    """Find the words, phrases and swaps that move a classifier and would not move a reader.

    It needs texts of all the classes. A few hundred are best, and of more than 2,000 it takes a
    seeded sample. The classifier is only queried.

    Args:
        **options: Options.

    Returns:
        The findings, the most harmful first. The list is empty if nothing stands out.

    Raises:
        InputError: If a model, a list or an option cannot be used, or there are too few texts.
        RunError: If the classifier fails.

    Example:
        >>> findings = shortcuts(model, frame, text_column="review")
        >>> table = findings.to_pandas()
    """
    return run_shortcuts(config)


def run_shortcuts(config: ShortcutsConfig, show: Show | None = None) -> Findings:
    gate = requirements.parse(config.require, findings.FIGURES)
    output = checked_output(config, (".json",))
    rows = usable_rows(list(open_rows(config).waiting), config.seed)
    from textattack_relitc.classifiers.classes import with_all_classes
    from textattack_relitc.core.backends.compute import exclusive
    from textattack_relitc.runs.gold import with_gold_labels
    from textattack_relitc.runs.shortcuts import Studying

    with querying(config, output) as queries, exclusive():
        classifier = queries.run.classifier()
        queries.begin([classifier], digest([(row.fields, str(row.metadata)) for row in rows]))
        classifier = with_all_classes(classifier, [row.document for row in rows], queries.journal)
        asked = [each.term for each in gate if each.term]
        rows = with_gold_labels(rows, answers := queries.answers(classifier), of_all_classes=True)
        own = Studying(queries, classifier, rows, asked).findings(answers)
        for caution in own.study.cautions:
            log.warning("%s", caution)
        found = Findings(own.measured, own.study)
        queries.finish(found, show)
    return found
