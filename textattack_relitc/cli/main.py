"""The command's entry point: parse, dispatch, and turn errors into exit statuses."""

import argparse
import atexit
import functools
import gc
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from textattack_relitc.cli import attack, export, flags, jobs, report
from textattack_relitc.configs.jobs import CONFIGS
from textattack_relitc.core.environment import VERSION, show_log
from textattack_relitc.core.errors import InputError, RequirementError, RunError
from textattack_relitc.core.text.display import printable


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="textattack-relitc",
        description="Counterfactuals and explanation attacks for text classifiers.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, about: str | None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=about, description=about, allow_abbrev=False)

    for name, kind in CONFIGS.items():
        function = getattr(jobs, name)
        command = add(name, function.__doc__)
        command.usage = f"%(prog)s {flags.usage_of(kind)} [OPTION ...]"
        flags.add_flags(command, kind)
        if "quiet" in inspect.signature(function).parameters:
            command.add_argument("--quiet", action="store_true", help="Print only the summary.")
        command.set_defaults(run=functools.partial(_run_job, function, kind))
    for module in (report, export, attack):
        command = add(module.__name__.rpartition(".")[2], module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _run_job(function: Callable[..., None], kind: Any, args: argparse.Namespace) -> None:
    function(flags.config_from(args, kind), *[args.quiet] if "quiet" in args else [])


def _spare_the_collector() -> None:
    """Only in a process of our own.

    The libraries make a million objects that last, and Python would go through them again and
    again as they load, and at the exit. That is a quarter of the time of a short run.
    """
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status.

    That is 0 if the run finished, 1 if it could not, 2 for bad usage or input, and 3 if it
    finished and a `--require` does not hold.
    """
    if arguments is None:
        _spare_the_collector()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["attack"]:
        args = argparse.Namespace(run=attack.run, rest=arguments[1:])  # TextAttack parses these
    else:
        args = build_parser().parse_args(arguments)
    show_log()
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args.run(args)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would fail too
        return 1
    except (InputError, RunError, OSError) as error:
        print(f"textattack-relitc: error: {printable(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except RequirementError as error:
        print(f"textattack-relitc: {printable(str(error))}", file=sys.stderr)
        return 3
    except KeyboardInterrupt as stop:  # whatever has kept some work says so in its message
        print(printable(f"textattack-relitc: interrupted. {stop}").strip(), file=sys.stderr)
        return 1
    return 0
