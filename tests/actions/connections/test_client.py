"""How a call is authenticated, and how its reply is read."""

import asyncio
from base64 import b64decode
from contextlib import closing
from datetime import UTC, datetime
from urllib.parse import unquote_plus

import pytest

from visto.actions.connections import Call, Client, credentials, new_http_client
from visto.config import Connection
from visto.testing import Api, Response


@pytest.fixture
def api():
    with closing(Api()) as api:
        api.on("POST /token", {"access_token": "token-123456"})
        api.on("GET /order", {})
        yield api


def oauth2(api, **keys):
    return {
        "type": "oauth2",
        "token_url": f"{api.url}/token",
        "client_id": "me",
        "client_secret": "a+b/c%41",
        **keys,
    }


def get(api, auth=None):
    async def send():
        async with new_http_client() as http:
            client = Client({"shop": Connection(url=api.url, auth=auth)}, http, lambda: datetime.now(UTC))
            return await client.send(Call(connection="shop", method="GET", path="/order"), 10)

    return asyncio.run(send())


def test_a_token_is_asked_for_with_params_and_sent_in_the_named_header(api):
    get(api, oauth2(api, params={"audience": "https://api.example.com"}, header="X-Shopify-Access-Token"))

    asked, sent = api.calls
    assert asked.body["audience"] == "https://api.example.com"
    assert sent.headers["X-Shopify-Access-Token"] == "token-123456"
    assert "Authorization" not in sent.headers


def test_a_secret_in_basic_survives_the_servers_decoding(api):
    get(api, oauth2(api, client_auth="basic", client_id="urn:me"))

    pair = b64decode(api.calls[0].headers["Authorization"].removeprefix("Basic ")).decode()
    assert [unquote_plus(part) for part in pair.split(":", 1)] == ["urn:me", "a+b/c%41"]


def test_a_refused_token_gives_the_servers_reason_without_the_secret(api):
    api.fail(status=401, body={"error": "invalid_client", "error_description": "a+b/c%41\r\nhas expired\0"})

    reply = get(api, oauth2(api))

    assert (
        reply.error == "the token address answered 401 without a token: invalid_client (Hidden has expired)"
    )
    assert not reply.left


def test_a_token_can_be_tried_without_a_call(api):
    async def fault():
        async with new_http_client() as http:
            return await credentials.token_fault(http, Connection(url=api.url, auth=oauth2(api)).auth)

    assert asyncio.run(fault()) is None
    api.down()
    assert asyncio.run(fault()) == "the token address could not be reached (ConnectError)"


def test_an_echoed_credential_is_hidden_and_known_to_be(api):
    api.on("GET /order", {"link": "/pay?t=token-123456", "note": "pa55word", "city": "Köln"})

    reply = get(api, oauth2(api, header="X-Shop"))

    assert reply.body["link"] == "/pay?t=Hidden"
    assert reply.masks(reply.body["link"]) and not reply.masks(reply.body["city"])
    assert get(api, {"type": "basic", "username": "shop", "password": "pa55word"}).body["note"] == "Hidden"
    assert not get(api).masks("Hidden Valley Road")


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("; charset=ISO-8859-15", "iso-8859-15"),
        ('; charset="windows-1252"', "cp1252"),
        ("; charset=ISO-8859-1", "cp1252"),
        ("; charset=utf-16", "utf-16"),
        ("; charset=ISO-8859-1", "utf-8-sig"),
        ("; charset=zlib", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_a_reply_is_read_in_its_declared_charset(api, declared, encoding):
    content = '{"text": "Köln, 12 €"}'.encode(encoding)
    api.on("GET /order", Response(200, content, {"Content-Type": f"application/json{declared}"}))

    assert get(api).body == {"text": "Köln, 12 €"}
