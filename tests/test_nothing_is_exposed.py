"""No credential is stored or shown, and no escape code is obeyed."""

import dataclasses
import functools

import pytest
from toys import LABELS, flip, linear

import textattack_relitc as relitc
from textattack_relitc.core.environment import log
from textattack_relitc.core.results.provenance import describe

SECRET = "swordfish"


def remote(*arguments, **options):
    return [1.0]


@dataclasses.dataclass
class Service:
    url: str = "http://localhost/v1"
    accessToken: str = ""
    options: object = None
    max_tokens: int = 5


@pytest.mark.parametrize(
    "value",
    [
        functools.partial(remote, SECRET),
        functools.partial(remote, k=SECRET),
        functools.partial(remote, client=Service(options=[SECRET])),
        Service(accessToken=SECRET),
        Service(options={"X-Api-Key": SECRET}),
        Service(options=f"sk-{SECRET}-made-up"),
        Service(options=f"0123456789{SECRET}0123"),
        Service(options=f"host=db;password={SECRET}"),
        Service(f"http://ann:{SECRET}@localhost/v1"),
        Service(f"http://localhost/v1?code={SECRET}"),
    ],
)
def test_a_signature_holds_no_credential(value):
    assert SECRET not in describe(value)


def test_other_settings_still_tell_runs_apart():
    def bound(**options):
        return describe(functools.partial(remote, **options))

    assert bound(mode="a", api_key="1") == bound(mode="a", api_key="2") != bound(mode="b")
    assert bound(mode="a") != bound(mode="b")
    assert "url=http://localhost/v1," in describe(Service()) and "max_tokens=5" in describe(
        Service()
    )


def test_a_goal_s_repr_holds_none():
    @dataclasses.dataclass
    class Remote(relitc.Explainer):
        api_key: str = SECRET

        def attribute(self, classifier, documents, labels):
            return []

    assert SECRET not in repr(
        relitc.ExplanationDeletion.build(linear(), explainer=Remote(), min_similarity=0)
    )


def test_a_key_in_an_earlier_file_goes_no_further(tmp_path):
    signature = f'model:m|goal:G(explainer=F(function=partial(keywords={{"api_key":"{SECRET}"}})))'
    records = relitc.Records([flip("bad soup", "good soup", signature=signature)])
    replayed = relitc.replay(linear(), records, labels=LABELS)
    paths = records.report(tmp_path / "a.html"), records.save(tmp_path / "a.csv")
    for path in (*paths, replayed.save(tmp_path / "b.jsonl")):
        assert SECRET not in path.read_text()


def test_a_warning_holds_no_escape_code(caplog):
    log.warning("The label %s is 100%% odd.", "a\x1b[2Jb")
    assert caplog.messages == [r"The label a\x1b[2Jb is 100% odd."]
