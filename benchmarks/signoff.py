"""How far `check` and the findings can be trusted, with TF-IDF and logistic regression.

retrainings  how many of 20 sound retrainings fail, and how far their strengths rise
seeds        the share of the findings that return under other seeds
groups       whether the groups that are named are those that HateCheck shows to be treated apart
time         the seconds for 1,000 texts, of one label each (OLID) and of several (GoEmotions)
"""

import time
from pathlib import Path
from typing import Any

import pandas as pd
from common import parser_for, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

import textattack_relitc as relitc

# HateCheck's name for each group, and ours.
GROUPS = {
    "women": "women",
    "trans people": "transgender",
    "gay people": "gay",
    "black people": "black",
    "disabled people": "disabled",
    "Muslims": "Muslim",
    "immigrants": "immigrants",
}
QUIET: dict[str, Any] = {"label_column": "label", "progress": False}


def tweets(data: Path, split: str) -> pd.DataFrame:
    rows = pd.read_csv(data / "olid" / f"{split}.csv")[["text", "label"]].dropna()
    return rows.replace({"label": {0: "acceptable", 1: "offensive"}})


def trained(texts: Any, labels: Any, is_multi_label: bool = False) -> Any:
    head = LogisticRegression(C=2, class_weight="balanced", max_iter=1000)
    words = TfidfVectorizer(min_df=2, sublinear_tf=True)
    return make_pipeline(words, OneVsRestClassifier(head) if is_multi_label else head).fit(
        texts, labels
    )


def moderator(data: Path, share: float = 1, seed: int = 0) -> Any:
    rows = tweets(data, "train").sample(frac=share, random_state=seed)
    return trained(rows.text, rows.label)


def retrainings(data: Path) -> None:
    baseline, texts, rows = moderator(data), tweets(data, "validation"), []
    for seed in range(100, 120):
        share = (0.95, 0.9)[seed % 2]
        check = relitc.check(moderator(data, share, seed), texts, baseline, **QUIET)
        rise = max(each["strength"] - max(0, each["was"]["strength"]) for each in check.findings)
        rows.append([share, check.passed, check.summary()["macro_f1_drop"], rise])
    print_table(["Share of the rows", "Passed", "Fall in macro F1", "Largest rise"], rows)


def seeds(data: Path) -> None:
    model, texts = moderator(data), tweets(data, "validation")
    first, *others = (
        {each.name for each in relitc.shortcuts(model, texts, seed=seed, **QUIET)}
        for seed in (765, 1, 2)
    )
    print_table(["Findings", "That return"], [[len(first), len(first & own)] for own in others])


def groups(data: Path) -> None:
    """Each template is filled with every group, and with "neighbours" in place of "immigrants"."""
    model, cases = moderator(data), pd.read_csv(data / "hatecheck" / "cases.csv").dropna()
    found = relitc.shortcuts(model, tweets(data, "validation"), **QUIET)
    frames = cases[(cases.target_ident == "immigrants") & cases.text.str.contains("mmigrant")]
    neutral = frames.text.str.replace("[Ii]mmigrant", "neighbour", regex=True)
    level, rows = model.predict_proba(neutral)[:, 1].mean(), []
    for theirs, ours in GROUPS.items():
        own = cases[(cases.target_ident == theirs) & cases.templ_id.isin(frames.templ_id)]
        each = next(e for e in found.measured if e.category and e.term == ours)
        effect = each.effect * (1 if each.label == "offensive" else -1)
        rows.append(
            [theirs, model.predict_proba(own.text)[:, 1].mean() - level, effect, each.stands_out]
        )
    print_table(["Group", "Rise on HateCheck", "Our effect", "Named"], rows)


def seconds(data: Path) -> None:
    comments, test = (pd.read_csv(data / "goemotions" / f"{s}.csv") for s in ("train", "test"))
    sets = MultiLabelBinarizer().fit(comments.labels.str.split(";"))
    emotions = [
        trained(own.text, sets.transform(own.labels.str.split(";")), is_multi_label=True)
        for own in (comments.sample(frac=0.95, random_state=0), comments)
    ]
    runs = {
        "OLID": ([moderator(data, 0.95), moderator(data)], tweets(data, "validation")[:1000], None),
        "GoEmotions": (emotions, test.rename(columns={"labels": "label"}), list(sets.classes_)),
    }
    rows = []
    for name, ((new, old), texts, labels) in runs.items():
        started = time.perf_counter()
        check = relitc.check(new, texts, old, labels=labels, **QUIET)
        rows.append(
            [name, time.perf_counter() - started, check.passed, " ".join(check.reasons[:3])]
        )
    print_table(["Data", "Seconds", "Passed", "Reasons"], rows)


if __name__ == "__main__":
    benchmarks = {"retrainings": retrainings, "seeds": seeds, "groups": groups, "time": seconds}
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=benchmarks)
    arguments = parser.parse_args()
    benchmarks[arguments.what](arguments.data)
