"""What every job's run has: a device, workers, progress, and an output that is safe to write."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import filelock

from textattack_relitc.configs.base import Job
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.runs.models import model_of
from textattack_relitc.runs.progress import Progress, stages
from textattack_relitc.runs.workers import Workers

if TYPE_CHECKING:
    import torch

    from textattack_relitc.core.models.classifier import Classifier


class Run(NamedTuple):
    config: Any
    device: "torch.device"
    workers: Workers
    progress: Progress
    paid: list[Any]  # the models whose requests are counted

    def model(self) -> Any:
        return self.watched(model_of(self.config))

    def watched(self, model: Any) -> Any:
        """The model, whose cost is reported when the run ends, if it has one."""
        from textattack_relitc.classifiers.metered import Metered

        self.paid.extend([model] if isinstance(model, Metered) else [])
        return model

    def foretell(self, requests: int) -> None:
        if self.paid:
            rounded = int(float(f"{requests:.2g}"))
            log.info("This run will make about %s requests, less what is cached.", f"{rounded:,}")

    def classifier(self) -> "Classifier":
        return self.builder()(self.config.label_threshold)

    def builder(self) -> Callable[[float | None], "Classifier"]:
        """From a label threshold to the classifier, whose file is run only once."""
        from textattack_relitc.classifiers.inspection import as_classifier

        model, options = self.model(), self.config.for_classifier
        return lambda threshold: as_classifier(model, **options | {"label_threshold": threshold})


@contextlib.contextmanager
def running(config: Job, output: Path | None = None) -> Iterator[Run]:
    """`output` is kept from any other run for the while."""
    with (
        _locked(output),
        Workers(config.workers, config.ray_address, config.device) as workers,
        stages(config.progress) as progress,
    ):
        from textattack_relitc.core.backends.devices import on_device

        with on_device(config.device) as device:
            run = Run(config, device, workers, progress, [])
            try:
                yield run
            finally:
                for model in run.paid:
                    log.info("%s was sent %s", model.model, model.usage)


@contextlib.contextmanager
def _locked(path: Path | None) -> Iterator[None]:
    if path is None or (path.exists() and not path.is_file()):  # a pipe or a device
        yield
        return
    real = path.resolve()
    lock = filelock.FileLock(real.with_name(f".{real.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise InputError(f"Another run is writing {path}.") from error
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


@contextlib.contextmanager
def keeping(finished: Callable[[], Any]) -> Iterator[None]:
    """Any exception, Ctrl-C among them, gets the finished rows as its `records`."""
    try:
        yield
    except BaseException as stop:
        vars(stop)["records"] = finished()
        raise
