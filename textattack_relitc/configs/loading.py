"""From a user's options, a config file and a stopped run to the one config of a job."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ParamSpec, TypeVar
from urllib.parse import urlsplit

import tomli

from textattack_relitc.configs.base import ALTERNATIVES, Job, Writing, spelt
from textattack_relitc.core.errors import InputError, first_line
from textattack_relitc.core.options import with_options
from textattack_relitc.core.results.migration import config_of
from textattack_relitc.core.results.provenance import CLASS, OBJECT, printed

Config = TypeVar("Config", bound=Job)
Keywords = ParamSpec("Keywords")
Result = TypeVar("Result")

_NO_OPTIONS = ("job", "provenance", "migrated")
_REBUILT = ("explainer", "explainers")  # our own are made again from their settings
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def job(
    kind: Callable[Keywords, Config],
) -> Callable[[Callable[[Config], Result]], Callable[Keywords, Result]]:
    """Make a function of a config the public function of that config's options."""
    config: Any = kind

    def make(function: Callable[[Config], Result]) -> Callable[Keywords, Result]:
        signature = inspect.signature(kind)

        @functools.wraps(function)
        def run(*leading: Any, **keywords: Any) -> Result:
            given = signature.bind_partial(*leading).arguments
            if twice := given.keys() & keywords.keys():
                raise TypeError(f"{function.__name__}() got two values for {min(twice)!r}")
            return function(configure(config, given | keywords))

        returned = inspect.signature(function).return_annotation
        vars(run)["__signature__"] = signature.replace(return_annotation=returned)
        run.__doc__ = with_options(function.__doc__, config)
        return run

    return make


def configure(kind: type[Config], options: Mapping[str, Any]) -> Config:
    """What is given comes first, then the config file, and then the run that is resumed."""
    given = {name: value for name, value in options.items() if value is not None}
    if (path := given.get("config")) is not None:
        if Path(path).suffix.lower() == ".toml":
            given = _under(given, _read_toml(Path(path), kind.job))
        else:
            resumed = {"output": path} if given.get("resume") and kind.job != "compare" else {}
            given = _under(given, resumed | _options(_read_result(path, kind), path, given))
    config = kind.of(given)
    if isinstance(config, Writing) and config.resume and (begun := begun_config(config)):
        scopes = {name: own.scope for name, own in kind.declarations().items()}
        method = {name: own for name, own in begun.items() if scopes.get(name) == "method"}
        # Another job or recipe is refused once the run begins, with the cause.
        if begun["job"] == kind.job and given.get("recipe") in (None, begun.get("recipe")):
            return kind.of(_options(method, config.begun, given) | given)
    return config


def _under(given: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """The stored options, but for those that a given one replaces."""
    replaced = {name for names in ALTERNATIVES if given.keys() & names for name in names}
    replaced |= (
        {"revision", "chat_server", "prompt"} if given.keys() & ALTERNATIVES[0][:2] else set()
    )
    return {name: value for name, value in stored.items() if name not in replaced} | given


def _read_toml(path: Path, job: str) -> dict[str, Any]:
    try:
        written = tomli.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the config {path}: {first_line(error)}") from error
    written = written[job] if isinstance(written.get(job), dict) else written
    if (named := written.pop("job", job)) != job:
        raise InputError(f"{path} is a config of `{named}`, and not of `{job}`.")
    return {name.lower().replace("-", "_"): value for name, value in written.items()}


def stored_config(path: str | Path) -> dict[str, Any] | None:
    """Of any file or editor folder that a job wrote. None for all others."""
    path = Path(path) / "relitc_editor.json" if Path(path).is_dir() else Path(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            first = next(filter(str.strip, file), "")
            stored = json.loads(first + file.read() if first.strip() == "{" else first)
    except (OSError, ValueError):
        return None
    is_ours = isinstance(stored, dict) and stored.keys() & {"config", "signature"}
    return config_of(stored) if is_ours else None


def _read_result(path: str | Path, kind: type[Job]) -> dict[str, Any]:
    if not Path(path).exists():
        raise InputError(f"There is no config file {path}.")
    if not (stored := stored_config(path)) or not stored.get("job"):
        raise InputError(f"{path} holds no config. Give a .toml file, or the result of a job.")
    if stored["job"] != kind.job:
        raise InputError(f"{path} was made by `{stored['job']}`, and not by `{kind.job}`.")
    for name, declaration in kind.declarations().items():
        if declaration.scope == "transport" and name in stored:
            raise InputError(f"{path} has been altered: no result stores {name}.")
    return stored


def begun_config(config: Writing) -> dict[str, Any] | None:
    stored = stored_config(config.begun) if config.begun.is_file() else None
    return stored and {"job": None} | stored


def _options(stored: Mapping[str, Any], path: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a stored config that were not given, all of which must be usable as they are."""
    options = {k: v for k, v in stored.items() if k not in _NO_OPTIONS and k not in given}
    for name, value in options.items():
        marks = [OBJECT] if name in _REBUILT else [OBJECT, CLASS]
        if any(f'"{mark}"' in json.dumps(value) for mark in marks):
            raise InputError(
                f"{path} was made with {name}={printed(value)}, which a file cannot hold. "
                f"Give `{name}` again."
            )
        if name.endswith("_server") and urlsplit(str(value)).hostname not in _LOOPBACK:
            raise InputError(
                f"{path} names the server {value}, which would be sent your texts and your key. "
                f"To agree to that, give {spelt(name)} again."
            )
    return options
