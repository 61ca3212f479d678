"""Spreading a job over Ray workers. Ray places, restarts and retries; we only keep the order."""

import contextlib
import io
import os
import time
from collections.abc import Generator, Iterable, Iterator
from types import TracebackType
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, RunError
from textattack_relitc.runs.cluster import connected

_AHEAD = 16  # results a worker may finish ahead of the one that is due
_RETRIES = 3
_WAIT_SECONDS = 20  # for room; Ray takes a moment to learn that earlier workers have ended
_PLACING_SECONDS = 5
_KEY = "OPENAI_API_KEY"
_KEY_USERS = (b"core.models.chat", _KEY.encode())  # how a packed job shows that it needs the key


def _has_cuda() -> bool:
    import torch

    return torch.cuda.is_available()


class _Worker:
    """Holds the job, models and all, for as long as its process lives."""

    def __init__(self, packed: bytes, keys: dict[str, str], on_gpu: bool, threads: int) -> None:
        os.environ.update(keys)
        import torch

        from textattack_relitc.core.backends.devices import use_device

        torch.set_num_threads(threads)
        self.job = torch.load(io.BytesIO(packed), map_location="cpu", weights_only=False)
        self.job.to(use_device("cuda" if on_gpu else "cpu"))

    def run(self, number: int, item: Any) -> tuple[int, Any]:
        return number, self.job(item)


class Workers:
    """Maps jobs over items: in this process, unless a `count` or an `address` is given."""

    def __init__(
        self, count: int | None = None, address: str | None = None, device: str | None = None
    ) -> None:
        self.count, self.address, self.device = count, address, device
        self.distributed = count is not None or address is not None
        self._cleanup = contextlib.ExitStack()
        self._held: tuple[Any, Any, list[Any]] | None = None  # a job, its places and its workers

    def __enter__(self) -> "Workers":
        if self.distributed:
            self.ray = self._cleanup.enter_context(connected(self.address, self.count or 1))
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with self._cleanup:
            self._release()

    def map(self, job: Any, items: Iterable[Any]) -> Generator[Any, None, None]:
        """`job` of each item, in order. Only a few items a worker are read ahead.

        A job is a picklable callable, with a method `to(device)` that moves its models.
        """
        if not self.distributed:
            yield from map(job, items)
            return
        try:
            actors = self._actors(job)
            yield from _in_order(self.ray.util.ActorPool(actors), items, _AHEAD * len(actors))
        except BaseException as error:
            self._release()
            if not isinstance(error, self.ray.exceptions.RayError):
                raise
            cause = str(error).strip().splitlines()[-1]
            raise RunError(f"A Ray worker failed for good: {cause}") from error

    def _actors(self, job: Any) -> list[Any]:
        """They stay until another job comes, since one job may be mapped many times."""
        if self._held is None or self._held[0] is not job:
            self._release()
            group, threads, on_gpu = self._reserve()
            self._held = job, group, []
            self._held[2].extend(self._start(job, group, threads, on_gpu))
        return self._held[2]

    def _release(self) -> None:
        if self._held:
            self.ray.util.remove_placement_group(self._held[1])  # which ends its workers
        self._held = None

    def _room(self, on_gpu: bool, wanted: int) -> tuple[int, int]:
        """How many workers fit into what other jobs leave free, and the free cores."""
        kinds = ["CPU", "GPU"] if on_gpu else ["CPU"]
        whole, unit = self.ray.cluster_resources(), f"{kinds[-1]}s"
        if (size := int(min(whole.get(kind, 0) for kind in kinds))) < wanted:
            raise InputError(f"The Ray cluster has {size} {unit}: too few for {wanted} workers.")
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            free = self.ray.available_resources()
            if (room := int(min(free.get(kind, 0) for kind in kinds))) >= wanted:
                return room, int(free["CPU"])
            if time.monotonic() > deadline:
                raise RunError(
                    f"Other jobs leave {room} of the Ray cluster's {size} {unit} free: too few "
                    f"for {wanted} workers."
                )
            time.sleep(0.2)

    def _has_gpus(self) -> bool:
        """Ray counts any maker's GPU, Apple's too, whether or not PyTorch was built for it."""
        if self.device == "cpu":
            return False
        counted = bool(self.ray.cluster_resources().get("GPU"))
        if counted and self.address is None and len(self.ray.nodes()) == 1:
            usable = _has_cuda()
        else:
            usable = counted and self._finds_cuda()
        if not usable and (counted or self.device is not None):
            log.warning("The workers run on CPUs: their PyTorch finds no CUDA device.")
        return usable

    def _finds_cuda(self) -> bool:
        self._room(on_gpu=True, wanted=1)  # or the probe would wait for ever
        return bool(self.ray.get(self.ray.remote(num_cpus=0, num_gpus=1)(_has_cuda).remote()))

    def _reserve(self) -> tuple[Any, int, bool]:
        """A place for every worker or for none, since one that is left waiting stalls the run."""
        on_gpu = self._has_gpus()
        room, cores = self._room(on_gpu, self.count or 1)
        count = self.count or room
        largest = max(int(node["Resources"].get("CPU", 0)) for node in self.ray.nodes())
        threads = min(largest, cores // count)
        while threads:  # the free cores may lie scattered over the nodes
            bundle = {"CPU": threads} | ({"GPU": 1} if on_gpu else {})
            group = self.ray.util.placement_group([bundle] * count)
            if group.wait(_PLACING_SECONDS if threads > 1 else _WAIT_SECONDS):
                return group, threads, on_gpu
            self.ray.util.remove_placement_group(group)
            threads //= 2
        raise RunError(f"Other jobs leave the Ray cluster no room for {count} workers.")

    def _start(self, job: Any, group: Any, threads: int, on_gpu: bool) -> list[Any]:
        import torch
        from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

        # The models travel inside the job, so workers need no shared disk and no hub.
        buffer = io.BytesIO()
        torch.save(job, buffer, pickle_module=self.ray.cloudpickle)
        packed = buffer.getvalue()
        # Not through Ray's runtime environment, which the cluster's other users can read.
        needs_key = _KEY in os.environ and any(name in packed for name in _KEY_USERS)
        keys = {_KEY: os.environ[_KEY]} if needs_key else {}
        self._stored = self.ray.put(packed), self.ray.put(keys)  # a restarted worker reads them
        worker = self.ray.remote(
            num_cpus=threads,
            num_gpus=int(on_gpu),
            max_restarts=-1,
            max_task_retries=_RETRIES,
            scheduling_strategy=PlacementGroupSchedulingStrategy(group),
        )(_Worker)
        log.info(
            "Starting %d Ray workers, each with %s.",
            group.bundle_count,
            "a GPU" if on_gpu else f"{threads} thread(s)",
        )
        return [worker.remote(*self._stored, on_gpu, threads) for _ in range(group.bundle_count)]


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
