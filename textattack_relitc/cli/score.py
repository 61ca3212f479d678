"""Measure results, ours or any other tool's, with the metrics of the RELITC paper."""

import argparse
import dataclasses
import itertools
import json
from typing import Any

from rich.console import Console

from textattack_relitc.cli import arguments, files
from textattack_relitc.core.environment import VERSION, log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.records import Record, holds_records, joined
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.report.terminal import table
from textattack_relitc.runs.edits import read_edits, read_pairs

_DEFAULT_METRICS = ["flip_rate", "edit_distance", "content", "fluency", "mask_fraction"]
_MODELS = ("content_model", "fluency_model", "judge_model", "judge_template")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", nargs="+", metavar="OUT.jsonl|PAIRS.csv", help="two or more are also compared"
    )
    parser.add_argument("--metrics", nargs="+", choices=_DEFAULT_METRICS, default=_DEFAULT_METRICS)
    parser.add_argument(
        "--limit", type=arguments.at_least(1), metavar="N", help="only the first N rows"
    )
    parser.add_argument(
        "--text-column",
        metavar="NAME",
        help="of a table of pairs or references (text)",
    )
    parser.add_argument("--edited-column", metavar="NAME", help="of a table of pairs (edited)")
    parser.add_argument(
        "--references", metavar="DATA", help="people's edits, for BLEU; needs the classifier"
    )
    parser.add_argument(
        "--reference-column", default="human_edit", metavar="NAME", help="(human_edit)"
    )
    about = "add judge agreement, by a second classifier or an NLI model (bart-large-mnli)"
    parser.add_argument(
        "--judge", nargs="?", const="", dest="judge_model", metavar="MODEL", help=about
    )
    parser.add_argument(
        "--judge-template", metavar="TEXT", help='what an NLI judge is asked ("This review is {}.")'
    )
    parser.add_argument("--content-model", metavar="MODEL", help="(all-mpnet-base-v2)")
    parser.add_argument("--fluency-model", metavar="MODEL", help="(bert-base-uncased)")
    files.add_output(parser, "also write the figures to this .json file", required=False)
    arguments.add_model(parser, required=False)


def _results(path: str) -> list[Record]:
    [records] = files.read_runs([path]).values()
    if len({record.index for record in records}) < len(records):
        log.warning("%s repeats row numbers, so its rows are numbered anew.", path)
        return [dataclasses.replace(record, index=index) for index, record in enumerate(records)]
    return records


def run(args: argparse.Namespace) -> None:
    if args.output:
        files.check(args, (".json",))
    ours = list(filter(holds_records, args.results))
    runs = {path: _results(path)[: args.limit] for path in ours}
    pairs = {
        path: read_edits(path, args.text_column, args.edited_column)[: args.limit]
        for path in args.results
        if path not in ours
    }
    columns = (args.text_column or "text", args.reference_column)
    human = read_pairs(args.references, *columns) if args.references else []
    has_model = bool(args.model or args.model_from_file)
    if not has_model and (human or (pairs and args.judge_model is not None)):
        raise InputError(
            "BLEU, and a judge for a table of pairs, need the classifier's labels: give --model."
        )

    from textattack_relitc.core.scoring.pairs import flipping_references, rechecked
    from textattack_relitc.core.scoring.scorer import Scorer
    from textattack_relitc.host.classifiers import as_classifier
    from textattack_relitc.host.devices import use_device

    scorer = Scorer(
        use_device(args.device),
        **{key: getattr(args, key) for key in _MODELS if getattr(args, key)},
    )
    classifier = (
        as_classifier(arguments.model_of(args), args.labels, args.label, args.label_threshold)
        if has_model
        else None
    )
    scorer.labels = classifier.labels if classifier else args.labels
    runs = {path: runs.get(path) or pairs[path] for path in args.results}
    if classifier:
        stored, runs = runs, {path: rechecked(runs[path], classifier) for path in runs}
        for path in ours:
            _note_denials(path, stored[path], runs[path])
    if classifier and human:
        wanted = {joined(record.text) for records in runs.values() for record in records}
        scorer.references = flipping_references(
            [pair for pair in human if pair[0] in wanted], classifier
        )
        if not scorer.references:
            log.warning(
                "No BLEU: no row of %s has a text of these results and an edit that flips it.",
                args.references,
            )
    if pairs and not classifier:
        log.warning(
            "Without --model, a table of pairs has no flip rate, and each of its edits counts."
        )

    metrics = [*args.metrics, *["bleu"] * bool(human), *["judge"] * (args.judge_model is not None)]
    scores = {
        path: {
            m: scorer.values(m, records)
            for m in metrics
            if m != "flip_rate" or classifier or path in ours
        }
        for path, records in runs.items()
    }
    figures = _figures(runs, scores)
    used = [key for key in _MODELS if key.split("_")[0] in metrics]
    figures["signature"] = "|".join(
        [f"relitc:{VERSION}", *(f"{key}:{getattr(scorer, key)}" for key in used)]
    )
    _show(figures, runs)
    if args.output:
        files.write(args.output, json.dumps(figures, indent=2, default=dataclasses.asdict))


def _note_denials(path: str, stored: list[Record], now: list[Record]) -> None:
    if denied := sum(was.status != record.status for was, record in zip(stored, now, strict=True)):
        log.warning("The classifier denies %d flips of %s; they count as failures.", denied, path)


def _figures(runs: dict[str, list[Record]], scores: dict[str, Any]) -> dict[str, Any]:
    from textattack_relitc.core.scoring.scorer import compare, estimates

    figures: dict[str, Any] = {"runs": {}, "comparisons": []}
    for path, records in runs.items():
        labels = sorted({record.label for record in records if record.label})
        by_class = {
            name: estimates(scores[path], {r.index for r in records if r.label == name})
            for name in labels
        }
        figures["runs"][path] = {"all": estimates(scores[path]), "by_class": by_class}
        if cautions := Summary(records).cautions():
            figures["runs"][path]["warnings"] = cautions
    for first, second in itertools.combinations(runs, 2):
        texts = {record.index: record.text for record in runs[first]}
        compared = compare(scores[first], scores[second])
        if any(texts.get(record.index, record.text) != record.text for record in runs[second]):
            log.warning("%s and %s hold different texts, so they have no win rates.", first, second)
            compared = {metric: values | {"win_rate": None} for metric, values in compared.items()}
        figures["comparisons"].append({"first": first, "second": second, "metrics": compared})
    return figures


def _show(figures: dict[str, Any], runs: dict[str, list[Record]]) -> None:
    console = Console(highlight=False)
    for path, run_figures in figures["runs"].items():
        groups = [run_figures["all"], *run_figures["by_class"].values()]
        names = {"flip_rate": "shift_rate"} if runs[path][0].task == "explanation" else {}
        rows = [
            [names.get(m, m), value.count, *(group.get(m, "") for group in groups)]
            for m, value in groups[0].items()
        ]
        header = [
            "",
            "rows",
            "all [95% interval]",
            *(f"from {name}" for name in run_figures["by_class"]),
        ]
        console.print(table(rows, header, path))
    for each in figures["comparisons"]:
        rows = [
            [m, *("" if v is None else f"{v:.3g}" for v in values.values())]
            for m, values in each["metrics"].items()
        ]
        console.print(
            table(
                rows,
                ["", "Welch's p", "win rate of the first"],
                f"{each['first']} against {each['second']}",
            )
        )
    console.print(figures["signature"], markup=False, soft_wrap=True)
