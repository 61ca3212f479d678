"""Find small edits that keep the label and move its explanation."""

import argparse

from textattack_relitc.cli import running

ATTACKS = ("misspelling", "synonym", "inflection", "deletion", "combined")
_MEASURES = (
    *("cosine", "centred-cosine", "l-infinity"),
    *("top-k", "rank-correlation", "rank-biased-overlap"),
)
OPTIONS = (
    "search",
    "guards",
    "misspellings",
    "synonyms",
    "measure",
    "threshold",
    "max_changed",
    "min_similarity",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    running.add_arguments(parser)
    group = parser.add_argument_group("explanation attack")
    group.add_argument("--attack", choices=ATTACKS, default="misspelling")
    group.add_argument(
        "--alignment", choices=("word", "position"), help="position by position inflates the shift"
    )
    add_options(group)


def add_options(group: argparse._ArgumentGroup) -> None:
    """The flags for `OPTIONS`, which `compare` has too."""
    group.add_argument(
        "--search",
        choices=("best", "paper"),
        help="the worst case (default), or the paper's search",
    )
    group.add_argument(
        "--guards",
        action=argparse.BooleanOptionalAction,
        help="leave negations, numbers, degrees and modals as they are (on, but for the paper's)",
    )
    group.add_argument(
        "--misspellings",
        metavar="FILE",
        help='a corpus in Birkbeck\'s format, or "qwerty" for none',
    )
    group.add_argument(
        "--synonyms",
        metavar="SOURCE",
        help="masked-lm (default), counter-fitted (default of --search paper), wordnet, or the "
        "path of a copy of WordNet",
    )
    group.add_argument(
        "--measure",
        choices=_MEASURES,
        help="how explanations are compared (cosine; centred for scores with no signs)",
    )
    group.add_argument("--threshold", type=float, help="the value of the measure to get past (0.5)")
    group.add_argument("--max-changed", type=float, metavar="SHARE", help="of the words (0.3)")
    group.add_argument(
        "--min-similarity",
        type=float,
        metavar="COSINE",
        help="to the original text (0.7; none for the paper's search)",
    )


def run(args: argparse.Namespace) -> None:
    running.run(args, f"explanation-{args.attack}", (*OPTIONS, "alignment"))
