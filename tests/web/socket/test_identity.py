"""Verified visitors."""

import jwt
import pytest

OWN_ORDERS_ONLY = {"agents.support.actions.order_status.require": "response.email == visitor.email"}


def test_their_conversation_follows_them_to_another_device(database, visto, lucia):
    lucia.say("Hello")

    phone = visto.visitor(identity=visto.identity("lucia"))

    assert phone.conversation == lucia.conversation
    assert phone.messages == lucia.messages


def test_two_devices_share_the_conversation_before_its_first_message(visto, lucia):
    phone = visto.visitor(identity=visto.identity("lucia"))

    lucia.say("Hello")

    assert phone.wait_for("message", seq=1)["text"] == "Hello"


def test_an_anonymous_chat_is_kept_at_login_and_closed_to_its_old_token(database, visto, visitor, refund):
    signed_in = visto.visitor(token=visitor.token, identity=visto.identity("lucia"))

    assert signed_in.conversation == visitor.conversation
    assert signed_in.wait_for("approval")["id"] == refund["id"]
    assert visitor.closed() == 4001
    assert visto.visitor(token=visitor.token).conversation != signed_in.conversation


def test_a_token_never_opens_a_verified_conversation_alone_or_for_another(visto, lucia):
    lucia.say("Hello")

    for hello in ({}, {"identity": visto.identity("sam")}):
        stranger = visto.visitor(token=lucia.token, after=1, **hello)
        assert stranger.conversation != lucia.conversation
        assert stranger.messages == []


def test_a_bad_identity_is_refused_and_another_hello_may_follow(visto):
    secret = visto.config.agents["support"].identity_secret.get_secret_value()
    expiring = visto.identity("lucia", valid_for="1m")
    visto.clock.advance("2m")
    never = 4_000_000_000
    socket = visto.socket()

    for identity in (
        expiring,
        "not.a.jwt",
        jwt.encode({"sub": "lucia", "exp": never}, "another secret of thirty-two bytes!", "HS256"),
        jwt.encode({"sub": "lucia", "exp": never}, None, "none"),
        jwt.encode({"sub": "lucia"}, secret, "HS256"),
        jwt.encode({"exp": never}, secret, "HS256"),
        jwt.encode({"sub": "", "exp": never}, secret, "HS256"),
    ):
        assert socket.ask({"type": "hello", "identity": identity}).error["code"] == "bad_identity"

    assert socket.hello(identity=visto.identity("lucia"))["seq"] == 0


@pytest.mark.visto(OWN_ORDERS_ONLY)
def test_a_strangers_order_reads_like_a_missing_one(lucia):
    own, strangers, missing = (
        lucia.submit("order_status", order_id=id).text for id in ("48213", "77001", "99999")
    )

    assert own == "Order 48213 is delivered."
    assert strangers == missing
    assert "not possible" in strangers


@pytest.mark.visto(OWN_ORDERS_ONLY)
def test_two_missing_emails_never_pass_for_a_match(visto, shop):
    del shop.orders["48213"]["email"]

    for hello in ({}, {"identity": visto.identity("no-email")}):
        assert visto.visitor(**hello).submit("order_status", order_id="48213").error["code"] == "not_allowed"
    assert shop.calls == []


@pytest.mark.visto(
    {
        "agents.support.actions.add_note.body": {
            "by": "{visitor.id} ({visitor.claims.plan})",
            "reply_to": "{contact.email}",
            "chat": "{conversation.id}",
        }
    }
)
def test_visitor_and_contact_fill_their_placeholders(visto, shop):
    visitor = visto.visitor(identity=visto.identity("lucia", plan="gold"))
    visitor.ask({"type": "contact", "contact": {"email": "told@example.com"}})

    visitor.outcome(visitor.submit("add_note", order_id="48213", text="Hi").approval)

    assert shop.notes == [
        {"by": "lucia (gold)", "reply_to": "told@example.com", "chat": visitor.conversation}
    ]


@pytest.mark.parametrize("audience", [None, "chat"])
def test_a_jwt_for_another_audience_is_refused(visto, audience):
    visto.restart({"agents.support.identity_audience": audience} if audience else {})
    socket = visto.socket()

    for aud in ("billing", ["billing", "chatter"], [], "", {"chat": 1}):
        error = socket.ask({"type": "hello", "identity": visto.identity("lucia", aud=aud)}).error
        assert (error["code"], "aud" in error["message"]) == ("bad_identity", True)


@pytest.mark.visto({"agents.support.identity_audience": "chat"})
@pytest.mark.parametrize("claims", [{"aud": "chat"}, {"aud": ["billing", "chat"]}, {}])
def test_a_jwt_for_this_audience_or_for_none_is_taken(visto, claims):
    assert visto.visitor(identity=visto.identity("lucia", **claims)).say("Hello").messages


def test_an_expiry_in_milliseconds_is_refused(visto):
    identity = visto.identity("lucia", exp=int(visto.clock().timestamp() + 60) * 1000)

    assert "milliseconds" in visto.socket().ask({"type": "hello", "identity": identity}).error["message"]


def test_nothing_is_taken_from_a_socket_whose_jwt_has_expired(visto, shop, maya):
    lucia = visto.visitor(identity=visto.identity("lucia", valid_for="5m"))
    lucia.say("Hello")
    visto.clock.advance("6m")

    assert lucia.submit("refund", order_id="48213", amount="12.50").error["code"] == "bad_identity"

    assert lucia.closed() == 4002
    assert lucia.reconnect(identity=visto.identity("lucia"))["seq"] == 2


def test_nothing_is_sent_to_a_socket_whose_jwt_has_expired_and_nothing_is_lost(database, visto, shop, maya):
    lucia = visto.visitor(identity=visto.identity("lucia", valid_for="5m"))
    refund = lucia.submit("refund", order_id="48213", amount="12.50").approval
    seen = len(lucia.frames)
    visto.clock.advance("6m")

    maya.reject(refund)

    assert lucia.closed() == 4002
    assert [frame["type"] for frame in lucia.frames[seen:]] == ["error", "idle"]
    lucia.reconnect(identity=visto.identity("lucia"))
    assert lucia.outcome(refund)["approval"]["state"] == "rejected"


@pytest.mark.visto(OWN_ORDERS_ONLY)
def test_a_fresh_jwt_keeps_the_socket_open_and_brings_its_claims(database, visto, shop):
    lucia = visto.visitor(identity=visto.identity("lucia", valid_for="5m", email="old@example.com"))
    lucia.say("Hello")

    lucia.ask({"type": "identify", "identity": visto.identity("lucia", email="lucia@example.com")})
    visto.clock.advance("6m")

    assert lucia.submit("order_status", order_id="48213").text == "Order 48213 is delivered."


def test_a_socket_cannot_change_whose_it_is(visto, lucia, visitor):
    for socket in lucia, visitor:
        turn = socket.ask({"type": "identify", "identity": visto.identity("sam")})
        assert turn.error["code"] == "bad_identity"
