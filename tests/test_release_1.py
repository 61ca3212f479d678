"""What release 0.1.0 offered keeps working, but for the breaks in the changelog.

`release_1/` holds its flags and files.
"""

import re
from pathlib import Path

import pytest

from textattack_relitc.cli.main import main

RELEASE = Path(__file__).parent / "release_1"
FLAGS = dict(line.split(": ") for line in (RELEASE / "flags.txt").read_text().splitlines())


@pytest.mark.parametrize("name", [name for name in FLAGS if name != "attack"])
def test_a_released_command_has_its_released_flags(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--help"] if name == "textattack-relitc" else [name, "--help"])
    assert set(FLAGS[name].split()) <= set(re.findall(r"--[a-z-]+", capsys.readouterr().out))
