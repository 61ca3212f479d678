"""Users' proposers and readers, borrowing, and the estimate that each row gets."""

import dataclasses
import math

import pytest
import tiny

import textattack_relitc as relitc

TEXT = "the food was awful"


class Offers(relitc.Proposer):
    def __init__(self, *texts):
        self.texts, self.requests = texts, []

    def propose(self, request):
        self.requests.append(request)
        return self.texts


class Likes(relitc.Reader):
    def __init__(self, word, score=1.0):
        self.word, self.score = word, score

    def read(self, request, candidates):
        return [self.score * (self.word in candidate.text) for candidate in candidates]


def explain(editor, text=TEXT, model=tiny.count_words, **options):
    return relitc.explain(model, text, editor=editor, explainer="occlusion", **options)[0]


def test_a_users_proposer_and_reader_decide_the_edit(editor):
    offers = Offers("the food was warm xyz")
    record = explain(editor, proposers=[offers], readers=[Likes("xyz")])
    assert record.edited == "the food was warm xyz"
    assert "Offers" in record.signature and "Likes" in record.signature
    [first, *_] = offers.requests
    assert (first.words[first.ranked[0]], first.source, first.target) == (
        "awful",
        "LABEL_0",
        "LABEL_1",
    )


def test_a_printed_attack_names_its_proposers_and_readers(model, editor):
    attack = relitc.Relitc.build(model, editor=editor, readers=[Likes("xyz")])
    assert "[EditorProposer(name=silent)]" in str(attack)
    assert "[Likes]" in str(attack) and " at 0x" not in str(attack)


def test_a_proposer_is_told_what_did_not_move_the_classifier(editor):
    offers = Offers("the soup was awful")
    explain(editor, proposers=[offers], good_enough=1)
    assert [request.rejected for request in offers.requests[:2]] == [(), ("the soup was awful",)]


@pytest.mark.parametrize(
    "offer, options",
    [
        ("the xyz was good", {"protect": "food"}),
        ("the food was good xyz да", {}),
        ("the food was good xyz", {"any_length": False}),
    ],
)
def test_an_offer_that_breaks_a_rule_is_dropped(editor, offer, options):
    record = explain(editor, proposers=[Offers(offer)], readers=[Likes("xyz")], **options)
    assert record.succeeded and "xyz" not in record.edited


def test_what_a_flip_does_not_need_is_restored(editor):
    def only_xyz(texts):
        return [[2.0, 9.0 * ("xyz" in text)] for text in texts]

    offers = Offers("a food was xyz")
    record = explain(editor, model=only_xyz, proposers=[offers], size_penalty=20)
    assert record.edited == "the food was xyz"


@pytest.mark.expects_errors
@pytest.mark.parametrize(
    "options, cause",
    [
        ({"proposers": [Offers(3)]}, "Offers.propose must return or yield strings"),
        ({"readers": [Likes("", math.nan)]}, "Likes.read must return a number from 0 to 1"),
    ],
)
def test_a_part_that_answers_wrongly_is_named(editor, options, cause):
    assert cause in explain(editor, **options).reason


def test_settings_are_frozen_and_stand_in_the_signature(editor):
    settings = relitc.SearchSettings(rounds=1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        settings.rounds = 2
    signature = explain(editor, settings=settings, size_penalty=2.5).signature
    assert "rounds=1" in signature and "size_penalty=2.5" in signature


def test_phrases_are_borrowed_from_a_file_of_examples(editor, command, tmp_path):
    (tmp_path / "m.py").write_text("model = lambda ts: [[2.0, 9.0 * ('refund' in t)] for t in ts]")
    examples = ["How do I get a refund?", "How do I refund 4111 1111?", "Close my account."]
    (tmp_path / "examples.txt").write_text("\n".join(examples))
    flags = [
        "--model-from-file",
        tmp_path / "m.py",
        "--editor",
        editor,
        "--output",
        tmp_path / "o.jsonl",
    ]
    flags += ["--text", "How do I delete my account?", "--examples", tmp_path / "examples.txt"]
    assert command("explain", *flags)[0] == 0
    [record] = relitc.read_records(tmp_path / "o.jsonl")
    assert "refund" in record.edited and "4111" not in record.edited
