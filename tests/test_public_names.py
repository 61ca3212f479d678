"""Every public name loads, is typed and documented, and its example runs."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import tiny

import textattack_relitc as relitc
from textattack_relitc.core.models import infiller

ROOT = Path(__file__).parent.parent


def documented(name):
    """What a user calls: the function or class, and a recipe's `build`."""
    thing = getattr(relitc, name)
    return [thing.build] if hasattr(thing, "build") else [thing]


def docstring(thing):
    own = inspect.getdoc(thing) or ""
    return own + "\n" + (inspect.getdoc(thing.__init__) or "") if inspect.isclass(thing) else own


EXAMPLES = {
    name: examples
    for name in relitc.__all__
    for thing in documented(name)
    if (examples := doctest.DocTestParser().get_examples(thing.__doc__ or ""))
}


@pytest.mark.parametrize("name", relitc.__all__)
def test_each_argument_is_typed_and_explained(name):
    for thing in documented(name):
        assert thing.__doc__
        if inspect.isclass(thing) and not inspect.isfunction(thing.__init__):
            continue
        for parameter in inspect.signature(thing).parameters.values():
            assert parameter.annotation is not parameter.empty, parameter.name
            assert re.search(rf"^\s+\**{parameter.name}:", docstring(thing), re.M), parameter.name


def test_the_reference_lists_each_name_once():
    page = (ROOT / "docs" / "api.md").read_text()
    assert sorted(re.findall(r"^::: textattack_relitc\.(\w+)", page, re.M)) == relitc.__all__


def test_the_stub_exports_all_that_it_imports():
    stub = (ROOT / "textattack_relitc" / "__init__.pyi").read_text()
    assert sorted(re.findall(r'"(\w+)"', stub.partition("__all__")[2])) == relitc.__all__


def test_importing_the_package_loads_no_heavy_library():
    script = "import sys, textattack_relitc; print({'torch', 'textattack'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_citation_has_the_version():
    assert f"\nversion: {relitc.__version__}\n" in (ROOT / "CITATION.cff").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, model, editor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load = infiller.load_editor
    monkeypatch.setattr(infiller, "load_editor", lambda *given: load(*given[:2], str(editor)))
    texts = tiny.TEXTS[:12]
    names = {each: getattr(relitc, each) for each in relitc.__all__}
    names |= {"model": model, "texts": texts}
    names["frame"] = pd.DataFrame({"review": texts, "id": range(len(texts))})
    source = "".join(example.source for example in EXAMPLES[name])
    if "results.jsonl" in source:
        relitc.explain(model, texts[:1]).save("results.jsonl")
    if "findings.json" in source:
        relitc.shortcuts(tiny.count_words, texts, max_terms=0).save("findings.json")
        names["new_model"] = tiny.count_words
    for example in EXAMPLES[name]:
        if example.want:
            assert repr(eval(example.source, names)) == example.want.strip()
        else:
            exec(example.source, names)
