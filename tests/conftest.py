import functools
import gc
import os
import shutil
import sys

import pytest

os.environ["TEXTATTACK_RELITC_OFFLINE"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side, one a core
os.environ["TOKENIZERS_PARALLELISM"] = "false"

import tiny
import toys

import textattack_relitc as relitc
from textattack_relitc.cli.main import main
from textattack_relitc.constraints import same_meaning
from textattack_relitc.core import environment
from textattack_relitc.core.backends import retries, runners
from textattack_relitc.core.models import shipped, zero_shot
from textattack_relitc.host import trainer
from textattack_relitc.search_methods import relitc_search

relitc.register()

_rows_in_error = []


def _watch(record):
    if record.status == "error":
        _rows_in_error.append(f"{record.text!r:.60}: {record.reason}")


def pytest_configure(config):
    """Watch the rows that are attacked here, and those that arrive from another process."""
    gc.set_threshold(50_000)  # as the command does, since the libraries hold a million objects
    config.addinivalue_line("markers", "expects_errors: rows may end with the status `error`")
    config.addinivalue_line("markers", "slow: takes seconds, or needs a real model or a browser")
    config.addinivalue_line("markers", "pretrained: the real editor, critic and NLI model load")
    stock_attack = relitc.RecordingAttack.attack

    @functools.wraps(stock_attack)
    def attack(*arguments, **options):
        result = stock_attack(*arguments, **options)
        _watch(result.record)
        return result

    def unpickle(record, state):
        vars(record).update(state)
        _watch(record)

    relitc.RecordingAttack.attack, relitc.Record.__setstate__ = attack, unpickle


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """An attack survives a row that crashes, so a test could pass with every row in error."""
    try:
        outcome = yield
        if _rows_in_error and not item.get_closest_marker("expects_errors"):
            pytest.fail("Rows ended in error:\n" + "\n".join(_rows_in_error), pytrace=False)
        return outcome
    finally:
        _rows_in_error.clear()


@pytest.fixture(autouse=True)
def fresh_state(tmp_path, monkeypatch):
    """An empty cache, warnings that have not been given yet, and no wait before a retry."""
    monkeypatch.setenv("TEXTATTACK_RELITC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(environment, "_said", set())
    monkeypatch.setattr(retries, "FIRST_WAIT_SECONDS", 0)


@pytest.fixture(autouse=True)
def exports(tmp_path_factory, monkeypatch):
    """The real models are exported once, for all tests and their workers."""
    folder = tmp_path_factory.getbasetemp()
    shared = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    monkeypatch.setattr(runners, "exports_folder", lambda: shared / "onnx")
    monkeypatch.setattr(shipped, "builds_folder", lambda: shared / "models")


@pytest.fixture
def tiny_exports(exports, tmp_path, monkeypatch):
    """Even tiny models are exported, into the folder that this returns."""
    monkeypatch.delenv("TEXTATTACK_RELITC_PLAIN_KERNELS", raising=False)
    monkeypatch.setattr(runners, "LEAST_PARAMETERS", 0)
    monkeypatch.setattr(runners, "exports_folder", lambda: tmp_path / "onnx")
    return tmp_path / "onnx"


@pytest.fixture(autouse=True)
def stand_ins(request, monkeypatch):
    """The pretrained models are large, and know nothing of the tiny models' made-up language."""
    if not request.node.get_closest_marker("pretrained"):
        monkeypatch.setattr(zero_shot, "LABEL_MODEL", "none")
        monkeypatch.setattr(relitc_search, "TrainedEditor", tiny.SilentEditor)
        monkeypatch.setattr(relitc_search, "Critic", tiny.CountingCritic)
        monkeypatch.setattr(same_meaning, "Critic", tiny.CountingCritic)
        monkeypatch.setattr(trainer, "Critic", tiny.CountingCritic)


@pytest.fixture(scope="session")
def classifier_of(tmp_path_factory):
    return functools.cache(lambda family: tiny.classifier(tmp_path_factory.mktemp(family), family))


@pytest.fixture(scope="session")
def masked_lm_of(tmp_path_factory):
    return functools.cache(lambda family: tiny.masked_lm(tmp_path_factory.mktemp(family), family))


@pytest.fixture(scope="session")
def model(classifier_of):
    return classifier_of("bert")


@pytest.fixture(scope="session")
def editor(masked_lm_of):
    return masked_lm_of("bert")


@pytest.fixture
def wrapper(model):
    """TextAttack's own wrapper, as the stock command makes it."""
    import transformers
    from textattack.models.wrappers import HuggingFaceModelWrapper

    return HuggingFaceModelWrapper(
        transformers.AutoModelForSequenceClassification.from_pretrained(model),
        transformers.AutoTokenizer.from_pretrained(model, model_max_length=tiny.POSITIONS),
    )


@pytest.fixture(scope="session")
def small_audit(editor):
    """Options that keep an explanation attack to tiny models."""
    sources = {"misspellings": "qwerty", "synonyms": "masked-lm"}
    return sources | {"masked_lm": editor, "similarity_model": editor, "min_similarity": 0.1}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if found is None:
        pytest.skip("Chromium is not on the PATH")
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=found, args=["--disable-background-networking", rules]
        )


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data.txt"
    path.write_text("\n".join(tiny.TEXTS[:8]))
    return path


@pytest.fixture
def command(capsys):
    """Runs `textattack-relitc`, and returns its exit status and all that it printed."""

    def run(*arguments):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def stock(capsys, monkeypatch):
    """Runs `textattack`, and returns what it printed."""
    from textattack.commands.textattack_cli import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["textattack", *map(str, arguments)])
        main()
        return capsys.readouterr().out

    return run


@pytest.fixture
def dataset_file(tmp_path):
    def write(texts, labels=None):
        rows = list(zip(texts, labels or [0] * len(texts), strict=True))
        path = tmp_path / "dataset.py"
        path.write_text(f"import textattack\ndataset = textattack.datasets.Dataset({rows!a})")
        return path

    return write


@pytest.fixture
def toy_folder(tmp_path, monkeypatch):
    """Works in a folder with in.txt and toy.py, and with no real independent model.

    Returns the flags that name the toy classifier.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("textattack_relitc.runs.shortcuts.load_encoder", toys.BlindEncoder)
    (tmp_path / "in.txt").write_text("\n".join(toys.TEXTS))
    (tmp_path / "toy.py").write_text(toys.source(tuesday=5, she=-3))
    return "--model-from-file", "toy.py", "--labels", ",".join(toys.LABELS)
