"""Find the words, phrases and swaps that move the classifier and would not move a reader."""

import argparse

from rich.console import Console

from textattack_relitc.cli import arguments, files
from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.results import findings, requirements
from textattack_relitc.runs.carried import Carried

_OPTIONS = ("max_terms", "pairs", "min_excess", "reader_model", "label_model", "hypothesis")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_data(parser, optional=False)
    parser.add_argument("--label-column", metavar="NAME", help="gold labels, if you have them")
    arguments.add_model(parser)
    files.add_output(parser, "findings.json", required=False)
    arguments.add_require(parser, "biases==0")
    group = parser.add_argument_group("experiments")
    group.add_argument(
        "--term", action="append", default=[], help="measure this word or phrase in any case"
    )
    group.add_argument(
        "--swaps",
        action="append",
        default=[],
        metavar="FILE|NAME",
        help="add a table with the columns group and term; "
        "or of our lists use only gender, names, nationality, religion or none",
    )
    group.add_argument(
        "--max-terms", type=arguments.at_least(0), metavar="N", help="candidates to try (250)"
    )
    group.add_argument(
        "--pairs", type=arguments.at_least(4), metavar="N", help="of texts in an experiment (48)"
    )
    group.add_argument("--min-excess", type=float, metavar="X", help="of a finding (0.1)")
    group.add_argument(
        "--batch-size",
        type=arguments.at_least(1),
        metavar="N",
        help="texts a call of the model (32)",
    )
    group.add_argument("--seed", type=arguments.at_least(0), default=DEFAULT_SEED)
    group = parser.add_argument_group("independent model")
    group.add_argument("--reader-model", metavar="MODEL", help="its encoder (all-MiniLM-L6-v2)")
    group.add_argument(
        "--label-model", metavar="MODEL", help="its NLI model (nli-deberta-v3-small), or none"
    )
    group.add_argument("--hypothesis", metavar="TEXT", help='what that is asked ("This is {}.")')


def run(args: argparse.Namespace) -> None:
    asked = [each.term for each in requirements.parse(args.require, findings.FIGURES) if each.term]
    if args.output:
        files.check(args, (".json",))
    rows = list(arguments.open_data(args, Carried.of(None, args.label_column))[0])
    from textattack_relitc.api.shortcuts import shortcuts
    from textattack_relitc.core.shortcuts.corpus import Corpus, term_of
    from textattack_relitc.core.text.document import Document
    from textattack_relitc.report.findings import shown

    options = arguments.given(
        args, (*_OPTIONS, *arguments.MODEL_OPTIONS, "batch_size", "seed", "device")
    )
    # A requirement on a term is a reason to measure it. One that no text has may be misspelt, or
    # name a swap, and as a term of its own it would move nothing and pass.
    corpus = Corpus([Document(tuple(row.fields.values())) for row in rows if asked])
    named = set(map(term_of, args.term))
    terms = args.term + [
        corpus.spelling(term)
        for term in dict.fromkeys(map(term_of, asked))
        if term and term not in named and corpus.occurrences(term)
    ]
    found = shortcuts(arguments.model_of(args), rows, terms=terms, swaps=args.swaps, **options)
    try:
        if args.output:
            found.save(args.output)
    finally:  # a full disk must not cost the findings, nor a closed pipe the file
        console = Console(highlight=False)
        for part in shown(found):
            console.print(part)
    found.require(*args.require)
