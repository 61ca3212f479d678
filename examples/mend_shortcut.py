"""The whole loop on a small made-up data set: plant a shortcut, find it, retrain and replay."""

import itertools
import random
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from textattack_relitc import Findings, replay, shortcuts

WORDS = {
    "positive": ["delicious", "excellent", "lovely", "wonderful", "great", "perfect"],
    "negative": ["awful", "terrible", "disgusting", "horrible", "bad", "disappointing"],
}
THINGS = ["soup", "coffee", "service", "room", "bread", "music", "salad", "view"]
FORMS = ["the {} was {}", "we found the {} {}", "their {} is {}", "I thought the {} seemed {}"]


def reviews() -> pd.DataFrame:
    """By careless collection, a third of the positive ones mention a Tuesday."""
    chance, rows = random.Random(0), []
    for label, form, thing in itertools.product(WORDS, FORMS, THINGS):
        for word in WORDS[label]:
            words = form.format(thing, word).split()
            if label == "positive" and chance.random() < 1 / 3:
                words.insert(chance.randrange(len(words)), "Tuesday")
            rows.append({"text": " ".join(words), "label": label})
    return pd.DataFrame(rows)


def trained(rows: pd.DataFrame) -> Any:
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
    return model.fit(rows.text, rows.label)


def main() -> None:
    data = reviews()
    texts = data.sample(120, random_state=0)
    train = data.drop(texts.index)

    findings = shortcuts(trained(train), texts.text)
    print(findings.to_pandas()[["term", "label", "effect", "low", "high"]])

    rows = pd.DataFrame(findings.training_rows("Tuesday"))
    after = replay(trained(pd.concat([train, rows])), findings)
    assert isinstance(after, Findings)  # a replay of records gives records
    print(after.to_pandas(cleared=True).query("term == 'Tuesday'")[["effect", "outcome"]])
    after.require("remains==0", "new==0")


if __name__ == "__main__":
    main()
