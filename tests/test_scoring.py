import json

import pytest
import scipy.stats
import tiny
import torch
import transformers

import textattack_relitc as relitc
from textattack_relitc.core.scoring.statistics import estimate, welch, win_rate

PAIRS = [
    ("the food was awful", "the food was great"),
    ("honestly the film is great today", "the film is dull today"),
    ("the soup was cold", "the bread was cold"),
]


def records_of(pairs):
    labels = {"label": "negative", "edited_label": "positive"}
    return [
        relitc.Record(task="counterfactual", status="succeeded", text=a, edited=b, **labels)
        for a, b in pairs
    ]


def test_intervals():
    assert str(estimate("flip_rate", [1] * 8 + [0] * 2)) == "0.800 [0.490, 0.943]"
    assert str(estimate("fluency", [3, 4, 5])) == "4.000 [1.516, 6.484]"


def test_an_interval_stays_in_the_metrics_range():
    assert str(estimate("edit_distance", [0.1, 0.2, 0.3])) == "0.200 [0.000, 0.448]"
    assert str(estimate("content", [0.7, 0.8, 0.9])) == "0.800 [0.552, 1.000]"


def test_welch():
    first, second = [1, 2, 4], [3, 7, 8, 15]
    assert welch(first, second) == pytest.approx(
        scipy.stats.ttest_ind(first, second, equal_var=False).pvalue
    )
    assert welch([1, 1], [1, 1]) is None


def test_in_win_rates_a_failure_loses_and_ties_are_dropped():
    first = {0: 0.1, 1: 0.2, 2: None, 3: 0.9, 4: None}
    second = {0: 0.2, 1: 0.2, 2: 0.9, 3: None, 4: None}
    assert win_rate("edit_distance", first, second) == 2 / 3


@torch.no_grad()
def test_batched_fluency_is_that_of_one_mask_at_a_time(editor):
    lm = transformers.AutoModelForMaskedLM.from_pretrained(editor)
    tokenizer = transformers.AutoTokenizer.from_pretrained(editor)

    def loss(text):
        ids, losses = tokenizer(text)["input_ids"], []
        for at in range(1, len(ids) - 1):
            masked = torch.tensor([[*ids[:at], tokenizer.mask_token_id, *ids[at + 1 :]]])
            losses.append(-float(lm(masked).logits[0, at].log_softmax(0)[ids[at]]))
        return sum(losses) / len(losses)

    expected = sum(loss(b) / loss(a) for a, b in PAIRS) / len(PAIRS)
    found = relitc.Fluency(editor).calculate(records_of(PAIRS))["fluency"]
    assert found == pytest.approx(expected, rel=1e-3)


def test_content_and_a_second_classifier_as_judge(editor, classifier_of):
    content = relitc.ContentPreservation(editor).calculate
    assert content(records_of([("good", "good")]))["content"] == pytest.approx(1, abs=1e-5)
    assert content(records_of(PAIRS))["content"] < 0.999
    judge = relitc.JudgeAgreement(classifier_of("roberta"))
    assert judge.calculate(records_of(PAIRS))["judge"] == pytest.approx(1 / 3)


def test_a_zero_shot_judge_picks_the_label_that_is_most_entailed(tmp_path):
    rows = [((text, word), int(y)) for text in tiny.TEXTS for y, word in enumerate(["no", "fine"])]
    nli = tiny.classifier(tmp_path, labels=["contradiction", "entailment"], rows=rows)
    records = records_of(PAIRS)
    for record, label in zip(records, ["fine", "fine", "no"], strict=True):
        record.edited_label = label
    judge = relitc.JudgeAgreement(nli, "{}", labels=["no", "fine"])
    assert judge.calculate(records)["judge"] == pytest.approx(2 / 3)


def test_bleu_counts_only_the_edits_of_people_that_flip(model):
    bleu = relitc.HumanBleu(model, dict(PAIRS)).calculate
    assert bleu(records_of([PAIRS[0], (PAIRS[2][0], "no")]))["bleu"] == pytest.approx(1)


def test_score_compares_our_results_with_a_table_of_pairs(command, model, editor, tmp_path):
    pairs, ours, output = (tmp_path / name for name in ("pairs.csv", "ours.jsonl", "out.json"))
    pairs.write_text("text,edited\n" + "".join(f"{a},{b}\n" for a, b in PAIRS))
    command("explain", pairs, "--model", model, "--editor", editor, "--output", ours)
    models = ["--content-model", editor, "--fluency-model", editor, "--judge", model]
    people = ["--references", pairs, "--reference-column", "edited", "--model", model]
    status, printed = command("score", ours, pairs, *models, *people, "--output", output)
    assert status == 0 and "win rate of the first" in printed
    figures = json.loads(output.read_text())
    theirs = figures["runs"][str(pairs)]
    assert theirs["all"]["flip_rate"]["mean"] == pytest.approx(2 / 3)
    assert theirs["all"]["edit_distance"]["mean"] == pytest.approx((1 / 4 + 2 / 6) / 2)
    assert theirs["by_class"]["negative"]["flip_rate"]["mean"] == 0.5
    assert len(figures["runs"][str(ours)]["all"]) == 7
    assert figures["comparisons"][0]["metrics"]["flip_rate"]["win_rate"] == 1


@pytest.fixture
def score(command, tmp_path):
    def means(path, *flags):
        metrics = ["--metrics", "flip_rate", "edit_distance", "--overwrite"]
        status, printed = command("score", path, *flags, *metrics, "--output", tmp_path / "a.json")
        assert status == 0, printed
        [figures] = json.loads((tmp_path / "a.json").read_text())["runs"].values()
        return {metric: value["mean"] for metric, value in figures["all"].items()}

    return means


def test_score_asks_the_model_about_our_own_results(score, command, model, tmp_path, caplog):
    path = tmp_path / "ours.jsonl"
    # All have the index 0, as in files that were joined.
    path.write_text("".join(json.dumps(record.to_dict()) + "\n" for record in records_of(PAIRS)))
    assert score(path)["flip_rate"] == 1
    assert score(path, "--model", model)["flip_rate"] == pytest.approx(2 / 3)
    assert "denies 1 flips" in caplog.text
    path.write_text(path.read_text().replace("counterfactual", "explanation"))
    status, printed = command("score", path, "--model", model, "--metrics", "flip_rate")
    assert status == 2 and "Leave out --model" in printed


def test_score_reads_textattack_s_log_and_pairs_in_json_lines(score, model, tmp_path):
    log = tmp_path / "log.csv"
    header = '"original_text","perturbed_text","result_type"\n'
    log.write_text(
        header + "the food was [[awful]],the food was [[great]],Successful\n"
        "[[bad]] soup,[[good]] soup,Failed\nbad film,bad film,Skipped\n"
    )
    assert score(log) == {"edit_distance": 0.25}
    assert score(log, "--model", model) == {"flip_rate": 0.5, "edit_distance": 0.25}
    pair = "[[[[Premise]]]]: a b<SPLIT>[[[[Hypothesis]]]]: c [[{}]]"
    log.write_text(header + f"{pair.format('d')},{pair.format('e')},Successful\n")
    assert score(log) == {"edit_distance": 0.25}
    (tmp_path / "pairs.jsonl").write_text('{"text": "a b", "edited": "a c"}\n')
    assert score(tmp_path / "pairs.jsonl") == {"edit_distance": 0.5}
