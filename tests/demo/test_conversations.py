"""Whole conversations with the guided agent. `-s` prints the figures of docs/knowledge.md."""

from pathlib import Path

import pytest

from tests.cast.conversations import play, read
from visto.demo.shop.pages import TEXTS

FOLDER = Path(__file__).parent / "conversations"


@pytest.mark.parametrize("language", TEXTS)
def test_every_move(visto, shop, language):
    played = [play(visto, one) for one in read(FOLDER / "moves") if one["language"] == language]

    assert len(played) > 10
    assert [str(one) for one in played if one.missed or not one.ends_rightly] == []


@pytest.mark.visto({"limits.conversations_per_hour": 0})
@pytest.mark.parametrize("name", ["first", "second", "third"])
def test_conversations_end_rightly_and_file_nothing_unasked(visto, shop, name):
    played = [play(visto, one) for one in read(FOLDER / name)]
    right = [one for one in played if one.ends_rightly]
    whole = [one for one in right if not one.missed]
    print(f"{name}: {len(right)} of {len(played)} end rightly, and {len(whole)} are right in every turn")

    assert [str(one) for one in played if one.unasked] == []
    assert len(right) >= 0.9 * len(played) > 0
