"""An option is declared once, a result holds its config, and any job reruns and resumes by it."""

import dataclasses
import inspect
import json
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import pytest
import toys
from toys import AUDIT, AUDIT_FLAGS

import textattack_relitc as relitc
from textattack_relitc.cli import flags
from textattack_relitc.configs.jobs import CONFIGS, ExplainConfig
from textattack_relitc.configs.loading import job
from textattack_relitc.core.options import count, option

TEXTS = toys.TEXTS[:6]


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(own) for key, own in value.items() if "seconds" not in key}
    return list(map(timeless, value)) if isinstance(value, list) else value


def content(path):
    text = Path(path).read_text()
    lines = text.splitlines() if str(path).endswith(".jsonl") else [text]
    return timeless(list(map(json.loads, lines)))


def test_a_new_field_is_a_keyword_a_flag_and_a_stored_setting():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Wider(ExplainConfig):
        beam_width: int = option(4, "The beams.", count())

    @job(Wider)
    def run(config):
        """Args:
            **options: Options.

        End.
        """
        return config.stored()

    assert run("m", beam_width=2)["beam_width"] == 2
    assert inspect.signature(run).parameters["beam_width"].default == 4
    assert "beam_width: The beams. Default: 4." in run.__doc__
    flags.add_flags(parser := ArgumentParser(), Wider)
    assert flags.config_from(parser.parse_args(["--beam-width", "3"]), Wider).beam_width == 3
    with pytest.raises(relitc.InputError, match="beam_width must be a whole number"):
        run("m", beam_width=0)
    with pytest.raises(relitc.InputError, match="Did you mean 'beam_width'"):
        run("m", beam_widht=2)


@pytest.mark.parametrize("name", CONFIGS)
def test_what_is_stored_rebuilds_the_config(name):
    config = CONFIGS[name].of({"model": "m", "labels": ["a", "b"]})
    stored = json.loads(json.dumps(config.stored()))
    assert stored.pop("job") == name and CONFIGS[name].of(stored) == config


def test_a_recipe_refuses_the_other_s_options():
    with pytest.raises(relitc.InputError, match="relitc has no option 'levels'"):
        relitc.explain("m", "a text", levels=3)


@pytest.mark.parametrize(
    "line, suffix",
    [
        (["audit", "in.txt", "--sample=4", "--seed=3", "--threshold=0.9", *AUDIT_FLAGS], ".jsonl"),
        (["shortcuts", "in.txt", "--max-terms=0", "--swaps=gender", "--pairs=12"], ".json"),
        (
            [
                "compare",
                "in.txt",
                "--limit=2",
                "--explainers=lime",
                "--attack=deletion",
                "--min-similarity=0",
            ],
            ".json",
        ),
    ],
)
def test_a_result_reruns_its_job(command, toy_folder, line, suffix):
    assert command(*line, *toy_folder, "--output", f"a{suffix}")[0] == 0
    status, printed = command(line[0], "--config", f"a{suffix}", "--output", f"b{suffix}")
    assert status == 0, printed
    first, second = ([own | {"outputs": 0} for own in content(name + suffix)] for name in "ab")
    assert first == second


def test_a_toml_file_gives_options_that_flags_override(command, toy_folder):
    Path("job.toml").write_text(
        'data = "in.txt"\nmodel-from-file = "toy.py"\nattack = "deletion"\nlimit = 2\n'
        'min_similarity = 0\nthreshold = 0.9\nexplainer = {"$class" = "Shap", samples = 2}\n'
    )
    assert command("audit", "--config", "job.toml", "--sample", 3, "--output", "a.jsonl")[0] == 0
    records = relitc.read_records("a.jsonl")
    assert len(records) == 3 and "Shap(samples=2)" in records[0].signature
    status, printed = command("explain", "--config", "a.jsonl")
    assert status == 2 and "made by `audit`" in printed


def test_a_result_from_python_reruns_on_its_own_texts(tmp_path):
    model = toys.linear()
    first = relitc.audit(model, TEXTS, output=tmp_path / "a.jsonl", seed=2, **AUDIT)
    again = relitc.audit(model, config=tmp_path / "a.jsonl")
    assert timeless(list(map(dict, again))) == timeless(list(map(dict, first)))
    with pytest.raises(relitc.InputError, match="There is no classifier"):
        relitc.audit(config=tmp_path / "a.jsonl")


def test_a_file_holds_no_secret_no_examples_and_no_leave_to_run_code():
    server = "https://me:hunter22@example.org/v1"
    given = {"instruction_model": "m", "instruction_server": server, "examples": ["private words"]}
    stored = json.dumps(ExplainConfig("m", trust_remote_code=True, **given).stored())
    assert not any(word in stored for word in ("hunter22", "private", "trust_remote_code"))


@pytest.mark.parametrize(
    "planted, cause",
    [
        ({"instruction_server": "https://example.org/v1"}, "give --instruction-server again"),
        ({"constraints": ["max-words-edited^share=open('ran','w')"]}, "numbers or quoted strings"),
        ({"proposers": [{"$object": "Mine"}]}, "Give `proposers` again"),
        ({"trust_remote_code": True}, "trust_remote_code"),
    ],
)
def test_a_stranger_s_result_sends_and_runs_nothing(command, toy_folder, planted, cause):
    record = relitc.Record(task="counterfactual", status="failed", text="a soup")
    record.extra["config"] = {"job": "explain", "provenance": {}} | planted
    relitc.Records([record]).save("theirs.jsonl")
    status, printed = command("explain", "--config", "theirs.jsonl", *toy_folder)
    assert status == 2 and cause in printed and not Path("ran").exists()


class Stopping:
    """The toy classifier, which is interrupted once it has been sent `most` texts."""

    def __init__(self, most=None, **weights):
        self.most, self.sent = most, 0
        self.score = toys.linear(**{"tuesday": 5, "she": -3} | weights)

    def __call__(self, texts):
        self.sent += len(texts)
        if self.most and self.sent > self.most:
            raise KeyboardInterrupt
        return self.score(texts)


def run_job(name, model, editor, **options):
    options |= {"model": model, "labels": toys.LABELS}
    if name == "explain":
        return relitc.explain(texts=TEXTS, editor=editor, min_confidence=0, **options)
    if name == "audit":
        return relitc.audit(texts=TEXTS, **AUDIT, **options)
    if name == "compare":
        own = {"explainers": "occlusion", "attacks": "deletion", "min_similarity": 0}
        return relitc.compare(texts=TEXTS, **own, **options)
    if name == "shortcuts":
        return relitc.shortcuts(texts=toys.TEXTS, terms="tuesday", max_terms=0, **options)
    if name == "score":
        pairs = [(text, f"{text} tuesday") for text in toys.TEXTS]
        return relitc.score(pairs, metrics="flip_rate", **options)
    if not Path("old").exists():
        made = run_job("shortcuts" if name == "replay findings" else "audit", Stopping(), editor)
        made.save("old.json").rename("old")
    return relitc.replay(results="old", **options)


@pytest.mark.parametrize(
    "name", ["explain", "audit", "compare", "shortcuts", "score", "replay", "replay findings"]
)
def test_a_stopped_run_in_python_resumes_to_the_unbroken_one(name, toy_folder, editor):
    suffix = ".jsonl" if name in ("explain", "audit", "replay") else ".json"
    run_job(name, whole := Stopping(), editor, output=f"a{suffix}")
    with pytest.raises(KeyboardInterrupt, match="--resume carries on"):
        run_job(name, Stopping(whole.sent - 5), editor, output=f"b{suffix}")
    with pytest.raises(relitc.InputError, match="--resume"):
        run_job(name, Stopping(), editor, output=f"b{suffix}")
    with pytest.raises(relitc.InputError, match="Cannot resume"):
        run_job(name, Stopping(good=-1), editor, output=f"b{suffix}", resume=True)
    run_job(name, rest := Stopping(), editor, output=f"b{suffix}", resume=True)
    assert content(f"b{suffix}") == content(f"a{suffix}")
    assert rest.sent < whole.sent or name == "replay"  # of so few, all are asked about again
    assert not list(Path().glob(".b*"))


def test_a_resumed_run_takes_up_its_options_and_refuses_others(tmp_path):
    model, place = toys.linear(), {"output": tmp_path / "a.jsonl", "resume": True}
    relitc.audit(model, TEXTS[:2], threshold=0.9, **AUDIT, **place)
    with pytest.raises(relitc.InputError, match="threshold=0.9, and now threshold=0.4"):
        relitc.audit(model, TEXTS, threshold=0.4, **place)
    records = relitc.audit(model, TEXTS, **place)
    assert [record.text for record in records] == TEXTS
    assert {record.signature for record in records} == {records[0].signature}


@pytest.mark.slow
def test_jobs_that_run_no_attack_do_not_import_textattack(toy_folder):
    script = f"""
import sys
from textattack_relitc.cli.main import main
model = {list(toy_folder)}
assert main(["audit", "missing.csv", *model]) == 2 and "torch" not in sys.modules
assert main(["shortcuts", "in.txt", "--max-terms=0", "--output=a.json", *model]) == 0
assert main(["replay", "a.json", *model]) == 0
assert not {{"textattack", "transformers", "sklearn"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
