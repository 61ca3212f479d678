"""Runs on a real Ray cluster of two nodes on loopback."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import checks
import pytest
import ray
import tiny
import torch
import toys
from ray.cluster_utils import Cluster

import textattack_relitc as relitc
from textattack_relitc.configs.jobs import ExplainConfig
from textattack_relitc.core.models.editor_store import CARD
from textattack_relitc.runs import loop, workers
from textattack_relitc.runs.attacks import Attacking
from textattack_relitc.runs.cluster import kept_private

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def address():
    node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 200 * 2**20}
    with kept_private():
        cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        # A GPU that Ray counts and PyTorch cannot use, as on Apple silicon.
        cluster.add_node(**node | {"num_gpus": int(not torch.cuda.is_available())})
        assert cluster.address.startswith("127.0.0.1:")
        yield cluster.address
        cluster.shutdown()


def test_a_killed_worker_costs_no_row_and_workers_need_no_disk(address, model, editor, tmp_path):
    copy, marker = shutil.copytree(editor, tmp_path / "editor"), tmp_path / "died"
    driver, texts = os.getpid(), tiny.TEXTS[:40]
    fatal = texts[20]

    def explainer(text, spans, label):
        if os.getpid() != driver and text == fatal and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [end - start for start, end in spans]

    # The smallest flip needs no critic, whose stand-in a worker could not import.
    options = {"editor": copy, "explainer": explainer, "min_confidence": 0}
    attack = Attacking(ExplainConfig(model, **options), model, [], torch.device("cpu"))
    rows = [{"text": text} for text in texts]
    shutil.rmtree(copy)
    alone = list(attack.records(rows))
    with workers.Workers(2, address, "cpu") as pool:
        assert len(ray.nodes()) == 2
        spread = list(loop._records(attack, iter(rows), pool))
    assert marker.exists()
    assert [(r.text, r.edited, r.queries) for r in spread] == [
        (r.text, r.edited, r.queries) for r in alone
    ]


def test_shortcuts_are_the_same_with_workers(address, toy_folder):
    options = {"model_from_file": "toy.py", "labels": toys.LABELS, "max_terms": 0}
    alone = relitc.shortcuts(texts=toys.TEXTS, **options)
    spread = relitc.shortcuts(texts=toys.TEXTS, workers=2, ray_address=address, **options)
    assert alone.measured and spread.to_dict() == alone.to_dict()


def test_input_is_streamed_to_workers_that_need_no_unusable_gpu(address):
    class Echo:
        def __call__(self, item):
            return item

        def to(self, device):
            pass

    items = itertools.count()
    with workers.Workers(2, address) as pool:
        assert list(itertools.islice(pool.map(Echo(), items), 50)) == list(range(50))
    assert next(items) < 100


def test_only_free_cores_are_claimed_and_the_key_goes_where_it_is_used(address, monkeypatch):
    class Key:
        def __call__(self, item):
            return os.environ.get("OPENAI_API_KEY")

        def to(self, device):
            pass

    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    with workers.Workers(None, address, "cpu") as pool:
        other_job = ray.util.placement_group([{"CPU": 1}])
        assert other_job.wait(30)
        try:
            assert list(pool.map(Key(), range(4))) == ["made-up"] * 4
            monkeypatch.setattr(workers, "_WAIT_SECONDS", 1)
            with pytest.raises(relitc.RunError, match="Other jobs leave"):
                next(workers.Workers(2, address, "cpu").__enter__().map(Key(), [0]))
        finally:
            ray.util.remove_placement_group(other_job)


def test_an_audit_resumes_after_the_driver_dies(address, command, model, data, tmp_path):
    data.write_text("\n".join(tiny.TEXTS[:40]))
    output = tmp_path / "out.jsonl"
    audit = ["audit", data, "--model", model, "--min-similarity", "0", "--output", output]
    spread = [*audit, "--ray-address", address, "--device", "cpu", "--quiet"]
    with subprocess.Popen([sys.executable, "-m", "textattack_relitc", *spread]) as run:
        while run.poll() is None and not (output.exists() and output.stat().st_size):
            time.sleep(0.01)
        run.kill()
    assert 0 < len(relitc.read_records(output)) < 40
    assert command(*audit, "--resume")[0] == 0
    resumed = relitc.read_records(output)
    command(*audit, "--overwrite")
    for found, expected in zip(resumed, relitc.read_records(output), strict=True):
        assert (found.index, found.status, found.edited) == (
            expected.index,
            expected.status,
            expected.edited,
        )


def test_fit_attributes_on_a_local_ray(model, editor):
    folder = relitc.fit_editor(model, tiny.TEXTS[:200], base=editor, epochs=1, workers=1)
    assert (folder / CARD).exists()
    checks.assert_flip(model, relitc.explain(model, "the food was awful")[0])


@pytest.mark.parametrize("listening", [False, True])
def test_an_address_that_does_not_answer(toy_folder, tmp_path, listening):
    (output := tmp_path / "out.json").write_text("mine")
    script = "from textattack_relitc.runs import cluster; cluster._CONNECT_SECONDS = 2; "
    script += "from textattack_relitc.cli.main import main; raise SystemExit(main())"
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        flags = ["--ray-address", f"127.0.0.1:{port.getsockname()[1]}", "--overwrite"]
        arguments = [
            "shortcuts",
            "in.txt",
            *toy_folder,
            "--max-terms=0",
            "--output",
            output,
            *flags,
        ]
        with kept_private():
            run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert run.returncode == 1 and b"No Ray cluster answers" in run.stderr
    assert output.read_text() == "mine"


def test_a_missing_extra(command, model, data, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    status, printed = command("explain", data, "--model", model, "--workers", 2)
    assert status == 2 and "[ray]" in printed
