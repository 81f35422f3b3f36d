"""Each provider's protocol, against a stand-in that is as strict as the provider."""

import json
from contextlib import closing

import pytest

from tests.agent import providers
from tests.agent.providers import KEY, StandIn, chunk, event, refusal, streamed
from tests.cast.pages import Pages
from visto.testing import Reply, Response, wait_until
from visto.testing.dialects import Anthropic, Google, Responses

TROUBLE = "Sorry, I am having trouble answering right now."
DATED = "?api-version=2024-10-21"
SERVERS = {
    "openai": (providers.openai, {"provider": "openai", "name": "gpt-5.6", "base_url": None}),
    "openai, responses": (providers.openai, {"name": "gpt-5.6", "base_url": "/v1", "api": "responses"}),
    "openai, chat": (providers.openai, {"name": "gpt-5.5", "base_url": None, "api": "chat"}),
    "a proxy to openai": (providers.openai, {"name": "gpt-5.5", "base_url": "/v1"}),
    "anthropic": (providers.anthropic, {"provider": "anthropic", "name": "claude-sonnet-5", "base_url": ""}),
    "azure": (providers.azure, {"provider": "azure", "name": "gpt-5.6", "base_url": ""}),
    "azure, dated": (providers.azure, {"provider": "azure", "name": "chat", "base_url": DATED}),
    "azure, from the portal": (
        providers.azure,
        {"name": "chat", "base_url": f"/openai/deployments/chat/chat/completions{DATED}"},
    ),
    "google": (providers.google, {"provider": "google", "name": "gemini-3-flash", "base_url": ""}),
    "mistral": (providers.mistral, {"provider": "mistral", "name": "mistral-small", "base_url": "/v1"}),
    "mistral as openai": (providers.mistral, {"name": "mistral-small", "base_url": "/v1"}),
    "ollama": (providers.alternating, {"provider": "ollama", "name": "gemma3", "base_url": ""}),
    "ollama as openai": (providers.alternating, {"name": "gpt-oss:20b", "base_url": "/v1"}),
    "deepseek as openai": (providers.alternating, {"name": "deepseek-chat", "base_url": "/v1"}),
    "openrouter": (providers.alternating, {"provider": "openrouter", "name": "a/b", "base_url": "/api/v1"}),
}
LIMITS = dict.fromkeys(("openai", "openai, responses", "azure"), "max_output_tokens") | {
    **dict.fromkeys(("openai, chat", "a proxy to openai"), "max_completion_tokens"),
    **dict.fromkeys(("azure, dated", "azure, from the portal"), "max_completion_tokens"),
    "google": "maxOutputTokens",
}


@pytest.fixture
def visto_options():
    return {"real": ["agents.helper.model"]}


@pytest.fixture
def server(monkeypatch):
    with closing(StandIn()) as stand_in:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{stand_in.url}/v1")
        yield stand_in


@pytest.fixture
def talk_to(server, visto, shop):
    def start(name, **more):
        server.rule, model = SERVERS[name]
        url = None if model["base_url"] is None else server.url + model["base_url"]
        visto.restart({"agents.helper.model": {"api_key": KEY, **model, "base_url": url, **more}})
        return visto.visitor("helper")

    return start


@pytest.mark.parametrize("name", SERVERS)
def test_a_refund_is_filed_after_two_messages_in_a_row(name, talk_to, server, monkeypatch):
    for prefix in ("OPENAI", "ANTHROPIC", "AZURE_OPENAI", "GOOGLE", "MISTRAL", "OLLAMA", "OPENROUTER"):
        monkeypatch.setenv(f"{prefix}_API_KEY", "from-the-environment")
    visitor = talk_to(name)
    stall = server.model.stall("Hi!")
    server.model.say("Yes?").call("refund", order_id="48213", amount=12.5).say("Asked.")
    visitor.send({"type": "message", "id": "m1", "text": "Hi"})
    visitor.send({"type": "message", "id": "m2", "text": "Hello"})
    wait_until(lambda: len([one for one in visitor.frames if one.get("id") == "m2"]), lambda: "the echo")
    stall.release()
    visitor.idle()

    turn = visitor.say("Refund 12.50 of 48213")

    assert server.refused == []
    assert (turn.approval["payload"]["amount"], turn.messages[-1]["text"]) == ("12.50", "Asked.")
    theirs = [said.text for said in server.model.prompts[2].messages if said.role == "user"]
    assert theirs == ["Hi\n\nHello", "Refund 12.50 of 48213"]
    assert f'"{LIMITS.get(name, "max_tokens")}": 8192' in json.dumps(server.calls[-1].body)
    assert not any("from-the-environment" in str(call.headers) for call in server.calls)


@pytest.mark.parametrize("name", ["anthropic", "azure", "google", "mistral", "ollama", "ollama as openai"])
def test_a_server_that_needs_no_key_gets_none_from_the_environment(name, talk_to, server, monkeypatch):
    for prefix in ("OPENAI", "ANTHROPIC", "AZURE_OPENAI", "GOOGLE", "GEMINI", "MISTRAL", "OLLAMA"):
        for suffix in ("API_KEY", "AUTH_TOKEN", "AD_TOKEN", "ADMIN_KEY"):
            monkeypatch.setenv(f"{prefix}_{suffix}", "leaked")
        monkeypatch.setenv(f"{prefix}_CUSTOM_HEADERS", "Gateway-Key: leaked\nauthorization: leaked")

    talk_to(name, api_key=None).say("Hello")

    assert ["leaked" in str(call.headers) for call in server.calls] == [False]


@pytest.mark.parametrize("name", ["openai", "anthropic", "google", "mistral", "ollama"])
def test_settings_reach_the_model(name, talk_to, server):
    talk_to(name, max_tokens=777, settings={"extra_headers": {"X-Team": "support"}}).say("Hello")

    assert (server.calls[0].headers["X-Team"], "777" in json.dumps(server.calls[0].body)) == ("support", True)


def test_anthropic_can_cache_what_all_visitors_share(visto, talk_to, server):
    talk_to("anthropic").say("How long does shipping take?")
    visto.clock.advance("1d")
    visto.visitor("helper", identity=visto.identity("l", agent="helper")).say(
        "¿Cuánto tarda el envío de mi pedido?"
    )

    first, second = (call.body for call in server.calls)
    assert (first["tools"], first["system"][0]) == (second["tools"], second["system"][0])
    assert "kitchenware" in first["system"][0]["text"]
    assert "cache_control" in first["system"][0]
    assert "cache_control" in first["messages"][-1]["content"][-1]


def test_eos_ends_a_reply_and_a_call(talk_to, server):
    function = {"name": "refund", "arguments": '{"order_id": "48213", "amount": 5}'}
    call = chunk(tool_calls=[{"index": 0, "id": "a", "type": "function", "function": function}])
    server.first = [streamed([call, chunk("eos")]), streamed([chunk(content="Asked."), chunk("eos")])]

    turn = talk_to("ollama as openai").say("Refund 5 of 48213")

    assert (len(turn.approvals), turn.messages[-1]["text"]) == (1, "Asked.")


OVERLOADED = {"type": "overloaded_error", "message": "Overloaded"}
STARTED = [*Anthropic().stream(Reply("Half a"), "m")][:4]


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("anthropic", [*STARTED, b"event: error\n" + event({"type": "error", "error": OVERLOADED})]),
        ("ollama", [chunk(content="Half a"), event({"error": {"type": "server_error", "message": "Busy"}})]),
        ("openrouter", [chunk(content="Half a"), event({"error": {"code": 502, "message": "Busy"}})]),
    ],
)
def test_overload_inside_a_stream_is_tried_again(name, events, talk_to, server):
    server.first = [streamed(events)]

    turn = talk_to(name).say("Hello")

    assert turn.text == "OK."
    assert "".join(frame["text"] for frame in turn.frames if frame["type"] == "delta") == "Half a"


@pytest.mark.parametrize("name", ["openai", "anthropic", "google", "mistral"])
def test_a_busy_provider_is_tried_once_more(name, talk_to, server):
    visitor = talk_to(name)
    server.first = [refusal(503, "Busy")] * 3

    assert [visitor.say("Hello").messages[0]["text"] for _ in range(2)] == [TROUBLE, "OK."]


HALF = "You can return it within 3"


@pytest.mark.parametrize(
    ("name", "events", "reason"),
    [
        ("ollama as openai", [chunk(content=HALF)], "without a finish reason"),
        ("ollama as openai", [chunk(content=HALF), chunk("length")], "Raise max_tokens"),
        ("ollama as openai", [chunk(content=HALF), chunk("content_filter")], "content_filter"),
        ("ollama as openai", [chunk(reasoning="Hm"), chunk("length")], "Raise max_tokens"),
        ("ollama as openai", [chunk(content=HALF * 800), chunk("stop")], "more than 20000"),
        ("mistral", [chunk(content=HALF)], "finish reason"),
        ("openrouter", [chunk(content=HALF)], "finish"),
        ("anthropic", [*Anthropic().stream(Reply(HALF), "m")][:-2], ""),
        ("anthropic", [*Anthropic().stream(Reply(HALF, end="length"), "m")], "Raise max_tokens"),
        ("openai", [*Responses().stream(Reply(HALF), "m")][:-1], ""),
        ("openai", [*Responses().stream(Reply(HALF, end="length"), "m")], "Raise max_tokens"),
        ("google", [*Google().stream(Reply(HALF), "m")][:-1], ""),
        ("google", [*Google().stream(Reply(HALF, end="length"), "m")], "Raise max_tokens"),
    ],
)
def test_a_cut_reply_is_not_passed_off_as_whole(name, events, reason, talk_to, server, caplog):
    server.first = [streamed(events)]

    turn = talk_to(name).say("How long can I return it?")

    assert (turn.messages[0]["text"], HALF in turn.text) == (TROUBLE, False)
    assert reason in caplog.text.partition("did not answer: ")[2]


@pytest.mark.parametrize("opening", ["", "<think>"])
def test_reasoning_is_not_stored(talk_to, server, opening):
    server.model.say(f"{opening}They may be a fraud.\n</think>\n\nIt takes two days.")

    assert talk_to("ollama as openai").say("How long?").text == "It takes two days."


QUESTION = "My card was charged twice, write to lucia@example.com"


@pytest.mark.parametrize("name", ["openai", "anthropic", "google", "mistral", "ollama as openai"])
def test_the_team_learns_the_providers_reason_and_nothing_private(name, talk_to, server, visto, maya, caplog):
    visitor, inbox = talk_to(name), Pages(visto.url).sign_in(maya)
    message = f'No such model for {KEY} (sk-conf****6789). It got "{QUESTION}" from lucia@example.com'
    server.first = [Response(404, {"error": {"message": message}, "input": QUESTION})]

    visitor.say(QUESTION)

    for text in (caplog.text, inbox.get("/conversations").text.partition("model-failure")[2][:1500]):
        assert "404" in text and "No such model for" in text
        assert [word for word in ("sk-conf", "6789", "charged", "lucia") if word in text] == []
    visitor.say("Hello")
    assert "model-failure" not in inbox.get("/conversations").text
