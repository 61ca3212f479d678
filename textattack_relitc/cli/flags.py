"""A job's flags, which are derived from its config."""

import argparse
import ast
import dataclasses
import inspect
from typing import Any

from textattack_relitc.configs.base import Job, spelt
from textattack_relitc.configs.loading import Config, configure
from textattack_relitc.core.options import help_of


def add_flags(parser: argparse.ArgumentParser, kind: type[Job]) -> None:
    groups: dict[str, Any] = {}
    # A job's own options first, and those that all jobs share last.
    for owner in kind.__mro__:
        for field in dataclasses.fields(kind):
            owners = (own for own in kind.__mro__ if field.name in inspect.get_annotations(own))
            if next(owners) is owner and field.metadata["declaration"].kind.flag is not None:
                title = getattr(owner, "title", "")
                groups[title] = groups.get(title) or parser.add_argument_group(title)
                _add_flag(groups[title], field)
    parser.add_argument(
        "--option",
        type=_option,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="Any option by its name in Python.",
    )


def usage_of(kind: type[Job]) -> str:
    leading = (own for name, own in kind.declarations().items() if own.flags == (name,))
    return " ".join(
        [*(own.kind.flag["metavar"] for own in leading if own.kind.flag), "--model MODEL"]
    )


def _add_flag(group: Any, field: dataclasses.Field[Any]) -> None:
    own = field.metadata["declaration"]
    flags, keywords = own.flags or (spelt(field.name),), dict(own.kind.flag)
    keywords |= {"default": None, "help": help_of(field).replace("%", "%%")}
    if not flags[0].startswith("-"):
        group.add_argument(field.name, **{"nargs": "?"} | keywords)
        return
    if keywords.get("action") == "store_true" and field.default is not False:
        keywords["action"] = argparse.BooleanOptionalAction
    group.add_argument(*flags, dest=field.name, **keywords)
    if own.off:
        about = f"The opposite of {flags[0]}."
        group.add_argument(own.off, dest=field.name, action="store_false", default=None, help=about)


def _option(written: str) -> tuple[str, Any]:
    key, equals, value = written.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("must look like KEY=VALUE")
    try:
        return key.replace("-", "_"), ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return key.replace("-", "_"), value


def config_from(args: argparse.Namespace, kind: type[Config]) -> Config:
    given = {name: own for name, own in vars(args).items() if name in kind.declarations()}
    return configure(kind, {k: v for k, v in given.items() if v != []} | dict(args.option))
