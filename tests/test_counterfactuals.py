"""The default recipe."""

import checks
import pytest
import scipy.special
import tiny
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from textattack.constraints.overlap import LevenshteinEditDistance
from textattack.constraints.pre_transformation import MaxModificationRate, StopwordModification

import textattack_relitc as relitc
from textattack_relitc.core.counterfactual.appraisal import Appraisal
from textattack_relitc.core.counterfactual.steering import Steering
from textattack_relitc.core.text.changes import Change
from textattack_relitc.core.text.document import Document

HEAVY = "the food was awful and the soup was cold and the music was dull"


def explain_counts(text, editor, **options):
    return relitc.explain(tiny.count_words, text, editor=editor, explainer="occlusion", **options)[
        0
    ]


def confidence_in(text):
    return scipy.special.softmax(tiny.count_words([text])[0])[1]


def test_one_word_is_enough(model, editor):
    for record in relitc.explain(model, tiny.TEXTS[:12], editor=editor):
        checks.assert_flip(model, record)
        assert len(record.edits) == record.metrics["words_changed"] == 1
        assert len(record.words) == len(checks.WORD.findall(record.text))


@pytest.mark.parametrize("recipe", ["relitc", "relitc-paper"])
def test_a_rows_result_does_not_depend_on_its_place(model, editor, recipe):
    texts = tiny.TEXTS[:6]
    forwards = relitc.explain(model, texts, editor=editor, recipe=recipe)
    backwards = relitc.explain(model, texts[::-1], editor=editor, recipe=recipe)[::-1]
    for record, index in zip(backwards, range(6), strict=True):
        record.index = index
    assert checks.without_times(forwards) == checks.without_times(backwards)


@pytest.mark.parametrize("confidence, edits", [(0.0, 2), (0.99, 3)])
def test_results_are_minimal_at_the_confidence_asked_for(editor, confidence, edits):
    record = explain_counts(HEAVY, editor, min_confidence=confidence)
    assert record.edited_probability >= confidence
    assert len(record.edits) >= edits
    for undone in record.edits:
        partly = checks.applied(HEAVY, [edit for edit in record.edits if edit != undone])
        assert confidence_in(partly) < max(0.5, confidence)


def test_a_longer_text_gets_a_surer_flip_and_says_so(editor):
    text = "we walked in today . " * 10 + "bad food , cold soup , good music"
    sure, smallest = (explain_counts(text, editor, min_confidence=p) for p in (None, 0))
    assert (len(smallest.edits), smallest.metrics["min_confidence"]) == (1, 0)
    assert 1 < len(sure.edits) <= 2 + 46 // 8
    assert sure.edited_probability >= sure.metrics["min_confidence"] >= 0.9
    for undone in sure.edits:
        partly = checks.applied(text, [edit for edit in sure.edits if edit != undone])
        assert confidence_in(partly) < sure.metrics["min_confidence"]


REVIEW = "we walked in today . " * 16 + "bad food , cold soup , awful music , dull staff"


def test_a_review_gets_a_sure_flip_with_no_word_to_spare(editor):
    record = explain_counts(REVIEW, editor)
    assert 2 < len(record.edits) <= 2 + 72 // 8
    assert record.edited_probability >= record.metrics["min_confidence"] >= 0.9995
    for undone in record.edits:
        partly = checks.applied(REVIEW, [edit for edit in record.edits if edit != undone])
        assert confidence_in(partly) < record.metrics["min_confidence"]


def test_a_review_has_several_counterfactuals(editor):
    found = explain_counts(REVIEW, editor, num_counterfactuals=3)["counterfactuals"]
    places = {frozenset(edit["start"] for edit in each["edits"]) for each in found}
    assert len(places) == 3


def test_a_review_still_flips_when_a_constraint_allows_few_changes(editor):
    text = "we walked in today . " * 16 + "bad food"
    record = explain_counts(text, editor, constraints=[LevenshteinEditDistance(10)])
    assert record.succeeded and len(record.edits) <= 2


def test_a_short_text_gets_a_second_edit_if_that_makes_the_flip_much_surer(editor):
    def by_words_left(texts):
        left = [("food" in text) + ("awful" in text) for text in texts]
        return [[0.0, (40.0, 0.1, -5.0)[count]] for count in left]

    sure, smallest = (
        relitc.explain(by_words_left, "the food was awful", editor=editor, min_confidence=p)[0]
        for p in (None, 0)
    )
    assert (len(smallest.edits), smallest.metrics["min_confidence"]) == (1, 0)
    assert (len(sure.edits), sure.metrics["min_confidence"]) == (2, 0.999)


@pytest.mark.parametrize("place", [0, -1])
def test_of_equally_sure_flips_a_short_text_gets_the_one_that_reads_best(
    editor, monkeypatch, place
):
    original, read = "the food was awful", []

    def any_edit_flips(texts):
        return [[9.0 * (text == original), 8.0 * (text != original)] for text in texts]

    def one_reads_well(_, texts):
        read.extend(text for text, _ in texts if text != original)
        return [1.0 if text in (original, read[place]) else 3.0 for text, _ in texts]

    monkeypatch.setattr("textattack_relitc.core.counterfactual.appraisal._losses", one_reads_well)
    [record] = relitc.explain(any_edit_flips, original, editor=editor)
    assert len(read) > 1 and record.edited == read[place]


def test_a_flip_that_reads_badly_sends_the_search_further_afield(editor, monkeypatch):
    original, readings = "we walked in and the food was really awful !", []

    def any_edit_flips(texts):
        return [[9.0 * (text == original), 8.0 * (text != original)] for text in texts]

    def only_the_second_reading_is_smooth(_, texts):
        readings.append([text for text, _ in texts])
        return [1.0 if text == original or len(readings) > 1 else 3.0 for text, _ in texts]

    losses = "textattack_relitc.core.counterfactual.appraisal._losses"
    monkeypatch.setattr(losses, only_the_second_reading_is_smooth)
    # With a confidence given, the search would otherwise end at its first flips.
    [record] = relitc.explain(any_edit_flips, original, editor=editor, min_confidence=0)
    assert len(readings) == 2 and record.edited in readings[1]


def test_the_editor_finds_words_out_of_place_awkward(model, editor):
    infilling = relitc.ConditionalInfilling(model, editor)
    document = Document.of("we walked in and the food was really awful !")
    fitting, misplaced = (Change(8, "great"),), (Change(2, "great"),)
    appraisal = Appraisal(document)
    appraisal.read(infilling.steering(document, 0, 1), [fitting, misplaced])
    assert appraisal.awkwardness(misplaced) > 1.5 * appraisal.awkwardness(fitting)


def test_of_equally_likely_words_the_one_nearest_the_old_comes_first(model, editor):
    infilling = relitc.ConditionalInfilling(model, editor)
    network, size = infilling.editor, len(infilling.editor.vocabulary.is_word)
    old, near = (network.tokenize(word)[0][0] for word in ("awful", "bread"))
    table = network.model.get_input_embeddings().weight.data
    table[near] = table[old]
    even = torch.zeros(1, size).index_fill(1, torch.tensor(old), -99.0)
    [options] = Steering(network, None, 0, 1, top_k=size).options([even], [(old,)])
    assert options[0].token == near


def test_a_word_can_be_deleted(editor):
    def by_length(texts):
        return [[2.0 * ("not" in text) + 2.0 * (len(text.split()) > 3), 1.5] for text in texts]

    [record] = relitc.explain(by_length, "I'm not a fan", editor=editor)
    assert record.edited == "I'm a fan"
    [fixed] = relitc.explain(by_length, "I'm not a fan", editor=editor, any_length=False)
    assert fixed.status == "failed" and fixed.reason and fixed.edited is None


def test_a_word_can_be_inserted(editor):
    def by_length(texts):
        return [[4.5, len(text.split())] for text in texts]

    [record] = relitc.explain(by_length, "the food was good", editor=editor)
    assert [edit["old"] for edit in record.edits] == [""]


def test_several_counterfactuals_edit_different_places(editor):
    record = explain_counts("bad food , cold soup , good music", editor, num_counterfactuals=3)
    found = record["counterfactuals"]
    assert len({tuple((e["start"], e["end"]) for e in each["edits"]) for each in found}) == 3
    assert found[0]["edited"] == record.edited
    for each in found:
        assert checks.applied(record.text, each["edits"]) == each["edited"]
        assert tiny.count_words([each["edited"]])[0][1] > 0.1


@pytest.mark.parametrize("recipe", ["relitc", "relitc-paper"])
@pytest.mark.parametrize("budget", [1, 2, 5])
def test_the_query_budget_holds(editor, recipe, budget):
    record = explain_counts(f"{HEAVY} , {HEAVY}", editor, query_budget=budget, recipe=recipe)
    assert record.queries <= budget
    assert record.status == "budget_exhausted" or (record.succeeded and budget > 1)


def test_protected_words_and_patterns_are_never_edited(editor):
    record = explain_counts(HEAVY, editor, protect=["AWFUL"], protect_patterns=[r"was c\w+"])
    assert record.succeeded
    assert {edit["old"].strip() for edit in record.edits}.isdisjoint({"awful", "cold"})


def test_a_text_that_is_all_protected_has_no_candidates(editor):
    assert explain_counts("bad food", editor, protect="bad food").status == "no_candidates"


def test_stock_constraints_hold(editor):
    stopwords = StopwordModification({"awful", "cold", "dull", "the", "was", "and"})
    record = explain_counts(HEAVY, editor, constraints=[stopwords])
    assert {e["old"].strip() for e in record.edits} <= {"food", "soup", "music", ""}
    for constraint in (LevenshteinEditDistance(2), MaxModificationRate(0.01)):
        assert not explain_counts(HEAVY, editor, constraints=[constraint]).succeeded


def test_a_long_text_is_edited_past_the_editors_window(editor):
    text = "we walked in today . " * 40 + "the food was awful"
    record = explain_counts(text, editor, min_confidence=0)
    assert record.succeeded and record.edits[0]["start"] > 700


def test_a_text_past_the_limit_is_skipped(editor):
    record = explain_counts("bad " * 30_000, editor)
    assert (record.status, record.queries) == ("skipped", 0)
    assert "100,000" in record.reason


def test_a_row_that_breaks_the_model_does_not_end_the_run(editor):
    def fragile(texts):
        if any("boom" in text for text in texts):
            raise RuntimeError("no booms")
        return tiny.count_words(texts)

    records = relitc.explain(fragile, ["boom", "bad food"], editor=editor)
    assert [record.status for record in records] == ["error", "succeeded"]
    assert "no booms" in records[0].reason


@pytest.mark.parametrize("recipe", [relitc.Relitc, relitc.RelitcBetti2023])
def test_any_unicode_text_gets_a_true_record(model, editor, recipe):
    attack = recipe.build(model, editor=editor, query_budget=40)

    @settings(derandomize=True, max_examples=80, deadline=None, database=None)
    @given(st.lists(st.text(max_size=5) | st.sampled_from([" bad ", " Good", "\n"]), max_size=6))
    def check(pieces):
        record = attack.attack("".join(pieces)).record
        assert record.text == "".join(pieces)
        assert record.status != "error", record.reason
        if record.succeeded:
            checks.assert_flip(model, record)

    check()


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"min_confidense": 0.9}, "Did you mean 'min_confidence'"),
        ({"min_confidence": 2}, "from 0 to 1"),
        ({"order": "random"}, "left-to-right"),
        ({"target": "neutral"}, "negative, positive"),
        ({"device": "nowhere"}, "device 'nowhere'"),
        ({"protect_patterns": "("}, "no regular expression"),
        ({"fields": ["premise"]}, "no field 'premise'"),
        ({"constraints": ["nonsense"]}, "Unknown constraint"),
    ],
)
def test_bad_options_name_the_cause(model, editor, options, cause):
    with pytest.raises(relitc.InputError, match=cause):
        relitc.explain(model, "bad food", editor=editor, **options)


def test_records_show_in_a_notebook_as_text(model, editor):
    records = relitc.explain(model, "<b>the food</b> was awful", editor=editor)
    for shown in (records._repr_html_(), records[0]._repr_html_()):
        assert "&lt;" in shown and "<b>" not in shown and "<ins" in shown
