"""The scripted model, through the real clients of both providers."""

from contextlib import closing

import httpx2
import pytest

from visto.testing import Model, Reply, Tool


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_it_follows_its_script(visto, shop, model, provider):
    visto.restart({"agents.helper.model.provider": provider})
    visitor = visto.visitor("helper")
    model.call_all(Tool("order_status", {"order_id": "48213"}), Tool("order_status", {"order_id": "48214"}))
    model.then(lambda prompt: Reply(f"I read {len(prompt.results)} orders."))

    assert visitor.say("Where are 48213 and 48214?").text == "I read 2 orders."
    assert visitor.say("And now?").text == "OK."
    assert {prompt.protocol for prompt in model.prompts} == {provider}
    assert "refund" in model.prompts[0].tools
    assert model.refused == []

    stall = model.stall("One moment")
    visitor.send({"type": "message", "id": "slow", "text": "Take your time"})
    stall.wait_until_reached()
    assert "One moment" not in [message["text"] for message in visitor.messages]
    stall.release()
    visitor.wait_for("message", text="One moment")


def test_like_a_provider_it_refuses_a_tool_call_without_its_result():
    history = [{"role": "assistant", "tool_calls": [{"id": "call_1"}]}, {"role": "user", "content": "Hello?"}]
    with closing(Model()) as model:
        body = {"model": "any", "stream": True, "messages": history}
        answer = httpx2.post(f"{model.url}/v1/chat/completions", json=body, trust_env=False, timeout=30)
    assert answer.status_code == 400
    assert "call_1" in model.refused[0]
