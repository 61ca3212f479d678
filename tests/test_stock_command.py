"""Our recipes and parts in TextAttack's own command, and mixed with its parts."""

import csv
import os
import pickle
import re
import subprocess
import sys

import checks
import nltk
import pytest
import textattack
import tiny
from textattack import constraints, goal_functions, search_methods, transformations

import textattack_relitc as relitc
from textattack_relitc.core.environment import log as our_log
from textattack_relitc.host.startup import importing_textattack

TEXTS = ["the food was awful", "honestly the film is great today"]


@pytest.fixture
def attack(model, dataset_file):
    data = dataset_file(TEXTS, [0, 1])
    return ["attack", "--model-from-huggingface", model, "--dataset-from-file", data]


def figure(printed, name):
    return float(re.search(rf"{name}:\s*\|\s*([\d.]+)", printed)[1])


def python(*arguments, **variables):
    return subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, capture_output=True, text=True
    )


@pytest.mark.parametrize("recipe", ["relitc", "relitc-paper"])
def test_a_recipe_with_options(stock, attack, editor, recipe, tmp_path):
    log = tmp_path / "log.csv"
    printed = stock(*attack, "--recipe", f"{recipe}^editor={editor!r}", "--log-to-csv", log)
    assert figure(printed, "Flip rate") == 1 and 0 < figure(printed, "Mask fraction") <= 0.5
    assert [row["result_type"] for row in csv.DictReader(log.open())] == ["Successful"] * 2


@pytest.mark.slow
def test_an_explanation_recipe_has_its_own_summary(stock, attack, small_audit):
    options = ",".join(f"{key}={value!r}" for key, value in small_audit.items())
    printed = stock(*attack, "--recipe", f"explanation-combined^{options}")
    assert "Shift rate" in printed and "Accuracy under attack" not in printed


def test_the_query_budget_flag(stock, attack, editor):
    printed = stock(*attack, "--recipe", f"relitc^editor={editor!r}", "--query-budget", 1)
    assert figure(printed, "Budget exhausted") == 2


@pytest.mark.parametrize("options, cause", [("speed=1", "'speed'"), ("editor=untuned", "quotes")])
def test_a_bad_option_stops_the_command(stock, attack, capsys, options, cause):
    with pytest.raises(SystemExit, match="2"):
        stock(*attack, "--recipe", f"relitc^{options}")
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "goal, search, transformation, rate",
    [
        ("counterfactual", "relitc", "conditional-infilling^editor={!r}", "Flip rate"),
        ("counterfactual", "greedy", "conditional-infilling^editor={!r}", "Flip rate"),
        ("explanation-shift", "greedy-explanation-shift", "word-swap-qwerty", "Shift rate"),
        ("explanation-shift", "greedy-word-wir", "word-swap-misspelling", "Shift rate"),
    ],
)
def test_parts_by_name(stock, attack, editor, goal, search, transformation, rate):
    parts = ["--goal-function", goal, "--search-method", search, "--constraints", "repeat"]
    printed = stock(*attack, *parts, "--transformation", transformation.format(editor))
    assert figure(printed, rate) >= (rate == "Flip rate") and "Error" not in printed


def test_interactive(stock, model, editor, monkeypatch):
    typed = iter([TEXTS[0], "10/10", "q"])
    monkeypatch.setattr("builtins.input", lambda *_: next(typed))
    recipe = f"relitc^editor={editor!r}"
    printed = stock(
        "attack", "--model-from-huggingface", model, "--recipe", recipe, "--interactive"
    )
    assert re.search("negative.*-->.*positive", printed)


def test_checkpoints(stock, attack, editor, tmp_path):
    flags = ["-n", 2, "--checkpoint-interval", 2, "--checkpoint-dir", tmp_path / "saved"]
    stock(*attack, "--recipe", f"relitc^editor={editor!r}", *flags)
    [saved] = (tmp_path / "saved").iterdir()
    results = textattack.shared.AttackCheckpoint.load(str(saved)).attack_log_manager.results
    assert [result.record.text for result in results] == TEXTS


def test_augment(stock, tmp_path):
    (tmp_path / "in.csv").write_text(f"text,label\n{TEXTS[1]},1\n")
    files = ["--input-csv", tmp_path / "in.csv", "--output-csv", tmp_path / "out.csv"]
    for recipe in ("misspelling", "deletion"):
        flags = ["--input-column", "text", "--exclude-original", "--overwrite"]
        stock("augment", *files, *flags, "--recipe", recipe)
        rows = list(csv.DictReader((tmp_path / "out.csv").open()))
        assert rows and all(row["text"] != TEXTS[1] for row in rows)


def test_list(stock):
    assert "explanation-deletion" in stock("list", "attack-recipes")


@pytest.mark.parametrize("targeted", [False, True])
def test_our_search_with_a_stock_goal(wrapper, model, editor, targeted):
    goal = goal_functions.UntargetedClassification(wrapper)
    if targeted:
        goal = goal_functions.TargetedClassification(wrapper, target_class=1)
    infilling = relitc.ConditionalInfilling(wrapper, editor)
    result = textattack.Attack(goal, [], infilling, relitc.RelitcSearch()).attack(TEXTS[0], 0)
    assert checks.label_of(model, result.perturbed_text()) == "positive"
    assert relitc.FlipRate().calculate([result])["flip_rate"] == 1


def test_our_transformations_in_a_stock_composite(wrapper, model):
    edits = transformations.CompositeTransformation(
        [relitc.WordSwapMisspelling("qwerty"), transformations.WordDeletion()]
    )
    rules = [constraints.pre_transformation.RepeatModification()]
    goal = relitc.CounterfactualGoal(wrapper)
    attack = relitc.RecordingAttack(goal, rules, edits, search_methods.GreedySearch())
    records = [attack.attack(text).record for text in tiny.TEXTS[:8]]
    assert {record.status for record in records} - {"failed"} == {"succeeded"}
    for record in records:
        if record.succeeded:
            checks.assert_flip(model, record)


@pytest.mark.slow
def test_used_attacks_can_be_pickled(wrapper, editor, small_audit):
    for attack in (
        relitc.Relitc.build(wrapper, editor=editor),
        relitc.ExplanationCombined.build(wrapper, **small_audit),
    ):
        records = [attack.attack(TEXTS[1]).record]
        records.append(pickle.loads(pickle.dumps(attack)).attack(TEXTS[1]).record)
        first, second = checks.without_times(records)
        assert first == second


@pytest.mark.parametrize(
    "own, shown", [(None, ["no", "yes"]), (["against", "for"], ["against", "for"])]
)
def test_a_data_set_names_classes_that_have_no_names(own, shown):
    data = textattack.datasets.Dataset([("bad good good", 1)], label_names=["no", "yes"])
    settings = textattack.AttackArgs(num_examples=1, disable_stdout=True, silent=True)
    attack = checks.deleting(tiny.count_words, labels=own)
    [result] = textattack.Attacker(attack, data, settings).attack_dataset()
    record = result.record
    assert [record.edited_label, record.label] == shown and record.metrics["target"] == shown[0]


def test_the_trainer_gets_a_counterfactual_under_its_new_label(wrapper, model, editor, tmp_path):
    data = textattack.datasets.Dataset([(TEXTS[0], 0), (TEXTS[1], 1)], input_columns=("text",))
    settings = textattack.TrainingArgs(output_dir=str(tmp_path))
    attack = relitc.RelitcBetti2023.build(wrapper, editor=editor)
    trainer = textattack.Trainer(wrapper, "classification", attack, data, data, settings)
    added = trainer._generate_adversarial_examples(1)._dataset
    assert sorted(label for _, label in added) == [0, 1]
    for (text, _), label in added:
        assert checks.label_of(model, text) == ("negative", "positive")[label]


@pytest.mark.parametrize("options", [{}, {"min_confidence": 0}], ids=["default", "smallest"])
@pytest.mark.parametrize("least, learnt", [(0.5, ["good"]), (0, ["bad", "good"])])
def test_the_trainer_learns_no_hole_unless_asked(wrapper, editor, tmp_path, options, least, learnt):
    class Offers(relitc.Proposer):
        def propose(self, request):
            return [request.text.replace("soup", "music").replace("dull", "good")]

    def by_music(texts):
        return [[1.0, 2.0 * ("music" in text or "good" in text)] for text in texts]

    data = textattack.datasets.Dataset([("soup bad", 0), ("it dull", 0)], input_columns=("text",))
    parts = {"editor": editor, "proposers": [Offers()], "protect": "bad", "any_length": False}
    attack = relitc.Relitc.build(by_music, labels=["negative", "positive"], **parts | options)
    attack.min_convincing_to_train = least
    settings = textattack.TrainingArgs(output_dir=str(tmp_path))
    trainer = textattack.Trainer(wrapper, "classification", attack, data, data, settings)
    added = trainer._generate_adversarial_examples(1)._dataset
    assert sorted(text.split()[-1] for (text, _), _ in added) == learnt


def test_our_log_outlasts_an_import_that_disables_loggers(monkeypatch):
    """TextAttack's import does that, and nothing undoes it if flair was imported before."""
    monkeypatch.setattr(our_log, "disabled", False)
    with importing_textattack():
        our_log.disabled = True
    assert not our_log.disabled


@pytest.mark.parametrize("is_reachable, tried", [(True, ["omw", "punkt"]), (False, ["omw"])])
def test_a_first_import_by_us_and_the_hook_together(monkeypatch, is_reachable, tried):
    asked = []

    def download(name, **_):
        asked.append(name)
        return is_reachable

    monkeypatch.delenv("TEXTATTACK_RELITC_OFFLINE")
    monkeypatch.setattr(nltk, "download", download)
    with importing_textattack(), importing_textattack():
        assert [nltk.download("omw"), nltk.download("punkt")] == [is_reachable] * 2
    assert asked == tried and nltk.download is download


@pytest.mark.slow
def test_stock_recipes_do_not_change_and_the_hook_has_a_switch(attack, wrapper, editor, tmp_path):
    for part in (wrapper.model, wrapper.tokenizer):  # stock recipes need a stated length
        part.save_pretrained(tmp_path / "model")
    attack[2] = tmp_path / "model"
    arguments = ["-m", "textattack", *attack, "--recipe"]
    on = python(*arguments, "deepwordbug")
    # With the hook off, TextAttack needs stopwords from somewhere else.
    (tmp_path / "corpora" / "stopwords").mkdir(parents=True, mode=0o700)
    words = constraints.pre_transformation.StopwordModification().stopwords
    (tmp_path / "corpora" / "stopwords" / "english").write_text("\n".join(words))
    without = {"TEXTATTACK_RELITC_HOOK": "0", "NLTK_DATA": str(tmp_path)}
    off = python("-X", "importtime", *arguments, "deepwordbug", **without)
    assert "Accuracy under attack" in on.stdout and on.stdout == off.stdout
    assert "textattack.shared" in off.stderr and "textattack_relitc.host" not in off.stderr
    recipe = ["--recipe", f"relitc^editor={editor!r},min_confidence=0"]
    fallback = python("-m", "textattack_relitc", *attack, *recipe, TEXTATTACK_RELITC_HOOK="0")
    assert figure(fallback.stdout, "Flip rate") == 1 and "[ERROR]" not in fallback.stdout


def test_the_hook_imports_nothing_until_textattack_is_imported():
    loaded = python("-c", "import sys; print(*sys.modules)").stdout.split()
    assert "_textattack_relitc_hook" in loaded and "textattack_relitc" not in loaded
