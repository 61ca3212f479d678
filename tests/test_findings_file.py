"""The file of findings, and requirements on figures."""

import json

import pytest

from textattack_relitc.core.errors import InputError, RequirementError
from textattack_relitc.core.results.findings import (
    Finding,
    Findings,
    Study,
    holds_findings,
    read_findings,
)
from textattack_relitc.core.results.records import Record, holds_records


@pytest.fixture
def findings():
    def measured(term, effect, kind="shortcut"):
        figures = {"effect": effect, "excess": effect, "interval": (effect - 0.01, effect + 0.01)}
        return Finding(kind=kind, term=term, label="yes", stands_out=effect > 0.1, **figures)

    study = Study("model:m", ("no", "yes"), texts=(("é \ud800", "no"),))
    return Findings(
        [measured("Wife", 0.2, "bias"), measured("tuesday", 0.4), measured("the", -0.03)], study
    )


def test_findings_are_ranked_and_survive_their_file(findings, tmp_path):
    path = findings.save(tmp_path / "findings.json")
    assert [each["term"] for each in json.loads(path.read_text())["findings"]] == [
        "tuesday",
        "Wife",
    ]
    again = read_findings(path)
    assert (again, again.cleared, again.study) == (findings, findings.cleared, findings.study)
    assert holds_findings(path) and not holds_records(path)


def test_records_are_not_taken_for_findings(tmp_path):
    record = Record(task="counterfactual", status="failed", text={"findings": "a", "b": "c"})
    (tmp_path / "out.json").write_text(json.dumps(record.to_dict()))
    assert not holds_findings(tmp_path / "out.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"format": 2}', "Upgrade"), ('{"format": 1}', "lacks 'findings'"), ("[1", "not a file of")],
)
def test_a_bad_file_is_refused(tmp_path, content, cause):
    (tmp_path / "findings.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_findings(tmp_path / "findings.json")


@pytest.mark.parametrize(
    ("condition", "error", "message"),
    [
        ("biases==0", RequirementError, "biases is 1"),
        ("effect[wife] < 10%", RequirementError, "is 0.2"),
        ("effect[the]<0.02", RequirementError, "is 0.03"),
        ("effect[monday]<0.1", RequirementError, "has no effect"),
        ("max_efect<1", InputError, "Did you mean 'max_effect'"),
        ("new==0", InputError, "Unknown figure"),
        ("findings", InputError, "quotes"),
        ("findings<nan", InputError, "Cannot read"),
    ],
)
def test_requirements(findings, condition, error, message):
    findings.require("findings<=2", "max-effect = 0.4", "effect[Tuesday]>0.3")
    with pytest.raises(error, match=message):
        findings.require("findings<=2", condition)
