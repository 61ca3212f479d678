"""Rows in flight share the models' calls, and get the records that they would get alone."""

import dataclasses
import itertools
import json
import random

import pytest
import tiny
import torch

import textattack_relitc as relitc
from textattack_relitc.core.backends.scheduler import interleave, shared
from textattack_relitc.core.backends.seeds import generators, own_generators, seeded

TEXTS = [*tiny.TEXTS[:6], "", tiny.TEXTS[0]]


def comparable(records):
    """Without the times, and with the numbers rounded."""
    plain = json.dumps([dataclasses.asdict(record) | {"seconds": 0} for record in records])
    return json.loads(plain, parse_float=lambda number: pytest.approx(float(number), abs=2e-2))


def exact(records):
    return json.loads(json.dumps([dataclasses.asdict(own) | {"seconds": 0} for own in records]))


@pytest.mark.parametrize("recipe", ["relitc", "relitc-paper"])
def test_the_records_are_those_of_one_row_at_a_time(model, editor, recipe):
    alone = relitc.explain(model, TEXTS, recipe=recipe, editor=editor)
    together = relitc.explain(model, TEXTS, recipe=recipe, editor=editor, rows_in_flight=5)
    assert any(record.succeeded for record in alone)
    assert exact(together) == comparable(alone)


@pytest.mark.parametrize("explainer", ["occlusion", "shap"])
def test_so_are_an_audits(small_audit, explainer, caplog):
    options = small_audit | {"explainer": explainer}
    alone = relitc.audit(tiny.count_words, TEXTS[:3], **options)
    together = relitc.audit(tiny.count_words, TEXTS[2::-1], rows_in_flight=3, **options)[::-1]
    for index, record in enumerate(together):
        record.index = index
    assert exact(together) == comparable(alone) and "one at a time" not in caplog.text


def test_rows_touch_neither_the_global_generators_nor_the_attack(editor):
    def state():
        return random.getstate(), torch.get_rng_state().tolist()

    def model(texts):
        seen.append(state())
        return tiny.count_words(texts)

    seen = []
    attack = relitc.RelitcBetti2023.build(model, editor=editor, explainer="shap")
    before, seen = state(), []
    assert any(record.succeeded for record in list(attack._records(TEXTS[:3], 3)))
    assert seen and all(each == before for each in seen)
    goal = attack.goal_function
    assert not hasattr(goal, "initial_attacked_text") and not goal.classifier.calls


@pytest.mark.parametrize("draws", [True, False])
def test_a_users_part_shares_batches_only_if_it_says_that_it_is_not_random(editor, draws, caplog):
    class Moody(relitc.Reader):
        def read(self, request, candidates):
            return [random.random() if draws else 0.5 for _ in candidates]

    if not draws:
        Moody.random = False
    options = {"editor": editor, "readers": [Moody()]}
    alone = relitc.explain(tiny.count_words, TEXTS[:4], **options)
    together = relitc.explain(tiny.count_words, TEXTS[:4], rows_in_flight=4, **options)
    assert exact(together) == comparable(alone)
    assert ("one at a time, since Moody" in caplog.text) == draws


def test_a_remote_function_is_called_less_often_and_within_its_batch_size(editor):
    def calls(**options):
        sizes = []

        def remote(texts):
            sizes.append(len(texts))
            return tiny.count_words(texts)

        relitc.explain(remote, tiny.TEXTS[:8], editor=editor, explainer="occlusion", **options)
        return [size for size in sizes if size > 1]  # a verdict is always sent alone

    assert len(calls(rows_in_flight=8)) < len(calls()) / 1.5
    assert max(calls(rows_in_flight=8, batch_size=20)) == 20


def test_each_row_keeps_to_its_own_cap(editor):
    options = {"editor": editor, "max_texts_sent": 40}
    alone = relitc.explain(tiny.count_words, TEXTS, **options)
    together = relitc.explain(tiny.count_words, TEXTS, rows_in_flight=12, **options)
    assert exact(together) == comparable(alone)


def test_only_the_row_at_fault_meets_an_error():
    def halves(numbers):
        return [12 // number for number in numbers]

    def job(number):
        try:
            return shared("halves", halves, [number])[0]
        except ZeroDivisionError:
            return None

    assert [result for result, _ in interleave(job, [3, 0, 4], 3)] == [4, None, 3]


def test_each_row_has_its_own_random_numbers_and_gradient_mode():
    def job(number, seeding=own_generators):
        with seeding(number), torch.set_grad_enabled(number % 2 == 0):
            first = generators().python.random()
            shared("echo", list, [number])
            second = float(torch.rand(1, generator=generators().torch))
            return first, second, torch.is_grad_enabled()

    together = [result for result, _ in interleave(job, range(6), 4)]
    assert torch.is_grad_enabled()
    assert together == [job(number, seeded) for number in range(6)]


def test_an_endless_input_is_read_only_a_little_ahead_and_rows_are_wound_up():
    started, ended = [], []

    def job(number):
        started.append(number)
        try:
            for _ in range(1 + number % 3):
                shared(number == 0, list, [number])  # the first row never has company
            return number
        finally:
            ended.append(number)

    rows = interleave(job, itertools.count(), 4)
    assert [result for result, _ in itertools.islice(rows, 30)] == list(range(30))
    rows.close()
    assert len(started) <= 30 + 16 and sorted(ended) == started


def test_the_command_resumes_with_another_number_in_flight(command, data, model, editor, tmp_path):
    output = tmp_path / "out.jsonl"
    flags = ["explain", data, "--model", model, "--editor", editor, "--output", output]
    assert command(*flags, "--limit", 2)[0] == 0
    assert command(*flags, "--resume", "--rows-in-flight", 4)[0] == 0
    assert [record.index for record in relitc.read_records(output)] == list(range(8))


def test_no_rows_in_flight_is_refused(model):
    with pytest.raises(relitc.InputError, match="rows_in_flight"):
        relitc.explain(model, "good", rows_in_flight=0)
