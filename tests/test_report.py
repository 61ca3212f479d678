"""The HTML page in headless Chromium, and the exports."""

import csv
import json
import shutil

import pytest
import tiny
from playwright.sync_api import sync_playwright

import textattack_relitc as relitc

HOSTILE = "</script><img src=x onerror=alert(1)> 😀 @DATA@ <!-- the food was awful"


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if found is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=found, args=quiet)


@pytest.fixture(scope="module")
def records(model, editor):
    texts = [HOSTILE, "=1+1 good food", "", "the soup was cold", "the food was cold"]
    protected = r"^.*<!--|=1\+1"
    return relitc.explain(model, texts, editor=editor, protect_patterns=protected, any_length=False)


def saved(records, path):
    path.write_text("".join(json.dumps(record.to_dict()) + "\n" for record in records))
    return path


@pytest.fixture
def open_report(browser, command, tmp_path):
    page, trouble = browser.new_page(), []
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda r: r.url.endswith("report.html") or trouble.append(r.url))

    def open_(records):
        results = saved(records, tmp_path / "results.jsonl")
        assert command("report", results, "--output", tmp_path / "report.html")[0] == 0
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_
    page.close()
    assert not trouble


def test_users_text_stays_text(open_report, records):
    page = open_report(records)
    assert page.locator("article p").first.text_content() == HOSTILE
    assert page.locator("article del").first.text_content() == "awful"
    assert page.locator("img").count() == 0


def test_filters_and_the_commonest_words(open_report, records):
    page = open_report(records)
    for field, value, rows in (("#status", "skipped", 1), ("#label", "negative", 3)):
        page.select_option(field, value)
        assert page.locator("article").count() == rows
        page.select_option(field, "")
    assert page.locator("#words td").all_text_contents()[:3] == ["cold", "negative", "2"]
    page.locator("#words button").first.click()
    assert page.locator("article").count() == 2


def test_ten_thousand_records(open_report, records):
    page = open_report(records * 2000)
    page.click("#next")
    assert page.text_content("#count") == "Rows 51 to 100 of 10000"
    page.fill("#search", "1+1")
    assert page.text_content("#count") == "Rows 1 to 50 of 2000"


def test_an_audit_has_three_plots_and_both_explanations(open_report, model, small_audit):
    def fickle(text, spans, label):
        return [1 if text in tiny.TEXTS else -1] * len(spans)

    page = open_report(relitc.audit(model, tiny.TEXTS[:8], explainer=fickle, **small_audit))
    assert page.locator("svg").count() == 3 and page.locator("circle").count() > 0
    assert page.locator("article p:has(ins) [style]").count() > 0


def test_a_formula_stays_text_in_csv(command, records, tmp_path):
    command("report", saved(records, tmp_path / "a.jsonl"), "--output", tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8-sig")))
    assert [row["text"] for row in rows[:2]] == [HOSTILE, "'=1+1 good food"]


def test_export_gives_edited_texts_their_new_labels(command, records, tmp_path):
    command("export", saved(records, tmp_path / "a.jsonl"), "--output", tmp_path / "train.jsonl")
    rows = map(json.loads, (tmp_path / "train.jsonl").read_text().splitlines())
    assert [(row["text"], row["label"]) for row in rows] == [
        (record.edited, record.edited_label) for record in records if record.succeeded
    ]


@pytest.mark.parametrize("line, cause", [('{"format": 2}', "format 2"), ("text", "Line 1")])
def test_what_is_no_results_file_is_refused(command, tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_text(line)
    status, printed = command("report", tmp_path / "a.jsonl", "--output", tmp_path / "a.html")
    assert status == 2 and cause in printed


def test_only_a_last_line_may_be_cut_short(command, records, tmp_path, caplog):
    path = saved(records, tmp_path / "a.jsonl")
    whole = path.read_bytes()
    path.write_bytes(whole[:-1])
    assert len(relitc.read_records(path)) == 5 and "cut short" not in caplog.text
    path.write_bytes(whole[:-50])
    assert command("report", path, "--output", tmp_path / "a.csv")[0] == 0
    assert len(relitc.read_records(path)) == 4 and "cut short" in caplog.text
    path.write_bytes(whole[:-50] + b"\n" + whole)
    with pytest.raises(relitc.InputError, match="Line 5"):
        relitc.read_records(path)
