"""`compare`, on a classifier whose right answers are known."""

import csv
import json
import math
import pickle

import numpy as np
import pytest
import tiny

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.configs.jobs import CompareConfig
from textattack_relitc.core.comparison import paired
from textattack_relitc.core.comparison.faithfulness import faithfulness
from textattack_relitc.core.text.document import Document
from textattack_relitc.runs.comparing import Study

TEXTS = [f"honestly the {thing} was really awful today" for thing in tiny.THINGS[:7]]
PLAIN = {"misspellings": "qwerty", "min_similarity": 0}
FLAGS = ["--misspellings", "qwerty", "--min-similarity", "0", "--limit", "3"]


class Known(relitc.Explainer):
    def __init__(self, score):
        self.score, self.seen = score, []

    def attribute(self, classifier, documents, labels):
        self.seen += [document.text for document in documents]
        return [
            np.array([self.score(d.text, i) for i in range(len(d.words))], float) for d in documents
        ]


def right():
    return Known(lambda text, word: 10 * (word == 5) + word / 100)


def wrong():
    """It ranks the deciding word last, and turns round if the first word is misspelt."""
    return Known(
        lambda text, word: (10 * (word == 5) + word / 100) * (-1 if "honestly" in text else 1)
    )


@pytest.fixture(scope="module")
def comparison():
    explainers = {"right": right(), r"=w_r|ong & <b>$x$\\": wrong()}
    return relitc.compare(tiny.count_words, [*TEXTS, ""], explainers=explainers, **PLAIN)


def test_the_table_tells_a_good_explainer_from_a_bad_one(comparison):
    good, bad = comparison.table
    fall = 1 / (1 + math.exp(-2.1)) - 1 / (1 + math.exp(-0.1))
    assert comparison.rows == {"compared": 7, "skipped": 1, "error": 0}
    assert (good["shift_rate"], bad["shift_rate"], bad["words_changed"]) == (0, 1, 1)
    assert bad["shift_rate_low"] == pytest.approx(0.6457, abs=1e-4)
    assert bad["control_shift_rate"] < 0.6 and good["control_shift_rate"] == 0
    assert [good["comprehensiveness"], good["sufficiency"]] == pytest.approx([fall, 0])
    assert [bad["comprehensiveness"], bad["sufficiency"]] == pytest.approx([0, fall])
    assert 0 < good["random_comprehensiveness"] == bad["random_comprehensiveness"] < fall / 2
    assert good["comprehensiveness_p"] < 0.05 and good["agreement"] == pytest.approx(-1)
    shift = comparison.tests[0]
    assert (shift["test"], shift["difference"], shift["p"]) == ("mcnemar", -1, 2 / 2**7)


def test_every_format_keeps_a_name_as_text(comparison, tmp_path):
    for suffix in ("csv", "md", "tex", "json", "svg"):
        comparison.save(tmp_path / f"t.{suffix}")
    read = {path.suffix: path.read_text() for path in tmp_path.glob("t.*")}
    assert "'=w_r|ong" in read[".csv"] and "<svg" in read[".svg"]
    assert r"=w\_r\|ong \& \<b>\$x\$" in read[".md"]
    assert r"=w\_r\textbar{}ong \& \textless{}b\textgreater{}\$x\$" in read[".tex"]
    assert "&lt;b&gt;" in comparison._repr_html_()
    assert relitc.Comparison.load(tmp_path / "t.json") == comparison
    assert list(comparison.to_pandas()["shift_rate"]) == [0, 1]


def test_the_control_edits_as_many_words_as_the_attack(tmp_path):
    explainers = {"right": right(), "wrong": wrong()}
    relitc.compare(
        tiny.count_words, TEXTS, explainers=explainers, output=tmp_path / "t.md", **PLAIN
    )
    for record in relitc.read_records(tmp_path / "t.rows.jsonl"):
        outcomes = record["explainers"]["wrong"]["attacks"]["misspelling"]
        assert outcomes["search"]["words_changed"] == 1
        assert outcomes["control"]["words_changed"] in (None, 1)
    quick = relitc.compare(tiny.count_words, TEXTS, explainers=explainers, quick=True, **PLAIN)
    assert quick.table[0]["shift_rate"] is None and "Shift rate" not in str(quick)
    for text in explainers["right"].seen[-2 * len(TEXTS) :][1::2]:  # each original, then its edit
        assert min(len(set(text.split()) - set(each.split())) for each in TEXTS) == 2


def test_nothing_is_asked_or_explained_twice():
    sent, explainer = [], Known(lambda text, word: word + 1)

    def model(texts):
        sent.extend(texts)
        return tiny.count_words(texts)

    explainers = {"one": explainer, "two": Known(lambda text, word: 2)}
    attacks = ["misspelling", "deletion"]
    found = relitc.compare(model, TEXTS[0], explainers=explainers, attacks=attacks, **PLAIN)
    assert [entry["attack"] for entry in found.table] == attacks * 2
    assert len(explainer.seen) == len(set(explainer.seen)) > 5
    edited = [text for text in sent if text != TEXTS[0] and "really" in text]
    assert len(edited) == len(set(edited)) > 5


def test_the_command_resumes_to_the_same_table(command, model, data, tmp_path):
    output, rows = tmp_path / "table.csv", tmp_path / "table.rows.jsonl"
    line = ["compare", data, "--model", model, "--output", output, *FLAGS]

    def table():
        with output.open() as file:
            return [row | {"seconds": 0, "search_seconds": 0} for row in csv.DictReader(file)]

    status, printed = command(*line, "--explainers", "saliency, Occlusion")
    assert status == 0 and "Comprehensiveness" in printed
    whole, first = table(), rows.read_text().splitlines(keepends=True)[0]
    assert [row["explainer"] for row in whole] == ["saliency", "occlusion"]
    assert json.loads((tmp_path / "table.json").read_text())["task"] == "comparison"
    assert "already exists" in command(*line)[1]
    rows.write_text(first + '{"format": 1, "sig')
    status, printed = command(*line, "--explainers", "saliency,lime", "--resume")
    assert status == 2 and "other settings" in printed
    assert command(*line, "--explainers", "saliency,occlusion", "--resume")[0] == 0
    assert table() == whole and rows.read_text().startswith(first)


def test_a_worker_s_copy_measures_the_same(model):
    study = Study(as_classifier(model), CompareConfig(explainers="lime", quick=True, **PLAIN))
    own, copied = (
        next(each.records([{"text": TEXTS[0]}]))["explainers"]["lime"]
        for each in (study, pickle.loads(pickle.dumps(study)))
    )
    assert own["scores"] == copied["scores"] and any(own["scores"])
    controls = [each["attacks"]["misspelling"]["control"] for each in (own, copied)]
    assert controls[0]["shift"] == controls[1]["shift"] and controls[0]["noise"] > 0


@pytest.mark.expects_errors
def test_a_row_in_error_counts_for_no_explainer(caplog):
    fragile = Known(lambda text, word: 1 / ("soup" not in text))
    explainers = {"right": right(), "fragile": fragile}
    found = relitc.compare(tiny.count_words, TEXTS[2:5], explainers=explainers, **PLAIN)
    assert [entry["rows"] for entry in found.table] == [2, 2] and found.rows["error"] == 1
    assert "ZeroDivisionError" in caplog.text and found.table[0]["agreement"] is None
    with pytest.raises(relitc.RunError, match="no table"):
        relitc.compare(tiny.count_words, TEXTS[3], explainers=explainers, **PLAIN)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"explainers": ["oclusion"]}, "Did you mean 'occlusion'"),
        ({"explainers": ["saliency"]}, "no gradients"),
        ({"explainers": [right(), wrong()]}, "same name"),
        ({"explainers": []}, "no explainer"),
        ({"attacks": "typo"}, "Unknown attack"),
        ({"output": "table.xlsx"}, "must end in"),
        ({"resume": True}, "needs --output"),
        ({"options": {"alignment": "position"}}, "takes no alignment"),
        ({"texts": ["", None]}, "no text to compare"),
    ],
)
def test_bad_input_is_refused_by_name(options, cause):
    with pytest.raises(relitc.InputError, match=cause):
        relitc.compare(tiny.count_words, **{"texts": TEXTS} | PLAIN | options)


def test_faithfulness_averages_over_five_shares_of_the_words():
    document = Document.of("bad awful " + "so " * 18)
    found = faithfulness(as_classifier(tiny.count_words), document, 0, range(20))
    none, one, both = (1 / (1 + math.exp(-0.1 - 2 * count)) for count in range(3))
    assert found["comprehensiveness"] == pytest.approx(both - (2 * one + 3 * none) / 5)
    assert found["sufficiency"] == pytest.approx(2 * (both - one) / 5)


def test_paired_tests_have_their_known_values():
    assert paired.mcnemar([1] * 9 + [0], [0] * 5 + [1] * 5) == pytest.approx(14 / 64)
    assert paired.wilcoxon([1, 2, 3, 4, 5, 7], [0] * 5 + [7]) == pytest.approx(2 / 32)
    assert paired.mcnemar([1], [1]) == paired.wilcoxon([1], [1]) == 1
    assert paired.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
