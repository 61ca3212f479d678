"""`fit_editor`: teach the infilling model a classifier's labels and a domain's words."""

import dataclasses
from pathlib import Path

from textattack_relitc.configs.jobs import FitConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.environment import log
from textattack_relitc.core.results.provenance import provenance_of
from textattack_relitc.core.training.settings import CPU_TOKENS, FitSettings
from textattack_relitc.runs.inputs import open_rows
from textattack_relitc.runs.run import running

_FIT_STEPS = 2  # training masks a fifth to a half of the words, so a rough order will do


@job(FitConfig)
def fit_editor(config: FitConfig) -> Path:
    """Fit an editor to a classifier, on 20 unlabelled texts or more. A stopped fit resumes.

    Args:
        **options: Options.

    Returns:
        The editor's folder.

    Raises:
        InputError: There are too few texts, the classifier gives them all one label, the folder is
            in use, or an option is unknown or out of range.
    """
    return run_fit(config)


def run_fit(config: FitConfig) -> Path:
    documents = [row.document for row in open_rows(config).waiting]
    from textattack_relitc.core import attribution
    from textattack_relitc.core.backends.compute import exclusive
    from textattack_relitc.core.training.fit import fit

    with running(config) as run, exclusive():
        if config.max_tokens is None:
            config = dataclasses.replace(config, max_tokens=CPU_TOKENS * (run.device.type == "cpu"))
        classifier, explainer = run.classifier(), config.explainer
        gradients = attribution.ranking_gradients(_FIT_STEPS)
        if config.preset == "paper":
            gradients = attribution.PAPER_GRADIENTS
        elif explainer is None and classifier.network is None:
            log.info("%s gives no gradients, so words are scored by occlusion.", classifier.name)
            explainer = attribution.Occlusion()
        return fit(
            documents,
            classifier,
            attribution.choose_explainer(explainer, classifier, gradients),
            config.part(FitSettings),
            output=Path(config.output) if config.output else None,
            device=run.device,
            config=config.stored() | {"provenance": provenance_of(classifier)},
            mapper=run.workers.map,
        )
