"""The run of a job that asks the classifier about many texts, and writes one file in the end."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textattack_relitc.configs.jobs import Querying
from textattack_relitc.configs.loading import begun_config, stored_config
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.journal import Journal, journal_of
from textattack_relitc.runs.output import check_output, input_files
from textattack_relitc.runs.run import Run, running

if TYPE_CHECKING:
    from textattack_relitc.core.models.answers import Answers
    from textattack_relitc.core.models.classifier import Classifier

Show = Callable[[Any], object]


class Queries:
    """Keeps each answer beside the output, until `finish` has written that."""

    def __init__(self, run: Run, output: Path | None) -> None:
        self.run, self.config, self.output = run, run.config, output
        self.journal = Journal(journal_of(output) if output and _is_file(output) else None)

    def begin(self, classifiers: Sequence["Classifier"], data: str) -> None:
        """Take up what a stopped run has kept. `data` is a digest of the job's input."""
        from textattack_relitc.runs.resuming import check_answers, check_config, refusing

        self.asked = {"data": data, "models": [each.identity for each in classifiers]}
        self.journal.config = self.stored({})
        if not (self.config.resume and (begun := begun_config(self.config))):
            return
        with refusing(self.config.output):
            check_config(begun, self.journal.config)
            self.journal.resume()
            for number, classifier in enumerate(classifiers):
                check_answers(classifier, self.journal.stored, number)
        log.info("Resuming with %d answers.", len(self.journal.stored))

    def answers(self, classifier: "Classifier", number: int = 0) -> "Answers":
        """Of the classifier that stood at this place in the call of `begin`."""
        from textattack_relitc.core.models.answers import Answers

        classifier = classifier.replace(batch_size=self.config.batch_size)
        return Answers(classifier, self.run.progress, self.journal, self.run.workers.map, number)

    def stored(self, provenance: dict[str, Any]) -> dict[str, Any]:
        """The config, as the result holds it."""
        return self.config.stored() | {"provenance": provenance | self.asked}

    def finish(self, result: Any, show: Show | None, is_gated: bool = True) -> None:
        """Write the result, show it, and check the gate."""
        try:
            if self.output:
                result.save(self.output)
                journal_of(self.output).unlink(missing_ok=True)
        finally:  # a full disk must not cost the result, nor a closed pipe the file
            if show:
                show(result)
        if is_gated:
            result.require(*self.config.require)


def _is_file(path: Path) -> bool:
    return path.is_file() or not path.exists()


def checked_output(config: Querying, suffixes: Sequence[str]) -> Path | None:
    """Refuse, before any work, an output that the run must not write."""
    if not config.output:
        return None
    path = Path(config.output)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The output's name must end in {' or '.join(suffixes)}: {path}")
    is_own = (
        config.resume and path.is_file() and (stored_config(path) or {}).get("job") == config.job
    )
    check_output(path, config.overwrite or is_own, inputs=input_files(config.input_paths))
    if journal_of(path).is_file() and not (config.resume or config.overwrite):
        raise InputError(
            f"A run for {path} was stopped, and its answers are kept: --resume carries on from "
            "them, and --overwrite starts anew."
        )
    return path


@contextlib.contextmanager
def querying(config: Querying, output: Path | None) -> Iterator[Queries]:
    with running(config, output) as run:
        queries = Queries(run, output)
        kept = queries.journal.path
        if kept and not config.resume:
            kept.unlink(missing_ok=True)
        try:
            yield queries
        except InputError:
            if kept and not config.resume:  # the mended command will be another run
                kept.unlink(missing_ok=True)
            raise
        except BaseException as stop:
            if kept and kept.is_file():
                said = "The answers so far are kept; --resume carries on."
                if isinstance(stop, KeyboardInterrupt):
                    stop.args = (said,)
                else:
                    log.info(said)
            raise
