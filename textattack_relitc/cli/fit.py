"""Fit an editor to a classifier, on unlabelled texts."""

import argparse
from pathlib import Path

from textattack_relitc.cli import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_data(parser, optional=False)
    arguments.add_model(parser)
    group = parser.add_argument_group("editor")
    group.add_argument(
        "--output", type=Path, metavar="DIR", help="by default the cache, where `explain` finds it"
    )
    group.add_argument("--base", metavar="MASKED_LM", help="the model to start from")
    group.add_argument("--preset", choices=("default", "paper"), default="default")
    group.add_argument("--epochs", type=arguments.at_least(1), metavar="N")
    group.add_argument(
        "--max-tokens",
        type=arguments.at_least(0),
        metavar="N",
        help="the cap on training text; 0 lifts it",
    )
    examples = group.add_mutually_exclusive_group()
    examples.add_argument(
        "--keep-examples",
        action="store_const",
        const=True,
        help="store training sentences word for word in the folder, for the search to borrow from",
    )
    examples.add_argument(
        "--no-examples",
        action="store_const",
        const=False,
        dest="keep_examples",
        help="store none, which is the default",
    )
    arguments.add_run(parser)


def run(args: argparse.Namespace) -> None:
    texts = [row.text for row in arguments.open_data(args)[0]]
    from textattack_relitc.api.fitting import fit_editor

    own = ("output", "base", "preset", "epochs", "max_tokens", "keep_examples")
    place = ("device", "workers", "ray_address")
    print(fit_editor(arguments.model_of(args), texts, **arguments.options_of(args, own + place)))
