import re
from pathlib import Path

from visto.assets import WIDGET
from visto.protocol import State

DOCS = (Path(__file__).parents[3] / "docs" / "widget.md").read_text()
LOADER, TYPES = (WIDGET / "loader.js").read_text(), (WIDGET / "visto.d.ts").read_text()


def between(start, end, text):
    return text.split(start)[1].split(end)[0]


def test_each_command_is_declared_and_documented():
    commands = set(
        re.findall(r"^    (\w+)[(:]", between("const commands = {", "\n  };", LOADER), re.MULTILINE)
    )
    assert len(commands) == 12
    assert set(re.findall(r'"(\w+)"', between("interface Api", "\n  }", TYPES))) == commands
    assert set(re.findall(r'Visto\("(\w+)"', DOCS)) == commands


def test_each_state_of_a_request_is_declared():
    assert set(re.findall(r'"(\w+)"', between("type State", ";", TYPES))) == set(State)
