"""The scripted model, through the real clients of both providers."""

import subprocess
from contextlib import closing

import httpx2
import pytest

from tests.cast.commands import PYTHON
from visto.testing import Model, Reply, Tool

FAULTY = """
def test_misspelt(visto):
    visto.model.call("refnd").say("Done.")
    visto.visitor("helper").say("Refund 48213")

def test_no_answer(visto):
    request = visto.visitor().submit("refund", order_id="48213", amount=1).approval
    visto.member().wait_for(visto.member().approve(request), "succeeded")
"""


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


def test_a_misspelt_or_unused_step_is_named(visto, shop, model):
    model.call("refnd").call("refund", order="48213").call_all(Tool("wire", made_up=True)).say("No.").say(
        "Spare"
    )
    visto.visitor("helper").say("Refund 48213")

    with pytest.raises(AssertionError) as failure:
        model.check()

    tool, argument, unused = str(failure.value).splitlines()
    assert 'Did you mean "refund"?' in tool
    assert 'Did you mean "order_id"?' in argument
    assert "unused steps: say 'Spare'." in unused
    model.mistakes.clear()
    model.clear()


def test_pytest_fails_a_test_with_such_a_script_and_explains_other_failures(visto_config, tmp_path):
    (tmp_path / "test_mine.py").write_text(FAULTY)
    command = [PYTHON, "-m", "pytest", "-o", f"visto_config={visto_config}", "--tb=short"]

    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300).stdout

    assert "= 2 failed in" in report, report
    assert 'calls "refnd", which does not exist' in report
    assert 'Visto: POST /refunds got 404. Give it an answer: visto.api("shop")' in report
