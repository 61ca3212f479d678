"""Texts that break naive tools, through `explain`, `audit` and the stock command."""

import csv
import json

import checks
import pytest

import textattack_relitc as relitc

SKIPPED = ["", " \n", "…!?", "🎉🎉"]
USABLE = [
    "Cheers",
    "5/5",
    "cold soup, cold bread, cold place",
    "My phone 😤 was awful",
    "The  trip was\tGREAT.\nWe'd return!",
    "It wasn’t good and we didn’t stay",
    "The purée at the façade was lovely",
    "सेवा अच्छी थी but the soup was cold",
    "see [MASK] or [CLS] or <SPLIT> or <mask> , the music was dull",
    "awful <!-- <img src=x onerror=alert(1)>",
    "good \x1b[2J soup [red]today[/red]",
    "=SUM(A1) is a good film",
    "Floccinaucinihilipilification was awful",
    "the food was bad . " * 60,
]


@pytest.fixture(params=["relitc", "relitc-paper", "combined"])
def records(request, model, editor, small_audit):
    if request.param == "combined":
        options = small_audit | {"threshold": 0.95, "query_budget": 60}
        return relitc.audit(model, SKIPPED + USABLE, attack="combined", **options)
    return relitc.explain(model, SKIPPED + USABLE, editor=editor, recipe=request.param)


@pytest.mark.slow
def test_every_row_has_a_true_record(records):
    assert [record.text for record in records] == SKIPPED + USABLE
    assert sum(record.succeeded for record in records) >= 5
    for record in records:
        assert record.status != "error", record.reason
        assert (record.status == "skipped") == (record.text in SKIPPED)
        assert bool(record.reason) != record.succeeded
        if record.succeeded:
            assert checks.applied(record.text, record.edits) == record.edited
            spans = [word["span"] for word in record.words]
            for edit in record.edits:
                assert "##" not in edit["new"] and "[" not in edit["new"]
                assert not any(a < edit[side] < b for a, b in spans for side in ("start", "end"))


@pytest.mark.slow
def test_the_terminal_gets_no_escape_codes(command, model, editor, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(SKIPPED + USABLE))
    options = ["--model", model, "--editor", editor, "--protect", "red", "--protect", "today"]
    status, printed = command("explain", tmp_path / "a.json", *options)
    assert status == 0 and "\x1b" not in printed and "today[/red]" in printed


def test_the_stock_command_goes_on(stock, model, editor, dataset_file, tmp_path):
    texts, log = SKIPPED + USABLE, tmp_path / "log.csv"
    source = ["--model-from-huggingface", model, "--dataset-from-file", dataset_file(texts)]
    flags = ["--recipe", f"relitc^editor={editor!r}", "-n", -1, "--log-to-csv", log]
    printed = stock("attack", *source, *flags)
    assert "\x1b[2J" not in printed and "[ERROR]" not in printed
    rows = list(csv.DictReader(log.open()))
    assert [row["result_type"] == "Skipped" for row in rows] == [text in SKIPPED for text in texts]
    assert not any(row["original_text"].startswith("=") for row in rows)
