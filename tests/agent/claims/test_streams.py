import asyncio

import pytest

from tests.agent.claims.shop import evidence
from visto.agent.claims import CheckedPieces, checking, clauses, vocabulary

TEXT = "It costs 12.50. I have refunded **12.50 €** for order no. 48213!\nSee example.com/help. Done. Bye"


def streamed(pieces, pause=None, is_whole=True):
    async def stream():
        take = CheckedPieces(shown.append, evidence())
        for piece in pieces:
            take(piece)
            if pause:
                await asyncio.sleep(pause)
        take.close(is_whole=is_whole)

    shown = []
    asyncio.run(stream())
    return "".join(shown)


def test_the_same_is_shown_however_the_stream_is_divided():
    for size in range(1, len(TEXT) + 1):
        pieces = [TEXT[start : start + size] for start in range(0, len(TEXT), size)]
        assert streamed(pieces) == "It costs 12.50. \nSee example.com/help. Bye", size


def test_a_slow_stream_shows_no_part_of_a_claim(monkeypatch):
    monkeypatch.setattr(checking, "PATIENCE", 0)
    pieces = ["Good", " news,", " your", " refund", " has", " been", " issued", ".", " Two", " days"]
    assert streamed(pieces, pause=0.01) == "Good news, your… Two days"


def test_a_sentence_that_was_cut_off_is_not_shown():
    assert streamed(["Hello. Your refund has been"], is_whole=False) == "Hello. "


@pytest.mark.parametrize("piece", ["has been refunded ", "refund 1 was sent, ", "ge", "and I asked "])
def test_the_work_grows_no_faster_than_a_sentence(monkeypatch, piece):
    searched, has, helper = [], vocabulary.Vocabulary.has, clauses._last_helper
    monkeypatch.setattr(
        vocabulary.Vocabulary,
        "has",
        lambda own, listed, text: searched.append(text) or has(own, listed, text),
    )
    monkeypatch.setattr(clauses, "_last_helper", lambda text, own: searched.append(text) or helper(text, own))

    def work(times):
        searched.clear()
        evidence().unfounded(piece * times)
        return sum(map(len, searched))

    assert work(800) < 4.5 * work(200)
