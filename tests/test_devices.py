"""The GPU path: what a CPU can show of it, and the rest where there is a GPU."""

import concurrent.futures
import multiprocessing

import checks
import pytest
import textattack
import tiny
import torch

import textattack_relitc as relitc

TEXT = "the food was awful"
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def test_an_attack_runs_in_a_spawned_process(wrapper, model, editor):
    """As `textattack attack --parallel` sends it there, and its results back."""
    attack = relitc.Relitc.build(wrapper, editor=editor)
    attack.cpu_()
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        checks.assert_flip(model, pool.submit(attack.attack, TEXT, 0).result().record)


def test_every_model_follows_textattacks_device(wrapper, editor, small_audit, monkeypatch):
    counterfactual = relitc.Relitc.build(wrapper, editor=editor)
    audit = relitc.ExplanationCombined.build(wrapper, **small_audit)
    monkeypatch.setattr(textattack.shared.utils, "device", torch.device("meta"))
    counterfactual.cuda_()
    audit.cuda_()
    models = [wrapper.model, counterfactual.transformation.editor, audit.constraints[-1].encoder]
    models.append(audit.transformation.transformations[1].lm)
    assert [each.device.type for each in models] == ["meta"] * 4


@needs_gpu
def test_fit_explain_audit_and_score_on_a_gpu(model, editor, small_audit):
    fitted = relitc.fit_editor(model, tiny.TEXTS, base=editor, device="cuda")
    records = relitc.explain(model, TEXT, editor=fitted, device="cuda")
    checks.assert_flip(model, records[0])
    assert relitc.Fluency(editor).calculate(records)["fluency"] > 0
    assert relitc.audit(model, TEXT, attack="combined", **small_audit)[0].status != "error"


@needs_gpu
def test_parallel(stock, model, editor, dataset_file):
    source = ["--model-from-huggingface", model, "--dataset-from-file", dataset_file([TEXT] * 2)]
    assert "Succeeded" in stock(
        "attack", *source, "--recipe", f"relitc^editor={editor!r}", "--parallel"
    )
