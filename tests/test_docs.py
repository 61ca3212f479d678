"""The manual's examples run, and its links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, *pages):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in pages for block in fence.findall(page.read_text())]


@pytest.mark.slow
def test_the_commands_run_outside_the_checkout(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    first = ROOT / "docs" / "getting-started.md"
    script = "\n".join(blocks("bash", first, *(page for page in PAGES if page != first)))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()
    assert re.search(rb"Flip rate:\s*\|\s*(1\.0|0\.9)", run.stdout)
    assert all((tmp_path / name).exists() for name in ("report.html", "train.jsonl", "audit.jsonl"))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks("python", p)], ids=lambda p: p.stem)
@pytest.mark.slow
def test_python_examples(page, capsys):
    for block in blocks("python", page):
        exec(block, {})
        printed = capsys.readouterr().out
        assert printed.strip() and not re.search("^(error|None)", printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for target in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text()):
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ], target


@pytest.mark.slow
def test_the_tutorial_runs(tmp_path, monkeypatch):
    cells = json.loads((ROOT / "examples" / "tutorial.ipynb").read_text())["cells"]
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert all(record.succeeded for record in names["records"])
    assert (tmp_path / "report.html").exists()
