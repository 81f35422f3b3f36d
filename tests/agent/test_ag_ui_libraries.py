"""The manual's LangGraph example and Pydantic AI's adapter, each with a scripted model."""

import json
import runpy
import socket
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Thread

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route

from visto.testing import wait_until
from visto.testing.model import Model

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "langgraph_in_the_widget.py"


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        (thread := Thread(target=server.run, args=[[listener]])).start()
        wait_until(lambda: server.started, lambda: "the agent to start")
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/agent"
        server.should_exit = True
        thread.join()


def langgraph_app(model, monkeypatch):
    for name, value in {
        "OPENAI_BASE_URL": f"{model.url}/v1",
        "OPENAI_API_KEY": "k",
        "AGENT_KEY": "key",
    }.items():
        monkeypatch.setenv(name, value)
    return runpy.run_path(str(EXAMPLE))["app"]


def pydantic_ai_app(model, monkeypatch):
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.ui.ag_ui import AGUIAdapter

    agent = Agent(OpenAIChatModel("m", provider=OpenAIProvider(f"{model.url}/v1", "k")))

    async def run(request):
        return await AGUIAdapter.dispatch_request(request, agent=agent)

    return Starlette(routes=[Route("/agent", run, methods=["POST"])])


@pytest.fixture(params=[langgraph_app, pydantic_ai_app])
def its_model(request, monkeypatch):
    with closing(Model()) as model, serving(request.param(model, monkeypatch)) as url:
        settings = {"provider": "ag-ui", "base_url": url, "api_key": "key"}
        request.applymarker(
            pytest.mark.visto({"agents.helper.model": settings}, real=["agents.helper.model"])
        )
        yield model


@pytest.mark.filterwarnings("ignore:`get_config_jsonschema`")
def test_the_agent_looks_up_asks_for_a_refund_and_goes_on(its_model, visto, shop, maya):
    its_model.call("order_status", order_id="48213").call("refund", order_id="48213", amount=20)
    its_model.say("I have asked the team.").say("Two to four days.").say("Gladly.")
    visitor = visto.visitor("helper")

    refund = visitor.say("Refund 20 of 48213").approval
    assert "I have asked the team." in "".join(
        one["text"] for one in visitor.frames if one["type"] == "delta"
    )
    assert visitor.say("How long does shipping take?").text == "Two to four days."
    maya.wait_for(maya.approve(refund), "succeeded")
    visitor.outcome()
    assert visitor.say("Thank you").text == "Gladly."

    assert [call.body["amount"] for call in shop.calls_to("POST /refunds")] == [20]
    assert [*map(json.loads, its_model.prompts[1].results)] == [{"status": "delivered"}]
    last = its_model.prompts[-1].text
    for said in ("Refund 20 of 48213", "I have asked the team.", "Two to four"):
        assert last.count(said) == 1
    assert its_model.refused == []


def test_the_example_is_short():
    assert len(EXAMPLE.read_text().splitlines()) < 60
