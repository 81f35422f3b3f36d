"""What goes on the wire: bodies, placeholders and credentials."""

from base64 import b64encode
from itertools import count

import pytest

from tests.approvals.execution.cast import FACTS, ask, refund_with, until, verdicts
from visto.testing import Visto

AWKWARD = 'a/../b?c=d&e#f "{order_id}" ü%20+'
OAUTH2 = {
    "type": "oauth2",
    "token_url": "https://id.example.invalid",
    "client_id": "me",
    "client_secret": "s3cret",
}


def auth(settings):
    return pytest.mark.visto({"connections.shop": {"headers": None, "auth": settings}})


@pytest.fixture
def send(maya, shop):
    """Files and approves a refund, and gives its call."""
    shop.on("POST", {})

    def send(visitor, **payload):
        refund = visitor.submit("refund", {"order_id": "48213", "amount": "12.50"} | payload).approval
        if refund["state"] == "unconfirmed":  # The same refund again.
            visitor.confirm(refund)
        maya.wait_for(maya.approve(refund), "succeeded")
        return shop.calls[-1]

    return send


@refund_with(
    facts=FACTS,
    params={"day": {"type": "date"}, "items": {"type": "list", "of": "integer"}, "gift": {"type": "boolean"}},
    body={
        "money": ["{amount}", "{amount.minor}", "{amount.text}", "EUR {amount}"],
        "others": ["{order_id}", "{day}", "{day.unix}", "{items}", "{gift}", 7],
        "who": [
            "{visitor.id}",
            "{visitor.email}",
            "{visitor.name}",
            "{visitor.claims.plan}",
            "{contact.phone}",
        ],
        "ours": {"total": "{facts.total}", "chat": "{conversation.id}", "key": "{idempotency_key}"},
        "braces": "{{order_id}}",
        "absent": "{reason}",
    },
)
def test_every_placeholder(visto, send):
    identity = visto.identity("lucia", email="lucia@example.com", name="Lucía", plan="gold")
    visitor = visto.visitor("support", identity=identity)
    visitor.ask({"type": "contact", "contact": {"phone": "+34 600"}})

    call = send(visitor, amount="19.90", day="2026-03-31", items=[1, 2], gift=False)

    assert call.body == {
        "money": [19.9, 1990, "19.90", "EUR 19.90"],
        "others": ["48213", "2026-03-31", 1774915200, [1, 2], False, 7],
        "who": ["lucia", "lucia@example.com", "Lucía", "gold", "+34 600"],
        "ours": {"total": 59.9, "chat": visitor.conversation, "key": call.headers["Idempotency-Key"]},
        "braces": "{order_id}",
    }


@refund_with(
    encoding="form",
    body={
        "amount": "{amount}",
        "metadata": {"why": "{reason}"},
        "lines": [{"order": "{order_id}"}],
        "now": True,
    },
)
def test_a_form_body_is_nested_and_escaped(visitor, send):
    call = send(visitor, reason=AWKWARD)

    assert call.headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert call.body == {
        "amount": "12.50",
        "metadata[why]": AWKWARD,
        "lines[0][order]": "48213",
        "now": "true",
    }


@refund_with(
    path="/refunds/{reason}/new?a={reason}",
    query={"b": "{reason}"},
    headers={"X-Reason": "{reason}"},
    body={"text": "<{reason}>"},
    params={"reason": {"required": True}},
)
def test_a_value_stays_where_it_is_put(visitor, send, shop):
    value, segments = f"{AWKWARD}\nX-Admin: 1", []
    shop.on("POST /refunds/{reason}/new", lambda call: segments.append(call.params["reason"]))

    call = send(visitor, reason=value)

    assert (segments, call.query, call.body) == ([value], {"a": value, "b": value}, {"text": f"<{value}>"})
    assert "X-Admin" not in call.headers and call.headers["X-Reason"].endswith("%0AX-Admin: 1")
    for dots in (".", ".."):
        assert visitor.submit("refund", order_id="48213", amount="1", reason=dots).error["code"] == "invalid"


@refund_with(facts=FACTS, body={"amount": "{facts.total}"})
def test_a_fact_that_is_missing_never_widens_the_call(visitor, shop):
    del shop.orders["48213"]["total"]

    assert ask(visitor).error["code"] == "unavailable"


def test_the_credentials_are_those_of_the_moment_of_sending(visto, visto_config, refund, maya, shop):
    visto.stop()
    settings = {"connections.shop": {"url": shop.url, "headers": {"Authorization": "Bearer new"}}}
    with Visto(visto_config, settings, database=visto.database, real=["connections.shop"]) as again:
        maya = again.member()
        assert maya.wait_for(maya.approve(refund), "succeeded")["version"] == 1

    assert [call.headers["Authorization"] for call in shop.calls] == ["Bearer new"]


def test_a_credential_that_the_target_echoes_is_not_kept(refund, maya, shop):
    shop.fail("POST /refunds", 401, {"error": "No such key: shop-token-for-tests"})

    failed = maya.wait_for(maya.approve(refund), "failed")

    assert failed["result"] == {"error": "No such key: Hidden"}
    assert len(shop.calls) == 1


@auth({"type": "basic", "username": "shop", "password": "pä:ss"})
def test_basic_authentication(visitor, send):
    assert send(visitor).headers["Authorization"] == f"Basic {b64encode('shop:pä:ss'.encode()).decode()}"


@pytest.fixture
def tokens(visto):
    numbers = count(1)
    visto.oauth.on("POST", lambda _: {"access_token": f"token-{next(numbers)}", "expires_in": 3600})
    return visto.oauth


@auth(OAUTH2 | {"scope": "refunds"})
def test_an_oauth2_token_is_kept_and_renewed_before_it_lapses(visto, visitor, send, tokens):
    calls = [send(visitor), send(visitor)]
    visto.clock.advance("59m")
    calls.append(send(visitor))

    assert [call.headers["Authorization"] for call in calls] == [f"Bearer token-{n}" for n in (1, 1, 2)]
    assert tokens.calls[0].body == {
        "grant_type": "client_credentials",
        "scope": "refunds",
        "client_id": "me",
        "client_secret": "s3cret",
    }


@auth(OAUTH2 | {"client_auth": "basic"})
def test_a_revoked_token_is_renewed_once(visitor, send, tokens, maya, shop):
    shop.fail("POST", 401)
    assert send(visitor).headers["Authorization"] == "Bearer token-2"
    assert tokens.calls[0].headers["Authorization"] == f"Basic {b64encode(b'me:s3cret').decode()}"

    shop.fail("POST", 401, times=99)
    maya.wait_for(maya.approve(ask(visitor, "5").approval), "failed")
    assert len(shop.calls) == 4


@auth(OAUTH2)
def test_without_a_token_nothing_was_sent_so_it_is_tried_again(refund, maya, shop, tokens):
    tokens.hang_up()
    tokens.fail(status=400, body={"error": "invalid_client"})

    done = until(maya, maya.approve(refund), state="succeeded")

    assert verdicts(done) == ["unsent", "unsent", "succeeded"]
    assert done["attempts"][1]["error"] == "the token address answered 400 without a token: invalid_client"
    assert len(shop.calls) == 1
