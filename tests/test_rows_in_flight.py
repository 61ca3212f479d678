"""Rows in flight share the models' calls, and get the records that they would get alone."""

import dataclasses
import itertools
import json
import random

import pytest
import tiny
import torch

import textattack_relitc as relitc
from textattack_relitc.core.backends.compute import seeded
from textattack_relitc.core.backends.scheduler import fly, shared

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


def test_so_are_an_audits(small_audit):
    options = small_audit | {"explainer": "occlusion"}
    alone = relitc.audit(tiny.count_words, TEXTS[:3], **options)
    together = relitc.audit(tiny.count_words, TEXTS[:3], rows_in_flight=3, **options)
    assert exact(together) == comparable(alone)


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

    assert [result for result, _ in fly(job, [3, 0, 4], 3)] == [4, None, 3]


def test_each_row_has_its_own_random_numbers_gradient_mode_and_state():
    class Goal:
        row = None

    goal = Goal()

    def job(number):
        goal.row = number
        with seeded(number), torch.set_grad_enabled(number % 2 == 0):
            first = random.random()
            shared("echo", list, [number])
            return first, float(torch.rand(1)), torch.is_grad_enabled(), goal.row

    before = random.getstate()
    together = [result for result, _ in fly(job, range(6), 4, [goal])]
    assert (random.getstate(), goal.row, torch.is_grad_enabled()) == (before, None, True)
    assert together == list(map(job, range(6)))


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

    flight = fly(job, itertools.count(), 4)
    assert [result for result, _ in itertools.islice(flight, 30)] == list(range(30))
    flight.close()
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
