"""The model that a config names."""

import re
import runpy
from pathlib import Path
from typing import Any

from textattack_relitc.configs.base import Job
from textattack_relitc.configs.jobs import Compared
from textattack_relitc.core.environment import digest
from textattack_relitc.core.errors import InputError, first_line


def model_of(config: Job) -> Any:
    """Any of the options for a paid model makes a function count as one."""
    from textattack_relitc.classifiers.metered import Metered

    model, options = _named(config), config.pick("max_requests", "concurrency", "cache")
    if (options or config.clear_cache) and not isinstance(model, Metered):
        if not callable(model) or hasattr(model, "tokenizer"):
            raise InputError(
                "A budget, a cache and concurrency are for a chat model or a function, and this "
                f"model is a {type(model).__name__}."
            )
        model = Metered(model, _name_of(model, config), cache=False)
    if isinstance(model, Metered):
        if config.workers or config.ray_address:
            raise InputError(
                "Workers cannot share a budget or a cache. Raise --concurrency instead."
            )
        model.configure(**options)
        if config.clear_cache:
            model.clear_cache()
    return model


def baseline_of(config: Compared) -> tuple[Any, dict[str, Any]]:
    """The baseline, and how to read it."""
    model, options = (
        config.baseline_model,
        config.for_classifier | {"revision": config.baseline_revision},
    )
    if config.baseline_from_file or (isinstance(model, str) and model.endswith(".py")):
        model = model_in(Path(model))
    return model, options | {
        "trust_remote_code": config.trust_remote_code and isinstance(model, str)
    }


def _name_of(function: Any, config: Job) -> str:
    if config.model_from_file is not None:
        path = Path(config.model_from_file)
        return f"{path.stem}-{digest(path.read_bytes().hex())}"
    if config.cache:
        raise InputError("To cache a function's answers, name it: `Metered(function, name)`.")
    return getattr(function, "__name__", type(function).__name__)


def _named(config: Job) -> Any:
    if config.model is not None:
        return config.model
    if config.revision is not None or config.trust_remote_code:
        raise InputError("--revision and --trust-remote-code need --model.")
    if config.model_from_file is not None:
        return model_in(Path(config.model_from_file))
    if config.chat_model is None:
        raise InputError("There is no classifier. Give --model, --model-from-file or --chat-model.")
    from textattack_relitc.classifiers.chat import ChatClassifier

    return ChatClassifier(
        config.chat_model, config.labels, _prompt(str(config.prompt)), config.chat_server
    )


def _prompt(given: str) -> str:
    try:
        return given if "{text}" in given else Path(given).read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the prompt {given}: {first_line(error)}") from error


def model_in(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if re.search(rb"\btextattack\b", path.read_bytes()):
        import textattack_relitc.host  # noqa: F401  (which imports TextAttack safely)
    try:
        defined = runpy.run_path(str(path))
    except Exception as error:  # the user's own code
        raise InputError(f"{path} raised {type(error).__name__}: {first_line(error)}") from error
    if "model" not in defined:
        raise InputError(f"{path} must define a variable named `model`.")
    return defined["model"]
