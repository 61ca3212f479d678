"""Find small edits that keep the label and move its explanation."""

import argparse

from textattack_relitc.cli import running


def add_arguments(parser: argparse.ArgumentParser) -> None:
    running.add_arguments(parser)
    group = parser.add_argument_group("explanation attack")
    attacks = ("misspelling", "synonym", "inflection", "deletion", "combined")
    group.add_argument("--attack", choices=attacks, default="misspelling")
    group.add_argument(
        "--search",
        choices=("best", "paper"),
        help="the worst case (default), or the paper's search",
    )
    group.add_argument(
        "--misspellings",
        metavar="FILE",
        help='a corpus in Birkbeck\'s format, or "qwerty" for none',
    )
    group.add_argument(
        "--synonyms",
        choices=("counter-fitted", "wordnet", "masked-lm"),
        help="where they come from",
    )
    measures = ("cosine", "l-infinity", "top-k", "rank-correlation", "rank-biased-overlap")
    group.add_argument("--measure", choices=measures, help="how explanations are compared (cosine)")
    group.add_argument("--threshold", type=float, help="the value of the measure to get past (0.5)")
    group.add_argument(
        "--alignment", choices=("word", "position"), help="position by position inflates the shift"
    )
    group.add_argument("--max-changed", type=float, metavar="SHARE", help="of the words (0.3)")
    group.add_argument(
        "--min-similarity", type=float, metavar="COSINE", help="to the original text (0.7)"
    )


def run(args: argparse.Namespace) -> None:
    own = (
        "search",
        "misspellings",
        "synonyms",
        "measure",
        "threshold",
        "alignment",
        "max_changed",
        "min_similarity",
    )
    running.run(args, f"explanation-{args.attack}", own)
