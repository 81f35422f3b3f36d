import json
from datetime import timedelta

from tests.cast.live import heard_until

TYPING = {"type": "typing"}


def typed(member, visitor):
    return member.post(f"/conversations/{visitor.conversation}/typing")


def test_the_visitor_sees_a_member_typing_at_a_limited_rate(visto, omar, visitor, monkeypatch):
    visitor.say("Hello")
    before = omar.get(f"/conversations/{visitor.conversation}").json()
    monkeypatch.setattr("visto.db.throttle.PAUSE", timedelta(hours=1))
    start = len(visitor.frames)
    for _ in range(5):
        typed(omar, visitor).raise_for_status()
    assert omar.get(f"/conversations/{visitor.conversation}").json() == before
    visitor.say("Hello")
    assert [frame for frame in visitor.frames[start:] if frame["type"] == "typing"] == [TYPING]

    visto.clock.advance("1h")
    typed(omar, visitor)
    visitor.say("Hello")
    assert visitor.frames.count(TYPING) == 2


def test_only_a_member_who_may_reply_there_is_shown_typing(visto, vera, visitor):
    visitor.say("Hello")
    lena = visto.member("lena@example.com", "editor", ["helper"])
    assert [typed(member, visitor).status_code for member in (vera, lena)] == [403, 404]
    visitor.say("Hello")
    assert TYPING not in visitor.frames


def test_only_the_conversations_own_page_hears_its_visitor_typing(visto, listen, maya, visitor):
    visitor.say("Hello")
    lena = visto.member("lena@example.com", "editor", ["helper"])
    there, elsewhere = listen(maya, conversation=visitor.conversation), listen(maya)
    without_right = listen(lena, conversation=visitor.conversation)
    start = len(visitor.frames)
    visitor.send(TYPING | {"text": "my secret"})
    assert "secret" not in json.dumps(heard_until(there, f"visitor_typing:{visitor.conversation}"))

    later = visto.visitor("helper")
    later.submit("refund", order_id="48213", amount="1")
    for socket in elsewhere, without_right:
        assert "visitor_typing" not in heard_until(socket, f"conversation:{later.conversation}")
    assert visitor.frames[start:] == []
