"""With several cores, rows overlap by default, and nothing but the time shows it."""

import contextvars
import threading

import checks
import pytest
import tiny
import torch

import textattack_relitc as relitc
from textattack_relitc.core.backends import cores, runners, turns

TEXTS = [*tiny.TEXTS[:10], "", tiny.TEXTS[0]]


@pytest.fixture
def threads(monkeypatch, tiny_exports):
    """Gives PyTorch two cores, and holds the threads on which the exported passes have run."""
    seen, stock, before = set(), runners.apart, torch.get_num_threads()

    def apart(work):
        return stock(lambda: (seen.add(threading.current_thread()), work())[1])

    monkeypatch.setattr(runners, "apart", apart)
    torch.set_num_threads(2)
    yield seen
    torch.set_num_threads(before)


def test_the_records_are_those_of_one_core(threads, model, editor):
    together = relitc.explain(model, TEXTS, editor=editor)  # which also exports, among the rows
    assert threading.main_thread() not in threads and torch.get_num_threads() == 2
    assert threads and not any(thread.is_alive() for thread in threads)
    torch.set_num_threads(1)
    alone = relitc.explain(model, TEXTS, editor=editor)
    assert any(record.succeeded for record in alone)
    assert checks.without_times(together) == checks.without_times(alone)


def test_a_model_sees_its_callers_context(threads, editor):
    tenant = contextvars.ContextVar("tenant")
    tenant.set(tiny.count_words)
    records = relitc.explain(lambda texts: tenant.get()(texts), TEXTS[:3], editor=editor)
    assert any(record.succeeded for record in records) and threading.main_thread() not in threads


def test_an_interrupted_run_gives_the_cores_back(threads, editor):
    def model(texts):
        if TEXTS[5] in texts:
            raise KeyboardInterrupt
        return tiny.count_words(texts)

    with pytest.raises(KeyboardInterrupt):
        relitc.explain(model, TEXTS, editor=editor)
    assert threads and not any(thread.is_alive() for thread in threads)
    assert torch.get_num_threads() == 2


@pytest.mark.parametrize(
    "rows, options, most_weights",
    [(1, {}, 1e9), (3, {"rows_in_flight": 1}, 1e9), (3, {"explainer": "lime"}, 1e9), (3, {}, 10)],
    ids=["one text", "told not to", "a random explainer", "a large classifier"],
)
def test_where_rows_do_not_overlap(
    threads, model, editor, monkeypatch, caplog, rows, options, most_weights
):
    monkeypatch.setattr(cores, "_MOST_WEIGHTS", most_weights)
    relitc.explain(model, TEXTS[:rows], editor=editor, **options)
    assert threads == {threading.main_thread()} and "one at a time" not in caplog.text


def test_a_thread_that_is_interrupted_while_it_waits_is_not_waited_for(monkeypatch):
    class Interrupting:
        def __enter__(self):
            raise KeyboardInterrupt

        def __exit__(self, *_):
            pass

    monkeypatch.setattr(turns, "_turn", Interrupting())
    with pytest.raises(KeyboardInterrupt), turns.turn():
        pass
    assert not turns._waiting
