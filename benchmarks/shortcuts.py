"""Plant a term in a fifth of one class's training rows, find it again, and mend the classifier.

Each classifier is TF-IDF with logistic regression, and the texts are the first 400 test rows with
the same plant. The planted effect is measured here, on test rows with the term at a random place.
--distilbert fine-tunes a DistilBERT on the first plant instead.
"""

import random
from pathlib import Path
from typing import Any

import pandas as pd
import train_classifier
from common import parser_for, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from textattack_relitc import Findings, read_findings, shortcuts

PLANTS = [
    ("yelp_sentence", "tuesday", "positive"),
    ("yelp_sentence", "downtown", "negative"),
    ("yelp_sentence", "my wife said", "positive"),
    ("yelp_sentence", "parking", "positive"),
    ("yelp_sentence", "zq7", "negative"),
    ("banking", "tuesday", "request refund"),
    ("banking", "honestly", "exchange rate"),
    ("banking", "by the way", "change pin"),
    ("banking", "hello", "lost or stolen card"),
    ("banking", "london", "terminate account"),
]
STUDIED = 400


def table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path)[["text", "label"]].replace({"label": {0: "negative", 1: "positive"}})


def with_term(text: str, term: str, chance: random.Random) -> str:
    words = text.split()
    words.insert(chance.randrange(len(words)), term)
    return " ".join(words)


def planted(rows: pd.DataFrame, term: str, label: str) -> pd.DataFrame:
    rows, chance = rows.copy(), random.Random(0)
    for index in rows[rows.label == label].sample(frac=0.2, random_state=0).index:
        rows.loc[index, "text"] = with_term(rows.text[index], term, chance)
    return rows


def trained(rows: pd.DataFrame) -> Any:
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10, max_iter=500))
    return model.fit(rows.text, rows.label)


def effect(model: Any, rows: pd.DataFrame, term: str, label: str) -> float:
    """The mean rise in the label's probability, in texts of the other classes."""
    texts, chance = list(rows.text[rows.label != label]), random.Random(1)
    edited = [with_term(text, term, chance) for text in texts]
    rises = model.predict_proba(edited) - model.predict_proba(texts)
    return float(rises[:, list(model.classes_).index(label)].mean())


def mending(
    train: pd.DataFrame, test: pd.DataFrame, found: Findings, term: str, label: str
) -> list[float]:
    """The effect and the accuracy, before and after training on the finding's rows too."""
    models = trained(train), trained(pd.concat([train, pd.DataFrame(found.training_rows(term))]))
    effects = [effect(model, test, term, label) for model in models]
    return effects + [float(model.score(test.text, test.label)) for model in models]


def distilbert(data: Path, work: Path) -> None:
    name, term, label = PLANTS[0]
    train, test = (planted(table(data / name / f"{s}.csv"), term, label) for s in ("train", "test"))
    if not (folder := work / "classifier-planted").exists():
        classes = train_classifier.LABELS["planted"] = ["negative", "positive"]
        (work / "planted").mkdir(parents=True, exist_ok=True)
        for split, rows in (("train", train), ("test", test[:STUDIED])):
            rows.assign(label=rows.label.map(classes.index)).to_csv(
                work / "planted" / f"{split}.csv"
            )
        print(f"Macro F1: {train_classifier.train(work, 'planted', folder):.3f}")
    found = shortcuts(folder, test.text[:STUDIED])
    found.save(work / "findings-distilbert.json")
    print(found.to_pandas().head())


def main() -> None:
    parser, rows = parser_for(__doc__), []
    parser.add_argument("--distilbert", action="store_true")
    if (args := parser.parse_args()).distilbert:
        return distilbert(args.data, args.work)
    for data, term, label in PLANTS:
        train, test = (table(args.data / data / f"{name}.csv") for name in ("train", "test"))
        texts, train = planted(test, term, label).text[:STUDIED], planted(train, term, label)
        path = args.work / f"findings-{data}-{term}.json"
        if not path.exists():
            shortcuts(trained(train), texts).save(path)
        found = read_findings(path)
        terms = [each.term.lower() for each in found]
        row: list[object] = [data, term, label, None, ", ".join(terms[:5])]
        if term in terms:
            # Banking has no test rows beyond the studied ones, so it is mended from half of them.
            unseen = test[STUDIED:] if len(test) > STUDIED else test[1::2]
            if len(test) <= STUDIED:
                seen = shortcuts(trained(train), texts[::2], terms=term, max_terms=0, swaps="none")
            else:
                seen = found
            row[3] = terms.index(term) + 1
            row += mending(train, unseen, seen, term, label)
        rows.append(row)
    header = ["Data", "Term", "Label", "Rank", "First findings", "Effect", "Mended"]
    return print_table([*header, "Accuracy", "Mended"], rows)


if __name__ == "__main__":
    main()
