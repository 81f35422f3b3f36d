import pytest

from tests.cast.pages import Pages


@pytest.fixture
def play(visto, omar, shop):
    return lambda agent: visto.visitor(
        agent, playground=omar.post(f"/agents/{agent}/playground").json()["ticket"]
    )


def trace(member, visitor):
    return member.get(f"/playground/{visitor.conversation}").json()["items"][::-1]


def test_the_guided_agents_steps_are_shown_and_its_request_is_rehearsed_and_marked(database, play, omar, shop):
    me = play("support")
    for text in (
        "Where is my order 48213?",
        "Where is my order 99999?",
        "Xylophones?",
        "I want a refund for 48213",
    ):
        me.say(text)
    request = me.submit("refund", order_id="48213", amount="5").approval
    read, refused, unsure, form, filed = trace(omar, me)
    assert [turn["moves"][0]["kind"] for turn in (read, refused, unsure)] == ["read", "refused", "unsure"]
    assert read["moves"][0]["result"]["status"] == "delivered"
    assert form["moves"] == [
        {"kind": "form", "name": "refund", "arguments": {"order_id": "48213"}, "result": None}
    ]
    assert [(one["id"], one["state"]) for one in filed["approvals"]] == [(request["id"], "pending")]
    assert omar.wait_for(omar.approve(request), "rehearsed")["channel"] == "playground"
    assert shop.refunds == []
    figures = omar.get("/insights").json()
    assert (figures["requests"], figures["unanswered"]) == (0, 0)


def test_a_models_calls_are_shown_as_text_with_credentials_hidden(visto, play, omar, model, shop):
    shop.orders["48213"] |= {"api_key": "from-the-shop", "status": "<b>sent</b>"}
    model.call("order_status", order_id="48213").call("refund", password="hunter22").say("Done.")
    me = play("helper")
    me.say("Where is 48213? My password is hunter22")
    [turn] = trace(omar, me)
    assert [move["name"] for move in turn["moves"]] == ["order_status", "refund"]
    assert turn["moves"][1]["result"].startswith("Invalid")
    page = (
        Pages(visto.url).sign_in(omar).get("/playground", agent="helper", conversation=me.conversation).text
    )
    assert "&lt;b&gt;sent" in page
    assert not any(secret in f"{turn}{page}" for secret in ("hunter22", "from-the-shop"))


def test_only_the_playgrounds_conversations_of_ones_own_agents_have_a_trace(visto, play, omar, visitor):
    limited, me = visto.member("lim@example.com", "editor", ["helper"]), play("support")
    me.say("Hello")
    visitor.say("Where is my order 48213?")
    assert omar.get(f"/playground/{visitor.conversation}").status_code == 404
    assert limited.get(f"/playground/{me.conversation}").status_code == 404
    assert limited.post("/agents/support/playground").status_code == 404
