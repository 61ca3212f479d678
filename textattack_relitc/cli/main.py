"""The command's entry point: parse, dispatch, and turn errors into exit statuses."""

import argparse
import os
import sys
from collections.abc import Sequence

from textattack_relitc.cli import (
    attack,
    audit,
    compare,
    explain,
    export,
    fit,
    replay,
    report,
    score,
    shortcuts,
)
from textattack_relitc.core.environment import VERSION, show_log
from textattack_relitc.core.errors import InputError, RequirementError, RunError
from textattack_relitc.core.text.display import printable

_COMMANDS = (explain, fit, audit, compare, shortcuts, replay, score, report, export, attack)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="textattack-relitc",
        description="Counterfactuals and explanation attacks for text classifiers.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        name, about = module.__name__.rpartition(".")[2], module.__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status.

    That is 0 if the run finished, 1 if it could not, 2 for bad usage or input, and 3 if it
    finished and a `--require` does not hold.
    """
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
