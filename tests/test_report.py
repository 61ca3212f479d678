"""The HTML page, in one headless Chromium."""

import json
import re

import pytest
import tiny
import toys
from made_records import (
    audited,
    experiment,
    flip,
    replayed,
    saved,
    saved_comparison,
    saved_findings,
    unedited,
    version,
)
from playwright.sync_api import expect

import textattack_relitc as relitc
from textattack_relitc.report.contents import runs

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)> 😀 @ROWS@ <!-- the food was awful"
LONG = "It went on and on. " * 100 + "The end was awful. " + "Then we left. " * 100
DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 360, "height": 740}


def reviews(count, new="good", **more):
    """The even rows are negative, and each row's id is "r" and its number."""
    return [
        flip(f"dish {n} was cold", {"cold": new}, "positive" if n % 2 else "negative", **more)
        | {"id": f"r{n}"}
        for n in range(count)
    ]


@pytest.fixture(scope="module")
def tab(browser):
    page, trouble = browser.new_page(), []
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda what: trouble.append(str(what)))
    page.on("request", lambda r: r.url.endswith("report.html") or trouble.append(r.url))
    return page, trouble


@pytest.fixture
def open_report(tab, command, tmp_path):
    """Takes lists of records, which become a.jsonl, b.jsonl and so on, and paths."""
    page, trouble = tab
    trouble.clear()
    page.set_viewport_size(DESKTOP)
    page.emulate_media(media="null", color_scheme="light")

    def open_(*inputs, address=""):
        paths = [
            saved(each, tmp_path / f"{name}.jsonl") if isinstance(each, list) else each
            for name, each in zip("abcdef", inputs, strict=False)
        ]
        status, printed = command("report", *paths, "--output", tmp_path / "report.html")
        assert status == 0, printed
        page.goto((tmp_path / "report.html").as_uri() + address)
        return page

    yield open_
    assert not trouble


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def cells(page, selector):
    """The text of each cell, for each row of the tables there."""
    read = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    return page.locator(f"{selector} tbody tr").evaluate_all(read)


def lefts(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(e => e.getBoundingClientRect().x)")


def style(page, selector, name):
    return page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")


def assert_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    heights = page.locator("button, select, summary, .switch, input:not([type=checkbox])")
    assert min(filter(None, heights.evaluate_all("all => all.map(e => e.offsetHeight)"))) >= 44


def test_users_text_stays_text(open_report, tmp_path):
    record = flip(MARKUP, {"awful": "<img>"}, "<img src=y>", id="<img>", reason="<img>")
    page = open_report(saved([record], tmp_path / "@SCRIPT@ &amp;.jsonl"))
    assert texts(page, "article .text") == [MARKUP, MARKUP.replace("awful", "<img>")]
    assert texts(page, "article del") == ["awful"]
    assert "@SCRIPT@ &amp;.jsonl" in page.text_content("#subtitle")
    assert page.locator("img").count() == 0


def test_real_records_show_as_they_are_stored(open_report, model, editor, small_audit):
    def fickle(text, spans, label):
        return [1 if text in tiny.TEXTS else -1] * len(spans)

    edits = relitc.explain(model, tiny.TEXTS[:2], editor=editor)
    audit = relitc.audit(model, tiny.TEXTS[:2], explainer=fickle, **small_audit)
    page = open_report(edits, audit, address="#run=b.jsonl")
    rows = zip(edits, audit, strict=True)
    stored = [text for row in rows for record in row for text in (record.text, record.edited)]
    assert texts(page, "article .text") == [text for text in stored if text]
    assert texts(page, ".chart text:has-text('threshold')") == ["threshold 0.5"] * 2


def test_figures_are_in_plain_words_and_name_their_rows(open_report):
    unflipped = [unedited("a", status) for status in ("failed", "no_candidates", "skipped")]
    page = open_report([*reviews(2), *reviews(1, convincing=0.2), *unflipped])
    assert texts(page, ".figure dt")[:3] == ["Flip rate", "Convincing edits", "Holes"]
    assert texts(page, ".figure .value")[:3] == ["60%", "60%", "33%"]
    # scipy.stats.binomtest(3, 5).proportion_ci(method="wilson") is 0.231 to 0.882.
    basis = "3 of the 5 rows whose search finished; 95% interval 23% to 88%."
    assert texts(page, ".figure .note")[0] == basis
    assert "_" not in page.inner_text("body") + "".join(texts(page, "option"))
    page.click("#summary a:has-text('Hole')")
    assert texts(page, "article .badge") == ["Hole"]


def test_the_edits_that_would_convince_are_the_sum_of_the_estimates(open_report):
    flawed = [
        flip("cold", {"cold": "hot"}, metrics={"convincing": 0.3, "hole": h, "garbled": g})
        for h, g in ((True, False), (False, True), (False, True), (False, False))
    ]
    page = open_report([*reviews(2, convincing=0.6), *flawed])
    assert texts(page, ".lead")[0].endswith(
        "By estimate, 2.4 edits would convince a reader. Of the flips, 1 is a hole in the "
        "classifier, 2 are garbled and 1 has an unclear label."
    )
    page.click("#summary a:has-text('Garbled')")
    assert texts(page, "article .badge") == ["Garbled edit"] * 2


@pytest.mark.parametrize(
    ("unsure", "lead"),
    [
        (["saliency"], "only lime is shown to beat a random ranking."),
        (["saliency", "lime"], "so these rows cannot decide which to use."),
    ],
)
def test_an_explainer_that_may_be_random_leads_nothing(open_report, tmp_path, unsure, lead):
    path = saved_comparison(tmp_path / "table.csv").with_suffix(".json")
    stored = json.loads(path.read_text())
    for entry in (entry for entry in stored["table"] if entry["explainer"] in unsure):
        entry |= {"comprehensiveness_p": 0.3, "sufficiency_p": 0.07}
    path.write_text(json.dumps(stored))
    page = open_report(path)
    assert texts(page, ".lead")[0].endswith(lead) and not texts(page, ".standings li")


def test_findings_open_the_page_with_effects_intervals_and_examples(open_report, tmp_path):
    swap = {"list": "gender", "against": "husband", "whole_group": False, "framed": 0}
    bias = experiment("wife", 0.2, kind="bias", swap=swap)
    measured = [bias, experiment("<img>", 0.41), experiment("soup", 0.02)]
    page = open_report(reviews(2), saved_findings(measured, tmp_path / "f.json", cautions=["Few."]))
    assert texts(page, "h2") == ["In brief", "Shortcuts and biases", "Counterfactuals", "Rows"]
    assert "1 shortcut and 1 bias. Most harmful is “<img>”" in page.text_content(".brief")
    assert texts(page, ".finding h3") == ["“<img>” ", "“wife” in place of “husband” "]
    assert texts(page, ".finding dd")[:2] == ["+41 +38 to +44", "25% of 80 trials"]
    assert texts(page, ".example")[0] == "the soup <img> was coldpositive 10% → 70%"
    assert texts(page, "#summary .caution") == ["Few."] and page.locator("img").count() == 0
    page.click("summary:has-text('1 measured and cleared')")
    assert cells(page, "#summary")[0][:3] == ["“soup”", "positive", "+2.0 points (−1.0 to +5.0)"]
    assert_fits_a_phone(page)


def test_later_findings_are_folded_but_printed(open_report, tmp_path):
    measured = [experiment(f"term{n}", 0.5) for n in range(8)]
    page = open_report(saved_findings(measured, tmp_path / "f.json"))
    for media, count in (("screen", 5), ("print", 8), ("screen", 5)):
        page.emulate_media(media=media)
        expect(page.locator(".finding:visible")).to_have_count(count)


def test_no_finding_is_said_in_words(open_report, tmp_path):
    page = open_report(saved_findings([experiment("soup", 0.02)], tmp_path / "f.json"))
    assert page.text_content(".lead").startswith("Nothing stands out among the 300 terms")
    expect(page.locator("#browser")).to_be_hidden()


def test_replayed_findings_show_their_effects_before_and_now(open_report, tmp_path):
    was = {
        "label": "positive",
        "effect": 0.4,
        "interval": [0.3, 0.5],
        "flip_rate": 0.5,
        "strength": 0.8,
    }
    measured = [
        experiment(term, effect, replay={"outcome": outcome, "was": was})
        for term, effect, outcome in (
            ("tuesday", 0.01, "fixed"),
            ("monday", 0.3, "remains"),
            ("friday", 0.8, "remains"),
        )
    ]
    page = open_report(saved_findings(measured, tmp_path / "f.json", replay_of="model:old"))
    assert page.text_content(".lead").endswith("1 is worse, 1 is fixed, 1 is the same.")
    assert texts(page, ".finding:visible h3") == ["“friday” Worse", "“tuesday” Fixed"]
    assert texts(page, ".finding .value")[3:6] == ["+40", "+1.0", "25%"]
    assert page.locator(".finding").first.locator(".interval").count() == 2
    page.click(".lead a:has-text('the same')")
    expect(page.locator("h3:has-text('monday')")).to_be_in_viewport()


def test_a_finding_has_an_address_that_opens_on_its_examples(open_report, tmp_path):
    measured = [experiment(f"term{n}", 0.9 - n / 100) for n in range(25)]
    page = open_report(saved_findings(measured, tmp_path / "f.json"), address="#at=f.json/term24")
    expect(page.locator(".finding").last.locator("details[open]")).to_be_in_viewport()
    page.goto(page.url.replace("term24", "nothing"))
    expect(page.locator("#bad-link")).to_be_in_viewport()


def test_a_verdict_comes_first_and_names_the_models(open_report, toy_folder):
    texts_ = [f"{text} crap" for text in toys.TEXTS]
    options = {"labels": toys.LABELS, "name": "March", "baseline_name": "February", "pairs": 24}
    verdict = relitc.check(toys.linear(gay=-2), texts_, toys.linear(), max_terms=0, **options)
    page = open_report(reviews(2), verdict.save("check.json"))
    assert texts(page, "h2")[:2] == ["Verdict", "In brief"] and " of March" in page.text_content(
        ".brief"
    )
    assert page.text_content(".lead").startswith("Fail. March is not fit to replace February")
    assert texts(page, ".ruling li") == verdict.reasons
    assert_fits_a_phone(page)


def test_a_masked_word_shows_on_a_click(open_report):
    page = open_report([flip("the crap soup", {"soup": "stew"})])
    assert "crap" not in page.inner_text("body")
    page.locator("article .masked").first.click()
    assert texts(page, "article .text") == ["the crap soup", "the c••• stew"]


def test_a_large_run_is_reached_rounded_and_printed_with_care(open_report):
    rows = [*reviews(7600), *[unedited("a")] * 230]
    rows[7500]["words"][0]["score"] = 14.9487
    page = open_report(rows, address="#scores=1")
    page.fill("#go-to", "7,500")
    page.keyboard.press("Enter")
    assert texts(page, "article.marked sub")[0] == "14.95"
    assert "96.7% to 97.4%" in page.text_content(".figure")
    page.click("#print")
    expect(page.locator("#print-choice")).to_contain_text("7,830 rows would stall")


def test_what_a_click_or_a_bad_link_leads_to_is_on_screen(open_report):
    page = open_report(reviews(80), address="#row=999")
    expect(page.locator("#notice")).to_be_in_viewport()
    page.set_viewport_size(PHONE)
    page.locator("#words tbody button").first.click()
    expect(page.locator("#count")).to_be_in_viewport()
    page.select_option("#theme", "dark")
    page.go_back()
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"


def test_two_runs_are_searched_together_and_told_apart_by_their_edits(open_report):
    first = [flip("I don’t like soup", {"soup": "stew"}), flip("cold tea", {"cold": "hot"})]
    second = [first[0], flip("cold tea", {"cold": "lovely"})]
    page = open_report(first, second)
    for sought, row in (("don't", "Row 0"), ("lovely", "Row 1")):
        page.fill("#search", sought)
        assert texts(page, "article h4") == [row]
    page.click("#clear")
    page.select_option("#only", "edits")
    assert texts(page, "article h4") == ["Row 1"]


def test_pairs_ids_and_rows_that_were_not_searched(open_report):
    pair = {"task": "counterfactual", "status": "failed", "id": "p-7", "label": "neutral"}
    pair["text"] = {"premise": "A dog runs.", "hypothesis": "הכלב רץ"}
    others = [unedited("x", status=status, reason="why") for status in ("skipped", "error")]
    page = open_report([*others, pair], address="#id=p-7")
    assert texts(page, "article .badge") == ["Skipped", "Error", "No flip found"]
    assert texts(page, "article.marked .field-name") == ["premise", "hypothesis"]
    assert page.locator("article.marked .field").last.get_attribute("dir") == "rtl"


def test_a_convincing_edit_that_is_missed_is_a_loss_and_no_fix(open_report):
    kept = toys.flip("bad soup", "good soup", metrics={"convincing": 0.9})
    lost = toys.flip("bad soup", "not bad soup", index=1, metrics={"convincing": 0.9})
    hole = toys.flip("bad soup", "bad stew", index=2, metrics={"convincing": 0.1, "hole": True})
    now = relitc.replay(toys.linear(), [kept, lost, hole], labels=toys.LABELS)
    assert [r["replay"]["outcome"] for r in now] == ["unchanged", "lost", "fixed"]
    assert now[1].metrics["convincing"] == 0.9
    page = open_report(now)
    assert page.text_content(".lead").endswith("It now misses 1 convincing edit.")
    page.click(".figure:has-text('Now missed') a")
    assert texts(page, "article .badge") == ["Now missed"]


def test_a_comparison_claims_only_the_leads_that_a_test_confirms(open_report, tmp_path):
    page = open_report(saved_comparison(tmp_path / "table.csv"), tmp_path / "table.json")
    assert texts(page, ".lead") == ["On 12 rows, saliency beats lime against the deletion attack."]
    assert "all alike" in texts(page, ".standings li")[1]
    assert texts(page, "table .value")[:4] == ["100%", "0%", "25%", "0%"]
    assert "_" not in page.inner_text("body")
    assert_fits_a_phone(page)


def test_a_replay_says_what_it_fixed_and_broke(open_report):
    old = reviews(4)
    fixed = replayed(old[0], "fixed", status="failed", edited_label="negative")
    broken = replayed(old[3], "new", status="failed", label="negative")
    page = open_report(old, [fixed, *(replayed(each, "remains") for each in old[1:3]), broken])
    assert texts(page, ".lead")[0] == "Of the 4 rows, 1 is fixed, 2 remain and 1 is new."
    assert texts(page, ".figure .value")[:4] == ["25%", "50%", "25%", "0%"]
    page.click("#summary a:has-text('Fixed')")
    assert texts(page, "article .badge") == ["Convincing edit", "Fixed"]
    assert (
        "negative 99% → negative 90% was negative 99% → positive 90%" in texts(page, ".chosen")[0]
    )


def test_runs_stand_side_by_side_by_text(open_report):
    page = open_report(reviews(120), [*reviews(120, "fine")[:0:-1], unedited("dish 0 was cold")])
    assert "2 runs over the same 120 texts" in page.text_content("#summary .lead")
    assert [cell.split()[0] for cell in cells(page, "#summary")[1][1:]] == ["100%", "99.2%"]
    assert texts(page, "article:nth-child(2) ins") == ["good", "fine"]
    assert len(set(lefts(page, "article:nth-child(2) .result"))) == 2
    page.click("article h4 a:text-is('Row 3')")
    page.select_option("#run", "b.jsonl")
    expect(page.locator("article.marked")).to_contain_text("dish 3 was cold")
    page.select_option("#only", "differing")
    assert texts(page, "article .badge") == ["Convincing edit", "No flip found"]


def test_runs_over_other_texts_get_a_caution(open_report):
    page = open_report(reviews(3), reviews(2))
    assert "not over the same texts" in page.text_content("#summary .caution")


def test_back_and_reload_keep_the_run_and_its_filters(open_report):
    page = open_report(reviews(2), reviews(4, "fine"), reviews(6, "tasty"))
    page.select_option("#run", "c.jsonl")
    page.select_option("#label", "negative")
    page.goto("about:blank")
    for move in (page.go_back, page.reload):
        move()
        assert [page.input_value(menu) for menu in ("#run", "#label")] == ["c.jsonl", "negative"]
        assert texts(page, ".chosen ins") == ["tasty"] * 3
    page.go_back()
    expect(page.locator("article")).to_have_count(6)


def test_any_row_can_be_reached_and_linked_to(open_report):
    page = open_report(reviews(120), address="#class=negative")
    for words, row in (("r77", 77), ("110", 110)):
        page.fill("#go-to", words)
        page.press("#go-to", "Enter")
        page.reload()
        expect(page.locator("article.marked")).to_contain_text(f"dish {row} was")
        expect(page.locator("article.marked")).to_be_in_viewport()
    page.fill("#go-to", "r999")
    page.press("#go-to", "Enter")
    assert "no row" in page.text_content("#notice")


def test_the_heading_counts_as_the_rows_do_and_the_bottom_has_a_pager(open_report):
    page = open_report(reviews(120))
    page.click("#bottom-next")
    assert page.text_content("#count") == "Rows 50 to 99 (50 of 120 rows)"
    assert texts(page, "article h4")[::49] == ["Row 50", "Row 99"]
    expect(page.locator("#count")).to_be_in_viewport()


def test_all_filters_clear_at_once(open_report):
    page = open_report(reviews(30), address="#class=positive&outcome=convincing&word=cold")
    page.fill("#search", "DISH 1")
    assert page.text_content("#count") == "Rows 1 to 19 (6 matching rows)"
    page.click("#clear")
    assert page.text_content("#count") == "Rows 0 to 29 (30 rows)"
    assert page.input_value("#search") == page.input_value("#label") == ""


def test_a_click_in_a_list_leaves_the_rows_that_it_counted(open_report):
    both = flip("cold and rude", {"cold": "good", "rude": "kind"})
    page = open_report([both, *reviews(4), *[flip("so rude", {"rude": "kind"})] * 14])
    page.click("#words button:has-text('cold')")
    assert page.locator("article").count() == 5  # of both classes
    assert [(row[0], row[2]) for row in cells(page, "#swaps")] == [
        ("cold → good", "5"),
        ("rude → kind", "1"),
    ]
    page.click("#swaps button:has-text('rude')")
    assert page.locator("article").count() == 1


def test_the_lists_go_on_and_have_inserted_words(open_report):
    others = [flip(f"a w{n}", {f"w{n}": f"v{n}"}) for n in range(12)]
    page = open_report([*[flip("it was good", {"|good": "not "})] * 2, *others])
    assert cells(page, "#words")[0] == ["not", "0", "2", "2"]
    page.click("#words button:has-text('Show more')")
    assert len(cells(page, "#words")) == 25


def test_the_keyboard_keeps_its_place(open_report):
    page = open_report(reviews(3))
    page.focus("#words button")
    for pressed in ("true", "false"):
        page.keyboard.press("Enter")
        expect(page.locator("#words :focus")).to_have_attribute("aria-pressed", pressed)


def test_a_long_text_is_folded_around_its_edit(open_report):
    page = open_report([flip(LONG, {"awful": "great"})])
    assert texts(page, "article dt") == ["Before", "After"]
    assert texts(page, "article del, article ins") == ["awful", "great"]
    assert page.locator("article").bounding_box()["height"] < 250
    page.locator("button.fold").first.click()
    assert texts(page, "article .text") == [LONG, LONG.replace("awful", "great")]


def test_further_counterfactuals_are_shown(open_report):
    text = "the soup was cold"
    versions = [version(text, {"cold": new}, convincing=0.7) for new in ("good", "hot", "fine")]
    page = open_report([flip(text, {"cold": "good"}, counterfactuals=versions)])
    assert texts(page, "article ins") == ["good", "hot", "fine"]


def test_right_to_left_texts_keep_their_direction(open_report):
    pair = {"question": "iPhone غذا چطور بود", "answer": "غذا بد بود"}
    page = open_report([flip(pair, {"بد": "خوب"})])
    old, arrow, new = lefts(page, ".swap > *")
    assert texts(page, ".swap > *") == ["بد", " ← ", "خوب"] and old > arrow > new
    names, fields = lefts(page, ".field-name"), lefts(page, "article .text")
    assert len(fields) == 4 and min(names) > max(fields)
    assert style(page, "article .text", "direction") == "rtl"


def test_an_audit_says_what_withstood_and_gives_scores_as_numbers(open_report):
    page = open_report([audited("cold tea", 0.1, {"cold": "colf"}), audited("hot tea", 0.93)])
    assert texts(page, "article .badge") == ["Explanation moved", "Withstood the search"]
    moved, withstood = texts(page, "article")
    assert "cosine 0.10" in moved and "cosine" not in withstood
    page.check("#scores")
    assert texts(page, "article:first-child sub") == ["0.40", "−0.30", "−0.40", "0.30"]


def test_plots_show_the_threshold_part_the_outcomes_and_follow_the_filters(open_report):
    moved = audited("cold tea", 0.1, {"cold": "colf"})
    page = open_report([moved, audited("hot tea", 0.9, label="positive")])
    assert texts(page, ".chart text:has-text('threshold')") == ["threshold 0.4"] * 2
    assert page.locator(".chart line.threshold").count() == 3  # with the least similarity
    assert style(page, "circle.bad", "fill") != style(page, "circle.good", "fill")
    page.select_option("#label", "positive")
    assert page.locator(".chart .bad").count() == 0 and page.locator(".chart .good").count() == 3


def test_a_file_with_both_tasks_has_a_rate_for_each(open_report):
    moved = audited("cold tea", 0.1, {"cold": "colf"})
    page = open_report([*reviews(2), moved, *[audited("hot tea", 0.9)] * 3])
    figures = dict(zip(texts(page, ".figure dt"), texts(page, ".figure .value"), strict=True))
    assert (figures["Flip rate"], figures["Shift rate"]) == ("100%", "25%")


def test_paper_gets_every_filtered_row_with_its_colours(open_report):
    page = open_report([*reviews(120), flip(LONG, {"awful": "great"})], address="#class=negative")
    note_what_is_printed = """addEventListener("beforeprint", () =>
        window.printed = [...document.querySelectorAll("article ins")].map(e => e.textContent))"""
    page.evaluate(note_what_is_printed)
    page.pdf()
    assert page.evaluate("printed") == ["good"] * 60 + ["great"]
    expect(page.locator("article")).to_have_count(50)
    page.emulate_media(media="print", color_scheme="dark")
    expect(page.locator("article .for").first).to_have_css("print-color-adjust", "exact")
    assert style(page, "body", "color") == "rgb(26, 34, 45)"  # dark ink, whatever the theme
    expect(page.locator("#filters")).to_be_hidden()
    expect(page.locator("#scope")).to_contain_text("61 of the 121 rows of a.jsonl: class negative")


def test_the_theme_follows_the_system_until_one_is_chosen(open_report):
    def is_dark():
        return sum(map(int, re.findall(r"\d+", style(page, "body", "backgroundColor")))) < 200

    page = open_report(reviews(1))
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.select_option("#theme", "light")
    assert not is_dark()


def test_a_phone_gets_large_controls_and_no_wider_page(open_report, tmp_path):
    named = saved([*reviews(60), flip("x" * 200, {"x": "y" * 90})], tmp_path / f"{'n' * 150}.jsonl")
    assert_fits_a_phone(open_report(named, reviews(60)))


def test_rows_that_are_left_out_still_count(open_report, monkeypatch, caplog):
    monkeypatch.setattr(runs, "TEXT_BUDGET", 1000)
    page = open_report([*reviews(30), *[unedited("a")] * 10])
    shown = page.locator("article").count()
    assert 0 < shown < 30 and f"the first {shown} of 40 rows" in page.text_content("#left-out")
    assert f"the first {shown} of 40 rows" in caplog.text
    assert texts(page, ".figure .value")[0] == "75%"
    assert cells(page, "#swaps")[0][2] == "30"
