"""What release 0.1.0 offered keeps working. `release_1/` holds its names, flags and files."""

import inspect
import re
from pathlib import Path

import pytest
import tiny

import textattack_relitc as relitc
from textattack_relitc.cli.main import main
from textattack_relitc.core.text.document import Document

RELEASE = Path(__file__).parent / "release_1"
NAMES = (RELEASE / "public_names.txt").read_text().splitlines()
FLAGS = dict(line.split(": ") for line in (RELEASE / "flags.txt").read_text().splitlines())
Kind = inspect.Parameter


def released_parameters(written):
    scope = {}
    exec(f"def released({written.replace('<factory>', '...')}: pass", scope)
    return list(inspect.signature(scope["released"]).parameters.values())


def parameters_of(thing):
    is_error = isinstance(thing, type) and issubclass(thing, Exception)
    return inspect.signature((lambda *args: None) if is_error else thing).parameters


@pytest.mark.parametrize("line", NAMES, ids=lambda line: line.partition("(")[0])
def test_a_released_name_takes_its_released_arguments(line):
    name, is_callable, written = line.partition("(")
    owner, _, member = name.partition(".")
    assert owner in relitc.__all__
    thing = getattr(getattr(relitc, owner), member) if member else getattr(relitc, owner)
    if not is_callable:
        assert not callable(thing)
        return
    released, now = released_parameters(written), parameters_of(thing)
    for place, was in enumerate(released):
        if was.kind in (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD):
            assert was.kind in [each.kind for each in now.values()]
            continue
        if was.kind is Kind.POSITIONAL_OR_KEYWORD:
            assert (list(now).index(was.name), now[was.name].kind) == (place, was.kind)
        if was.name != "measure":  # whose default now depends on the explainer
            assert was.default in (Kind.empty, ..., now[was.name].default)
    for added in set(now) - {was.name for was in released}:
        is_rest = now[added].kind is Kind.VAR_KEYWORD  # whose name no caller can use
        assert is_rest or now[added].default is not Kind.empty, f"{added} has become required"


@pytest.mark.parametrize("name", [name for name in FLAGS if name != "attack"])
def test_a_released_command_has_its_released_flags(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--help"] if name == "textattack-relitc" else [name, "--help"])
    assert set(FLAGS[name].split()) <= set(re.findall(r"--[a-z-]+", capsys.readouterr().out))


def test_the_methods_that_exposed_the_old_search_still_answer(model, editor):
    infilling, document = relitc.ConditionalInfilling(model, editor), Document.of("it was bad")
    assert infilling.word_scores(document)(["good", "awful"]).shape == (2, 2)
    steering = infilling.steering(document, 0, 1, last_resort=True)
    body = (*infilling.editor.tokenize("the food was")[0], infilling.editor.mask)
    [prediction] = steering.predict([body])
    old = tuple(infilling.editor.tokenize("bad")[0])
    [options] = steering.options([prediction[:, 0]], [old])
    assert infilling.editor.spell([options[0].token]) in tiny.GOOD
    assert relitc.IntegratedGradients().rough().steps == 8
