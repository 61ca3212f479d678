"""Getting a Ray cluster: a private one on this machine, or the user's."""

import contextlib
import os
import socket
import threading
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from textattack_relitc.core.errors import InputError, RunError, first_line

_CONNECT_SECONDS = 30
_QUIET = {"logging_level": "ERROR", "log_to_driver": False}


@contextlib.contextmanager
def connected(address: str | None, workers: int) -> Iterator[Any]:
    """The `ray` module, connected. A connection that the program already has is used as it is."""
    try:
        import ray
    except ImportError as error:
        raise InputError(
            'Workers need Ray. In the project\'s folder: pip install ".[ray]"'
        ) from error
    with contextlib.ExitStack() as stack:
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            if address is None:
                stack.enter_context(kept_private())
                ray.init(
                    "local", num_cpus=max(workers, _cores()), include_dashboard=False, **_QUIET
                )
            else:
                _join(ray, address)
        yield ray


@contextlib.contextmanager
def kept_private() -> Iterator[None]:
    """Ray nodes started in here use loopback addresses and contact no other host.

    Even with the dashboard and usage statistics off, Ray starts an API server, and that asks
    the metadata addresses of three clouds which one it is on.
    """
    from ray._private import node, ray_constants

    with contextlib.ExitStack() as after:
        for name in ("RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"):
            after.callback(_set_variable, name, os.environ.get(name))
            os.environ[name] = "0"
        for owner, name, value in (
            (ray_constants, "ENABLE_RAY_CLUSTER", False),
            (node.Node, "start_api_server", lambda *_, **__: None),
        ):
            after.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def _set_variable(name: str, value: str | None) -> None:
    os.environ.pop(name, None)
    os.environ.update({} if value is None else {name: value})


def _join(ray: Any, address: str) -> None:
    refusal = f"No Ray cluster answers at {address}"
    if address != "auto":
        try:
            parts = urlsplit(address if "://" in address else f"//{address}")
            socket.create_connection((parts.hostname, parts.port or 6379), timeout=10).close()
        except (OSError, ValueError) as error:
            raise RunError(f"{refusal}: {first_line(error)}.") from error
    if "://" not in address and not _answers(ray, address):
        raise RunError(f"{refusal}: Ray is not running there, or is too slow.")
    try:
        ray.init(address, **_QUIET)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise RunError(f"{refusal}: {first_line(error)}") from error


def _answers(ray: Any, address: str) -> bool:
    """`ray.init` retries for minutes if something else listens there, and takes no time limit."""
    answered = threading.Event()

    def probe() -> None:
        with contextlib.suppress(Exception):  # Ray raises many kinds, and each means no
            resolved = ray._private.services.canonicalize_bootstrap_address(address)
            ray._raylet.GcsClient(address=resolved)
            answered.set()

    thread = threading.Thread(target=probe, daemon=True)
    thread.start()
    thread.join(_CONNECT_SECONDS)
    return answered.is_set()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
