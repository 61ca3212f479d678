"""`attribute`: a label and its word scores."""

from textattack_relitc.configs.jobs import AttributeConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.report.attributions import Attribution, Attributions
from textattack_relitc.runs.inputs import open_rows
from textattack_relitc.runs.run import running


@job(AttributeConfig)
def attribute(config: AttributeConfig) -> Attributions:
    """Give each text its label, its probabilities and a score for each word. Nothing is searched.

    Args:
        **options: Options.

    Returns:
        A list with an `Attribution` for each text, which a notebook shows in colour.

    Raises:
        InputError: If the model, the texts or an option cannot be used.
        RunError: If the model fails on a text.

    Example:
        >>> [each] = attribute(model, "the soup was awful")
        >>> each.label, max(each.words, key=lambda word: word["score"])["word"]
        ('negative', 'awful')
    """
    rows, total, _ = open_rows(config)
    from textattack_relitc.runs.attributing import explainer_for, scored

    with running(config) as run:
        classifier, found = run.classifier(), Attributions()
        explainer = explainer_for(config.explainer, classifier)
        run.foretell(10 * total)
        for row in rows:
            found.append(Attribution(**vars(scored(classifier, explainer, row, config.seed))))
            run.progress("Rows", len(found), total)
    return found
