"""Run `textattack attack` with the plugin loaded, with or without the start-up hook."""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rest", nargs=argparse.REMAINDER, help="the arguments of `textattack attack`"
    )


def run(args: argparse.Namespace) -> None:
    from textattack_relitc.host.registration import register

    register()
    from textattack.commands.textattack_cli import main

    own, sys.argv = sys.argv, ["textattack", "attack", *args.rest]
    try:
        main()
    finally:
        sys.argv = own
