"""The manual's examples run, and its links lead somewhere."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, *pages):
    """Each block's code, and what the `output` block after it says that it prints."""
    fence = re.compile(rf"(?ms)^```{language}\n(.*?)^```(?:\s+```output\n(.*?)^```)?")
    return [block for page in pages for block in fence.findall(page.read_text())]


@pytest.mark.slow
@pytest.mark.pretrained
def test_the_commands_run_outside_the_checkout(tmp_path, monkeypatch, command, stock):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    first = ROOT / "docs" / "getting-started.md"
    for block, _ in blocks("bash", first, *(page for page in PAGES if page != first)):
        for line in block.replace("\\\n", "").splitlines():
            program, *arguments = shlex.split(os.path.expandvars(line))
            if program == "export":
                monkeypatch.setenv(*arguments[0].split("="))
            elif program == "textattack":
                assert re.search(r"Flip rate:\s*\|\s*(1\.0|0\.9)", stock(*arguments))
            else:
                status, said = command(*arguments)
                assert (program, status) == ("textattack-relitc", 0), said
    assert all((tmp_path / name).exists() for name in ("report.html", "train.jsonl", "audit.jsonl"))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks("python", p)], ids=lambda p: p.stem)
@pytest.mark.slow
@pytest.mark.pretrained
def test_python_examples_print_what_the_page_shows(page, capsys):
    for block, shown in blocks("python", page):
        exec(block, {})
        printed = capsys.readouterr().out.split()
        assert printed == shown.split() if shown else printed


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
