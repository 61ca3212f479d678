import json
import logging
import shutil
from pathlib import Path

import accelerate
import checks
import pytest
import tiny
import torch
import transformers

import textattack_relitc as relitc
from textattack_relitc.classifiers.inspection import as_classifier
from textattack_relitc.configs.jobs import FitConfig
from textattack_relitc.core.environment import cache_folder
from textattack_relitc.core.models.editor_store import CARD, EXAMPLES, load_editor, paper_editor
from textattack_relitc.core.text.document import Document
from textattack_relitc.core.training import examples, trainer
from textattack_relitc.core.training.settings import FitSettings

FEW = tiny.TEXTS[:80]
TEXT = "the food was awful"


@pytest.fixture(scope="module")
def fitted(model, editor, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTATTACK_RELITC_CACHE", str(folder / "cache"))
        settings = {"learning_rate": 5e-3, "epochs": 30, "patience": 30, "validations_an_epoch": 1}
        settings |= {"freeze_embeddings": False, "output": folder / "editor"}
        return relitc.fit_editor(model, tiny.TEXTS, base=editor, **settings)


@pytest.mark.slow
def test_the_editor_learns_the_control_code(fitted):
    fill = transformers.pipeline("fill-mask", str(fitted), device="cpu")
    assert fill("positive : the food was [MASK]")[0]["token_str"] in tiny.GOOD
    assert fill("negative : the food was [MASK]")[0]["token_str"] in tiny.BAD
    assert (fitted / "model.safetensors").exists()


@pytest.mark.parametrize("recipe", ["relitc", "relitc-paper"])
def test_a_fitted_editor_writes_words_of_the_target_class(model, fitted, recipe):
    [record] = relitc.explain(model, TEXT, editor=fitted, recipe=recipe)
    checks.assert_flip(model, record)
    assert record.edits[0]["new"].strip() in tiny.GOOD


def test_the_recipe_finds_the_cached_editor(command, model, editor, tmp_path):
    (tmp_path / "train.txt").write_text("\n".join(FEW))
    status, _ = command("fit", tmp_path / "train.txt", "--model", model, "--base", editor)
    assert status == 0
    assert "(fitted)" in relitc.explain(model, TEXT)[0].signature


def test_the_papers_recipe_takes_only_an_editor_of_the_papers_preset(model, editor, caplog):
    classifier = as_classifier(model)
    ours = relitc.fit_editor(model, FEW, base=editor)
    assert paper_editor(classifier) == "untuned" and f"passes over {ours}" in caplog.text
    papers = relitc.fit_editor(model, FEW, base=editor, preset="paper", epochs=1)
    relitc.fit_editor(model, FEW, base=editor, seed=1)
    assert paper_editor(classifier) == papers
    assert relitc.RelitcBetti2023.build(model).transformation.editor.name.startswith(papers.name)


def test_the_folder_holds_examples_only_if_asked(command, model, editor, tmp_path):
    (tmp_path / "train.txt").write_text("\n".join([*FEW, "good food at 12 Elm Street"]))
    fit = ["fit", tmp_path / "train.txt", "--model", model, "--base", editor, "--output"]
    command(*fit, tmp_path / "with", "--keep-examples")
    command(*fit, tmp_path / "default")
    command(*fit, tmp_path / "without", "--no-examples")
    kept = json.loads((tmp_path / "with" / EXAMPLES).read_text())
    assert all(set(checks.WORD.findall(t.lower())) & set(tiny.GOOD) for t in kept["positive"])
    assert kept["positive"] and "Elm" not in str(kept)
    for folder in ("default", "without"):
        assert [path.name for path in (tmp_path / folder).glob("relitc*")] == [CARD]
        assert "lovely" not in (tmp_path / folder / CARD).read_text()
    for folder, borrows in (("with", True), ("default", False)):
        [record] = relitc.explain(model, TEXT, editor=tmp_path / folder)
        assert ("Borrowing" in record.signature) == borrows


@pytest.mark.parametrize("damaged", [CARD, EXAMPLES, "model.safetensors"])
def test_the_same_fit_replaces_a_damaged_editor(model, editor, damaged):
    folder = relitc.fit_editor(model, FEW, base=editor, keep_examples=True)
    (folder / damaged).write_bytes((folder / damaged).read_bytes()[:40])
    assert relitc.fit_editor(model, FEW, base=editor, keep_examples=True) == folder
    assert "(fitted)" in relitc.explain(model, TEXT)[0].signature


def test_an_editor_that_release_1_cached_is_found(model, editor):
    classifier = as_classifier(model)
    folder = cache_folder() / "editors" / classifier.fingerprint / "0123456789ab"
    shutil.copytree(editor, folder)
    shutil.copy(Path(__file__).parent / "release_1" / "editor_card" / CARD, folder)
    [record] = relitc.explain(model, TEXT)
    checks.assert_flip(model, record)
    assert "(fitted)" in record.signature


def test_only_the_upper_layers_are_trained():
    config = transformers.BertConfig(
        vocab_size=9, hidden_size=4, num_hidden_layers=4, num_attention_heads=1
    )
    network = transformers.BertForMaskedLM(config)
    trainer._freeze(network, FitSettings())
    parts = [network.bert.embeddings, *network.bert.encoder.layer]
    trained = [any(weights.requires_grad for weights in part.parameters()) for part in parts]
    assert trained == [False, False, False, True, True]


def test_the_trainer_is_told_which_gpu_to_use(tmp_path, monkeypatch):
    chosen, second = [], torch.device("cuda:1")
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    arguments = transformers.TrainingArguments(str(tmp_path), use_cpu=True, report_to=[])
    monkeypatch.setattr(arguments.distributed_state, "device", arguments.distributed_state.device)
    trainer._place_on(arguments, second)
    assert [arguments.device, accelerate.PartialState().device, *chosen] == [second] * 3


def test_roberta_and_a_function_with_named_labels(masked_lm_of):
    folder = relitc.fit_editor(
        tiny.count_words, FEW, base=masked_lm_of("roberta"), labels=["No", "Yes"], epochs=1
    )
    assert json.loads((folder / CARD).read_text())["control_codes"] == ["no : ", "yes : "]
    assert relitc.explain(tiny.count_words, TEXT)[0].succeeded


def test_an_editor_for_another_classifier(fitted, classifier_of, caplog):
    load_editor(fitted, as_classifier(classifier_of("roberta")))
    assert "fitted to another classifier" in caplog.text
    with pytest.raises(relitc.InputError, match="labels negative, positive.*ham, spam"):
        load_editor(fitted, as_classifier(tiny.count_words, ["ham", "spam"]))


def test_an_editor_of_a_later_format_is_refused(model, tmp_path):
    folder = tiny.masked_lm(tmp_path)
    (tmp_path / CARD).write_text('{"format": 2}')
    with pytest.raises(relitc.InputError, match="format 2"):
        load_editor(folder, as_classifier(model))


def test_a_fit_resumes_without_attributing_again(model, editor, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "textattack_relitc")
    options = {"base": editor, "output": tmp_path / "editor", "batch_size": 8, "epochs": 2}
    real, calls = trainer.mask_rows, iter(range(14))

    def dying(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(trainer, "mask_rows", dying)
    with pytest.raises(KeyboardInterrupt):
        relitc.fit_editor(model, FEW, **options)
    assert not options["output"].exists()
    monkeypatch.setattr(trainer, "mask_rows", real)
    monkeypatch.setattr(examples.Ranker, "__call__", None)
    assert (relitc.fit_editor(model, FEW, **options) / CARD).exists()
    assert "Resuming from step" in caplog.text


def test_the_cap_is_announced_and_shared_between_classes(model, editor, caplog):
    caplog.set_level(logging.INFO, "textattack_relitc")
    folder = relitc.fit_editor(model, tiny.TEXTS, base=editor, max_tokens=400, epochs=1)
    assert json.loads((folder / CARD).read_text())["training"]["texts"] < 100
    assert "--max-tokens 0 lifts the cap" in caplog.text


def test_rare_classes_are_repeated():
    rows = [examples.Example(Document.of("a"), int(index < 3), [0]) for index in range(13)]
    assert sorted(row.label for row in trainer.balanced(rows)) == [0] * 10 + [1] * 10


def test_the_most_relevant_words_are_masked_afresh(model, editor):
    lm = load_editor(editor, as_classifier(model))
    example = examples.Example(Document.of(" ".join(["food"] * 20)), 1, list(range(20))[::-1])
    batch = trainer.mask_rows(lm, [trainer.to_row(lm, example)] * 200)
    masked = batch["input_ids"] == lm.mask
    counts = masked.sum(1).tolist()
    assert min(counts) >= 4 and max(counts) <= 11 and len(set(counts)) > 4
    assert all(row[-1 - count : -1].all() for row, count in zip(masked, counts, strict=True))
    assert lm.tokenizer.decode(batch["input_ids"][0, 1:3]) == "positive :"


def test_the_paper_s_preset_has_no_cap_and_gives_way_to_an_option():
    config = FitConfig.of({"preset": "paper", "epochs": 2})
    assert (config.max_tokens, config.epochs, config.batch_size) == (0, 2, 128)


def test_bad_input_stops_before_training(model, editor, tmp_path, monkeypatch):
    monkeypatch.setattr(transformers.Trainer, "train", None)
    (tmp_path / "notes.txt").write_text("mine")
    for texts, options, cause in [
        (FEW[:5], {}, "Too few texts"),
        ([text for text in tiny.TEXTS if "good" in text], {}, "only one class, positive"),
        (FEW, {"base": model}, "is not a masked language model"),
        (FEW, {"output": tmp_path}, "already in use"),
    ]:
        with pytest.raises(relitc.InputError, match=cause):
            relitc.fit_editor(model, texts, **{"base": editor} | options)
    assert (tmp_path / "notes.txt").read_text() == "mine"
