"""Find the smallest natural edit that changes the classifier's mind."""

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
    orders = ("confidence", "left-to-right", "right-to-left", "highest-entropy")
    group.add_argument("--order", choices=orders, help="in which masks are filled")


def run(args: argparse.Namespace) -> None:
    running.run(
        args, args.recipe, ("editor", "target", "min_confidence", "num_counterfactuals", "order")
    )
