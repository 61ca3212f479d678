"""The what-if page in a real browser, its server's guards, and the notebook's view."""

import contextlib
import http.client
import json
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

import pandas as pd
import pytest
import toys
from playwright.sync_api import expect

import textattack_relitc as relitc
from textattack_relitc.configs.jobs import WhatIfConfig
from textattack_relitc.whatif import page as scripts
from textattack_relitc.whatif.answers import WhatIf
from textattack_relitc.whatif.server import Server, listening

MARKUP = "<img src=x onerror=alert(1)> 😀 the soup was bad"


@contextlib.contextmanager
def served(model, **options):
    with listening(0) as listener:
        server = Server(WhatIf(WhatIfConfig.of({"model": model} | options)), listener)
        thread = threading.Thread(target=server.serve_until_stopped, args=[False])
        thread.start()
        try:
            yield server.address
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def open_page(browser, editor):
    page, trouble = browser.new_page(), []
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda what: trouble.append(str(what)))
    page.on("request", lambda r: "//127.0.0.1:" in r.url or trouble.append(r.url))
    with contextlib.ExitStack() as stack:

        def open_(model, text=None, **options):
            page.goto(stack.enter_context(served(model, editor=editor, **options)))
            if text:
                page.fill("textarea", text)
            return page

        yield open_
        page.close()
    assert not trouble


def toy(**weights):
    model = toys.linear(**weights)
    model.labels = toys.LABELS
    return model


def label(page, place=0):
    return page.locator(".score h3 .class").nth(place)


def test_attribute_gives_scores_and_shows_them():
    each, empty, pair = relitc.attribute(toy(), [MARKUP, "", "a good view"])
    assert (each.label, empty.label, pair.label) == ("negative", None, "positive")
    assert each.probability == pytest.approx(each.probabilities["negative"])
    assert {w["word"]: round(w["score"], 4) for w in each.words if w["score"]} == {"bad": 2}
    assert "<img" not in each._repr_html_() and "87%" in each._repr_html_() and empty.reason


def test_records_show_probabilities_and_colours():
    html = relitc.audit(toy(), "the soup was bad", **toys.AUDIT)._repr_html_()
    assert "<b>negative</b> 87%" in html and 'rgba(250,165,40,0.70)">bad<' in html


@pytest.mark.slow
def test_scores_follow_the_typing_and_an_old_answer_never_wins(open_page):
    def model(texts):
        time.sleep(0.3 * ("slow bad" in texts))
        if any("crash" in text for text in texts):
            raise ValueError("it <b>broke</b>")
        return toy()(texts)

    page = open_page(model, MARKUP, labels=toys.LABELS, baseline=toy(soup=5), baseline_name="Old")
    expect(label(page)).to_have_text("negative")
    expect(page.locator(".score h3").nth(1)).to_contain_text("Old: positive")
    assert page.locator(".words").first.text_content() == MARKUP and not page.locator("img").count()
    page.fill("textarea", "crash")
    expect(page.get_by_role("alert")).to_contain_text("it <b>broke</b>")
    page.fill("textarea", "slow bad")
    page.fill("textarea", "quick good")
    expect(page.locator(".scores[aria-busy=false] .words").first).to_have_text("quick good")
    page.click("text=Add a second text")
    assert page.locator("textarea").count() == 2
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.slow
def test_a_session_from_counterfactuals_to_a_saved_file(open_page, model, command, tmp_path):
    page = open_page(model, "the food was awful")
    expect(label(page)).to_have_text("negative")
    page.locator(".words [role=button]").first.focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.click("text=Lock it")
    page.click("text=Find counterfactuals")
    page.locator("[data-part=results] .variant").first.click(timeout=60_000)
    expect(label(page)).to_have_text("positive")
    assert "food" in (edited := page.input_value("textarea"))
    page.click("button:text-is('Pin')")
    page.click("text=Undo")
    expect(page.locator("textarea")).to_have_value("the food was awful")
    page.reload()
    expect(page.locator("[data-part=pins] .edit")).to_have_text(edited)
    with page.expect_download() as download:
        page.click("text=Save as a file")
    download.value.save_as(saved := tmp_path / "pinned.jsonl")
    [record] = relitc.read_records(saved)
    assert (record.text, record.edited, record.succeeded) == ("the food was awful", edited, True)
    assert command("report", saved, "--output", tmp_path / "a.html")[0] == 0
    assert command("replay", saved, "--model", model, "--require", "flip_rate==1")[0] == 0
    page.click(".words >> text=awful")
    page.click("text=Replace “")
    expect(page.locator("[data-part=results] ins").first).to_be_visible(timeout=60_000)
    page.click("text=Audit the explanation")
    expect(page.locator("[data-part=results]")).to_contain_text("explanation ", timeout=60_000)
    expect(page.locator("button:text-is('Cancel')")).to_be_hidden(timeout=60_000)
    assert not page.locator("[data-part=results] .caution").count()


@pytest.mark.slow
def test_identities_rows_and_a_paid_model(open_page):
    data = pd.DataFrame({"text": ["a good view", "a Muslim cook is good"], "gold": "positive"})
    page = open_page(toy(muslim=-5), data=data, label_column="gold")
    expect(page.locator("textarea")).to_have_value("a Muslim cook is good")
    page.click("text=Swap identity terms")
    expect(page.locator(".variant", has_text="atheist")).to_contain_text("positive")
    page.click("text=Next row")
    expect(page.locator("textarea")).to_have_value("a good view")

    paid = relitc.Metered(toy(), "paid")
    page = open_page(paid, "the soup was bad", labels=toys.LABELS)
    before = paid.usage.requests
    page.wait_for_timeout(200)
    assert paid.usage.requests == before
    page.click("button:text-is('Score')")
    expect(page.locator("[data-part=calls]")).to_have_text(f"{before + 3} requests so far")


def test_scoring_stays_live_during_a_search_which_can_be_cancelled(editor):
    searching = threading.Event()

    def stubborn(texts):
        if any("view" in text for text in texts):
            searching.set()
            time.sleep(0.05)
        return [[2.0, 0.0]] * len(texts)

    what_if = WhatIf(WhatIfConfig(stubborn, editor=editor))
    task = what_if.handle("search", {"kind": "counterfactuals", "text": ["a view " * 12]})
    while not what_if.handle("poll", task)["results"]:
        time.sleep(0.01)
    searching.clear()
    assert searching.wait(60)
    assert what_if.handle("score", {"text": ["soup"]})["results"][0]["label"] == "LABEL_0"
    assert not what_if.handle("poll", task)["isDone"]
    what_if.handle("cancel", task)
    again = what_if.handle("search", {"kind": "identities", "text": ["my wife"]})
    while not (state := what_if.handle("poll", again))["isDone"]:
        time.sleep(0.01)
    assert state["results"][1]["text"] == ["my husband"]


def status_of(address, path="/api/score", body='{"text": ["a view"]}', **headers):
    url = urlsplit(address)
    headers = {"Authorization": url.query.replace("=", " ")} | headers
    with contextlib.closing(http.client.HTTPConnection(url.netloc, timeout=30)) as connection:
        headers = {name.replace("_", "-"): own for name, own in headers.items()}
        connection.request("POST" if "api" in path else "GET", path, body, headers)
        return connection.getresponse().status


def test_the_server_s_guards():
    with served(toy()) as address:
        assert status_of(address) == status_of(address, "/") == 200
        for wrong in (
            {"Authorization": "token wrong"},
            {"Authorization": ""},
            {"Host": "example.org"},
            {"Host": "localhost:80@example.org"},
            {"Origin": "http://example.org"},
            {"Origin": "null"},
        ):
            assert status_of(address, **wrong) == status_of(address, "/", **wrong) == 403
        assert status_of(address, Content_Length="999999999") == 413  # with no wait for the rest
        assert status_of(address, body="{") == 400
        assert status_of(address, body="[]") == status_of(address, "/api/other") == 200


@pytest.mark.slow
def test_the_command_prints_its_address_when_it_is_ready(toy_folder):
    line = [sys.executable, "-m", "textattack_relitc", "serve", "--no-browser", *toy_folder]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:") and status_of(address) == 200
        finally:
            process.terminate()


@pytest.mark.slow
def test_the_notebook_s_view_is_the_same_and_talks_to_its_widget(browser):
    """The widget's module runs in a browser, with its messages carried as a kernel would."""
    widget, sent = relitc.what_if(toy()), []
    widget.send = sent.append

    def carry(message):
        widget._handle_custom_msg(message, [])
        return sent.pop()

    page = browser.new_page()
    page.expose_function("carry", carry)
    page.evaluate(
        """async ([source, styles]) => {
            const file = new Blob([source], { type: "text/javascript" });
            const { default: { render } } = await import(URL.createObjectURL(file));
            const model = { get: () => styles };
            model.on = (_, receive) => (model.send = (sent) => carry(sent).then(receive));
            render({ model, el: document.body });
        }""",
        [widget._esm, widget.styles],
    )
    page.fill("textarea", "a good view")
    expect(label(page)).to_have_text("positive")
    expect(page.locator(".for[role=button]").nth(1)).not_to_have_css(
        "background-color", "rgba(0, 0, 0, 0)"
    )
    assert widget._esm == scripts.module() and json.dumps(widget.get_state())
    page.close()
