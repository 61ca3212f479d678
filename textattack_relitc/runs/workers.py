"""Spreading a job over Ray workers. Ray places, restarts and retries; we only keep the order."""

import contextlib
import io
from collections.abc import Generator, Iterable, Iterator
from types import TracebackType
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError, check_count
from textattack_relitc.runs.cluster import connected

_AHEAD = 16  # results a worker may finish ahead of the one that is due
_RETRIES = 3


def _has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()


class _Worker:
    """Holds the job, models and all, for as long as its process lives."""

    def __init__(self, packed: bytes, on_gpu: bool, threads: int) -> None:
        import torch

        from textattack_relitc.host.devices import use_device

        torch.set_num_threads(threads)
        device = use_device("cuda" if on_gpu else "cpu")
        self.job = torch.load(io.BytesIO(packed), map_location="cpu", weights_only=False)
        self.job.to(device)

    def run(self, number: int, item: Any) -> tuple[int, Any]:
        return number, self.job(item)


class Workers:
    """Maps jobs over items: in this process, unless a `count` or an `address` is given."""

    def __init__(
        self, count: int | None = None, address: str | None = None, device: str | None = None
    ) -> None:
        if count is not None:
            check_count("workers", count)
        self.count, self.address, self.device = count, address, device
        self.distributed = count is not None or address is not None
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "Workers":
        if self.distributed:
            self.ray = self._cleanup.enter_context(connected(self.address, self.count or 1))
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._cleanup.close()

    def map(self, job: Any, items: Iterable[Any]) -> Generator[Any, None, None]:
        """`job` of each item, in order. Only a few items a worker are read ahead.

        A job is a picklable callable, with a method `to(device)` that moves its models.
        """
        if not self.distributed:
            yield from map(job, items)
            return
        actors = self._start(job)
        try:
            yield from _in_order(self.ray.util.ActorPool(actors), items, _AHEAD * len(actors))
        except self.ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise RunError(f"A Ray worker failed for good: {cause}") from error
        finally:
            for actor in actors:
                self.ray.kill(actor)

    def _usable(self, gpus: int) -> int:
        """Ray counts any maker's GPU, Apple's too, whether or not PyTorch was built for it."""
        if self.device == "cpu":
            return 0
        is_local = self.address is None and len(self.ray.nodes()) == 1
        if gpus and (
            _has_cuda()
            if is_local
            else self.ray.get(self.ray.remote(num_cpus=0, num_gpus=1)(_has_cuda).remote())
        ):
            return gpus
        if gpus or self.device is not None:
            log.warning("The workers run on CPUs: their PyTorch finds no CUDA device.")
        return 0

    def _start(self, job: Any) -> list[Any]:
        import torch

        resources = self.ray.cluster_resources()
        cores, gpus = int(resources.get("CPU", 0)), self._usable(int(resources.get("GPU", 0)))
        room = min(gpus, cores) or cores
        count = self.count or room
        if not 0 < count <= room:
            kind = "GPUs" if gpus else "CPUs"
            raise InputError(
                f"The Ray cluster has {room} {kind}: too few for {count or 1} workers."
            )
        nodes = [
            size for node in self.ray.nodes() if (size := int(node["Resources"].get("CPU", 0)))
        ]
        threads = max(1, min(*nodes, cores // count))
        while threads > 1 and sum(size // threads for size in nodes) < count:
            threads -= 1
        # The models travel inside the job, so workers need no shared disk and no hub.
        packed = io.BytesIO()
        torch.save(job, packed, pickle_module=self.ray.cloudpickle)
        stored = self.ray.put(packed.getvalue())
        worker = self.ray.remote(
            num_cpus=threads, num_gpus=min(1, gpus), max_restarts=-1, max_task_retries=_RETRIES
        )(_Worker)
        log.info(
            "Starting %d Ray workers, each with %s.",
            count,
            "a GPU" if gpus else f"{threads} thread(s)",
        )
        self._stored = stored  # a restarted worker reads it again
        return [worker.remote(stored, bool(gpus), threads) for _ in range(count)]


def _in_order(pool: Any, items: Iterable[Any], ahead: int) -> Iterator[Any]:
    waiting = enumerate(items)
    done: dict[int, Any] = {}
    sent = due = 0
    while True:
        while pool.has_free() and sent - due < ahead and (task := next(waiting, None)):
            pool.submit(lambda actor, task: actor.run.remote(*task), task)
            sent += 1
        if due in done:
            yield done.pop(due)
            due += 1
        elif pool.has_next():
            done.update([pool.get_next_unordered()])
        else:
            return
