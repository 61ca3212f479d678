"""With no fitting: SHAP beside Integrated Gradients, a TF-IDF model, and sentence pairs."""

import argparse
from statistics import mean

from common import SST2_CLASSIFIER, column, metric, parser_for, print_table, rate, results
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from textattack_relitc import explain


def main(args: argparse.Namespace) -> None:
    train, test = (args.data / "yelp_sentence" / f"{split}.csv" for split in ("train", "test"))
    untuned, runs = ["--editor", "untuned"], {}
    for explainer in ("integrated-gradients", "shap"):
        flags = ["--model", SST2_CLASSIFIER, "--explainer", explainer, *untuned]
        output = args.work / f"yelp_sentence-{explainer}.jsonl"
        runs[f"Yelp, {explainer}"] = results(output, 100, "explain", test, *flags)
    tfidf = make_pipeline(TfidfVectorizer(), LogisticRegression())
    tfidf.fit(column(train), column(train, "label"))
    runs["Yelp, TF-IDF"] = explain(tfidf, column(test, rows=100), editor="untuned")
    pairs = [args.data / "snli" / "test.csv", "--model", "facebook/bart-large-mnli", *untuned]
    runs["SNLI, bart-large-mnli"] = results(args.work / "snli.jsonl", 30, "explain", *pairs)
    table = [
        [name, len(run), rate(run), metric(run, "edit_distance")]
        + [round(mean(record.metrics.get("attribution_calls", 0) for record in run))]
        for name, run in runs.items()
    ]
    print_table(["Run", "Rows", "Flip rate", "Edit distance", "Attribution calls a row"], table)


if __name__ == "__main__":
    main(parser_for(__doc__).parse_args())
