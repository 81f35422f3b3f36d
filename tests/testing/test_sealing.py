"""Nothing leaves a sealed server. One more stand-in plays the outside world, and must hear nothing."""

import re
from contextlib import closing
from typing import get_args

import pytest
from pydantic import BaseModel

from tests.cast.pages import Pages
from visto import Refused
from visto.config import Config
from visto.testing import Api, Visto


@pytest.fixture
def outside():
    with closing(Api()) as api:
        api.on("*", {"status": "outside"})
        yield api


@pytest.fixture
def visto_options(outside, monkeypatch):
    for variable in ("HTTP_PROXY", "ALL_PROXY", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(variable, outside.url)
    for variable in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
    oauth = {"type": "oauth2", "token_url": outside.url, "client_id": "id", "client_secret": "${CLIENT}"}
    hooks = [{"url": outside.url, "secret": "${HOOK_SECRET}"}]
    settings = {
        "connections.shop": {"url": outside.url, "headers": None, "auth": oauth},
        "mail": {"url": outside.url.replace("http", "smtp"), "from": "${SENDER}"},
        "agents.helper.notify": {"slack": outside.url, "webhooks": hooks},
        "agents.helper.model.base_url": outside.url,
        "agents.support.actions.pay": {
            "handler": "bank.never_imported:pay",
            "params": {"to": {"type": "string"}},
        },
    }
    return {"settings": settings}


def test_calls_tokens_prompts_mail_slack_and_webhooks_are_captured(visto, outside, shop, model, maya):
    model.call("refund", order_id="48213", amount=12.5).say("I have asked.")
    visitor = visto.visitor("helper")
    refund = visitor.say("Refund 12.50 of 48213").approval

    assert visto.mail.wait_for(maya.email).subject
    assert visto.slack.wait_for("POST /helper").body["text"]
    assert visto.webhooks.wait_for("POST /helper/0").body["type"] == "action_approval.requested"
    maya.approve(refund)
    visitor.outcome()
    assert shop.wait_for("POST /refunds").headers["Authorization"] == "Bearer stand-in-token"
    assert len(visto.oauth.calls_to("POST /shop")) == 1
    assert outside.calls == []


def test_an_mcp_server_is_stood_in_for(visto, outside):
    ask = {"connection": "desk", "tool": "ask", "effect": "read", "public": True, "result": "response"}
    visto.restart({"connections.desk.mcp": outside.url, "agents.support.actions.ask": ask})
    agent = visto.mcp("support")

    assert agent.result("ask").is_error
    assert 'ask got an error. Give it an answer: visto.api("desk").on("ask", …)' in visto.account()
    visto.api("desk").on("ask", {"open": True})
    assert agent.call("ask") == {"open": True}
    assert outside.calls == []


def test_a_handler_is_stood_in_for_and_can_refuse(visto, visitor, maya):
    def pay(to):
        if to == "nobody":
            raise Refused("No such account.")
        return {"paid": to}

    (bank := visto.handler("bank.never_imported:pay")).returns(pay)
    for to, ending in [("Lucía", "succeeded"), ("nobody", "failed")]:
        maya.approve(visitor.submit("pay", to=to).approval)
        assert visitor.outcome()["approval"]["state"] == ending
    assert bank.calls == [{"to": "Lucía"}, {"to": "nobody"}]


def test_a_production_sign_in_neither_locks_the_kit_out_nor_asks_the_provider(visto, outside, maya):
    oidc = {"issuer": outside.url, "client_id": "id", "client_secret": "${OIDC_SECRET}"}
    visto.restart({"sign_in": {"passwords": False, "oidc": oidc}})

    Pages(visto.url).get("/sign-in/oidc")

    assert maya.email in Pages(visto.url).sign_in(maya).get("/profile").text
    assert outside.calls == []


def test_only_a_part_named_as_real_is_left_open(visto_config, outside):
    settings = {"connections.shop.url": outside.url}
    with Visto(visto_config, settings, real=["connections.shop"]) as visto:
        assert visto.visitor().say("Where is my order 48213?").text == "Order 48213 is outside."
    with pytest.raises(ValueError, match=r'Did you mean "connections\.shop"'):
        Visto(visto_config, settings, real=["connections.shpo"])


def test_the_configured_database_is_never_opened(visto_config, tmp_path, monkeypatch):
    monkeypatch.setenv("VISTO_DATABASE", f"sqlite:///{tmp_path}/environment.db")
    with Visto(visto_config, {"server.database": f"sqlite:///{tmp_path}/file.db"}) as visto:
        assert visto.visitor().say("Hello").text
    assert list(tmp_path.iterdir()) == []


def test_no_setting_names_a_place_that_the_seal_does_not_know():
    def places(kind, key=""):
        if isinstance(kind, type) and issubclass(kind, BaseModel) and ".params" not in key:
            for name, field in kind.model_fields.items():
                yield from places(field.annotation, f"{key}.{name}")
        elif re.search(r"(url|host|endpoint|database|slack|handler|mcp)s?$", key):
            yield key[1:]
        for inner in get_args(kind):
            yield from places(inner, key)

    assert set(places(Config)) == {
        "server.public_url",
        "server.database",
        "mail.url",
        "slack",
        "slack.api_url",
        "mail.auth.token_url",
        "connections.url",
        "connections.mcp",
        "connections.auth.token_url",
        "agents.model.base_url",
        "agents.notify.slack",
        "agents.notify.webhooks.url",
        "agents.actions.handler",
    }
