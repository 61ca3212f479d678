"""Find the smallest edit that reads well and changes the classifier's mind."""

import argparse

from textattack_relitc.cli import arguments, running


def add_arguments(parser: argparse.ArgumentParser) -> None:
    running.add_arguments(parser)
    group = parser.add_argument_group("counterfactuals")
    group.add_argument("--recipe", choices=("relitc", "relitc-paper"), default="relitc")
    group.add_argument(
        "--editor",
        metavar="DIR_OR_NAME",
        help='or "untuned" (the newest fitted to this classifier)',
    )
    group.add_argument("--target", help="the label to flip to, by name or index (the runner-up)")
    group.add_argument(
        "--min-confidence",
        type=float,
        metavar="P",
        help="the least probability of the new label; 0 for the smallest flip",
    )
    group.add_argument(
        "--num-counterfactuals",
        type=arguments.at_least(1),
        metavar="K",
        help="different edits a row",
    )
    group.add_argument(
        "--keep-meaning",
        action="store_const",
        const=True,
        help="the same message with another verdict; a row with no such edit fails",
    )
    orders = ("confidence", "left-to-right", "right-to-left", "highest-entropy")
    group.add_argument("--order", choices=orders, help="in which masks are filled")
    group.add_argument(
        "--examples", metavar="FILE", help="unlabelled texts from which to borrow phrases"
    )
    group.add_argument(
        "--instruction-model", metavar="MODEL", help="also ask this instruction model for rewrites"
    )
    group.add_argument(
        "--instruction-server",
        metavar="URL",
        help="the OpenAI-compatible server that runs it, and that is sent your texts",
    )


def run(args: argparse.Namespace) -> None:
    own = ("editor", "target", "min_confidence", "num_counterfactuals", "order", "examples")
    running.run(
        args, args.recipe, (*own, "keep_meaning", "instruction_model", "instruction_server")
    )
