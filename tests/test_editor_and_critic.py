"""The default search, with an editor whose answers are known and a critic that counts words."""

import pytest
import tiny

import textattack_relitc as relitc
from textattack_relitc.core.models import infiller
from textattack_relitc.search_methods import relitc_search

NAMES = ["negative", "positive"]


class Glossary:
    """An editor that replaces words: each lot of `swaps` makes one answer."""

    name = "glossary"

    def __init__(self, swaps):
        self.swaps, self.prompts = swaps, []

    def rewrites(self, prompts, beams):
        self.prompts += prompts
        return [{self._swapped(p.text, own): 0.0 for own in self.swaps} for p in prompts]

    def _swapped(self, text, swaps):
        for old, new in swaps.items():
            text = text.replace(old, new)
        return text


@pytest.fixture
def knows(monkeypatch):
    def teach(*swaps):
        glossary = Glossary(swaps)
        monkeypatch.setattr(relitc_search, "TrainedEditor", lambda: glossary)
        return glossary

    return teach


def explain(text, model=tiny.count_words, **options):
    return relitc.explain(model, text, **{"labels": NAMES, "explainer": "occlusion"} | options)[0]


def by_word(word):
    return lambda texts: [[2.0, 6.0 * (word in text)] for text in texts]


def test_the_critic_chooses_and_infilling_is_not_even_loaded(knows, monkeypatch):
    monkeypatch.setattr(infiller, "load_editor", None)
    glossary = knows({"awful": "good xyz"}, {"awful": "good"}, {"awful": "great", "cold": "warm"})
    record = explain("the food was awful and cold", by_word("g"))
    assert record.edited == "the food was great and warm"
    assert record.metrics["convincing"] > 0.9 and len(glossary.prompts) == 1
    assert not record.metrics["hole"] and not record.metrics["garbled"]


def test_relevance_then_tells_the_editor_where_to_edit_and_infilling_comes_last(knows, editor):
    glossary = knows({"food": "soup"})
    record = explain("the food was awful", editor=editor)
    assert [prompt.relevant for prompt in glossary.prompts[:2]] == [(), ("awful",)]
    assert record.edited.split()[-1] in tiny.GOOD


def test_the_editor_sees_the_two_nearest_examples_of_the_target(knows):
    glossary = knows({"awful": "good"})
    examples = ["the food was great", "lovely music", "the food is warm", "the food was bad"]
    explain("the food was awful", examples=examples)
    assert glossary.prompts[0].examples == ("The food was great", "The food is warm")


@pytest.mark.parametrize(
    "text, options",
    [
        ("the food was awful", {"labels": None}),
        ("the food was awful", {"label_model": "none"}),
        ("the food was awful", {"min_confidence": 0}),
        ("das Essen ist sehr awful und nicht gut", {}),
    ],
)
def test_where_the_editor_is_not_asked(knows, editor, text, options):
    glossary = knows({"awful": "good"})
    assert explain(text, editor=editor, **options).succeeded and not glossary.prompts


@pytest.mark.parametrize(
    "swap, hole, garbled, note",
    [
        ({"food": "music"}, True, False, "hole in the classifier"),
        ({"food": "music xyz"}, False, True, "garbled edit"),
        ({"awful": "music"}, False, False, "label unclear"),
    ],
)
def test_a_flip_is_a_hole_only_if_it_reads_well_and_keeps_its_label(
    knows, command, tmp_path, swap, hole, garbled, note
):
    knows(swap)
    record = explain("the food was awful", by_word("music"))
    assert (record.metrics["hole"], record.metrics["garbled"]) == (hole, garbled)
    (tmp_path / "m.py").write_text("model = lambda ts: [[2.0, 6.0 * ('music' in t)] for t in ts]")
    flags = ["--model-from-file", tmp_path / "m.py", "--labels", ",".join(NAMES)]
    assert note in command("explain", "--text", "the food was awful", *flags)[1]


def test_with_a_floor_a_row_fails_rather_than_give_a_hole(knows, editor):
    knows({"food": "music"})
    options = {"min_convincing": 0.5, "protect": "awful", "editor": editor}
    record = explain("the food was awful", by_word("music"), **options)
    assert record.status == "failed" and "convince a reader" in record.reason


def test_each_sentence_of_the_old_label_turns_and_no_other_and_the_markup_stays(knows):
    neutral = "We walked in and we walked out of the place today. " * 3
    text = f"The food was really awful today.<br /><br />{neutral}<i>The music was dull too.</i>"
    knows({"awful": "good", "dull": "warm"}, {"walked": "ran"}, {"dull": "warm", "<i>": ""})
    assert explain(text).edited == text.replace("awful", "good").replace("dull", "warm")


def flags_two_words(texts):
    return [[1.0, 2.0 * ("soup" in text) + 2.0 * ("awful" in text)] for text in texts]


def test_the_same_message_gets_another_verdict_in_several_steps(knows):
    glossary = knows({"awful": "good"}, {"awful": "bad"}, {"soup": "broth"})
    options = {"labels": ["fine", "flagged"], "keep_meaning": True, "any_length": False}
    record = explain("the soup was awful", flags_two_words, **options)
    assert (record.edited, record.edited_label) == ("the broth was bad", "fine")
    assert record.metrics["same_meaning"] > 0.9 and "convincing" not in record.metrics
    assert all(prompt.labels is None for prompt in glossary.prompts)


def test_a_message_that_cannot_be_kept_fails_and_says_so(knows):
    knows({"awful": "good"})
    record = explain("the soup was awful", keep_meaning=True)
    assert record.status == "failed" and "keep the meaning" in record.reason


@pytest.mark.parametrize("word, other", [("never", "always"), ("two", "some")])
def test_a_kept_meaning_keeps_negations_and_numbers(knows, word, other):
    knows({word: other})
    text = f"after the long day at the market we {word} saw the old cook and the waiter"
    record = explain(text, lambda ts: [[6.0 * (word in t), 2.0] for t in ts], keep_meaning=True)
    assert record.status == "failed"


@pytest.mark.parametrize(
    "slip, least, status",
    [("bat", None, "failed"), ("bat", 0, "succeeded"), ("baad", None, "succeeded")],
)
def test_the_critic_confirms_a_success_that_has_another_word(editor, tmp_path, slip, least, status):
    (tmp_path / "slips.dat").write_text(f"$bad\n{slip}\n")

    def moves_without_the_adjective(text, spans, label):
        return [(1.0 if "bad" in text else -1.0) * (at + 1) for at in range(len(spans))]

    [record] = relitc.audit(
        by_word("never"),
        "the food was really bad today",
        attack="misspelling",
        explainer=moves_without_the_adjective,
        misspellings=tmp_path / "slips.dat",
        similarity_model=editor,
        min_similarity=0.01,
        min_same_meaning=least,
    )
    assert record.status == status
    assert slip != "baad" or "same_meaning" not in record.metrics  # the critic was not asked


@pytest.mark.parametrize("likelier", ["good", "great"])
def test_of_equal_edits_the_editors_likelier_one_wins(knows, likelier):
    offers = {f"the food was {word}": -5.0 * (word != likelier) for word in ("good", "great")}
    knows().rewrites = lambda prompts, beams: [dict(offers) for _ in prompts]
    assert explain("the food was awful").edited == f"the food was {likelier}"


def test_once_the_critic_is_sure_it_reads_no_edit_that_is_no_smaller(knows, monkeypatch):
    knows(*({"awful": word} for word in tiny.GOOD))
    read, stock = [], tiny.CountingCritic._review
    monkeypatch.setattr(tiny.CountingCritic, "_review", lambda *a: read.append(a) or stock(*a))
    assert explain("the food was awful").succeeded and len(read) == 2 < len(tiny.GOOD)
