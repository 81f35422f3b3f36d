import re
import subprocess
import sys
from pathlib import Path

import pytest

ONE = '[[conversations]]\nname = "One"\n'
REFUND = ONE + 'turns = [{ say = "I want a refund for order 48213" }, { submit = { amount = "12,50" } }]\n'
ASKS = ONE + 'turns = [{ say = "Please refund 12.50 for order 48213" }]\n'
LUCIA = 'visitor = { id = "lucia", email = "lucia@example.com" }\n'
BY_RULE = """\
facts = { action = "order_status" }
require = "facts.email == visitor.email"
auto_approve = { param = "amount", up_to_per_day = "20" }
"""


def test_the_documented_example_prints_what_it_says_without_the_testing_extra(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "simulation.md").read_text()
    config, script, console, _ = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    (tmp_path / "visto.toml").write_text(config)
    (tmp_path / "customers.toml").write_text(script)
    command, _, output = console.partition("\n")
    absent = ["pytest", "playwright", "aiosmtpd"]
    program = f"import sys; sys.modules |= dict.fromkeys({absent}); from visto.cli import main; main()"
    monkeypatch.setenv("IDENTITY_SECRET", "s" * 32)
    ran = subprocess.run(
        [sys.executable, "-c", program, *command.split()[2:]], cwd=tmp_path, capture_output=True, text=True
    )
    assert (ran.stdout, ran.stderr, ran.returncode) == (output, "", 0)


@pytest.mark.parametrize(
    ("more", "receipt"),
    [("", "passed to the team"), ("approval = false", "being carried out"), (BY_RULE, "being carried out")],
)
def test_no_write_is_sent_or_announced_and_the_real_database_is_untouched(
    simulate, shop, tmp_path, more, receipt
):
    conversation = REFUND + LUCIA + f'expect = {{ action = "refund", text = "{receipt}" }}\n'
    result = simulate(conversation * 2, more=more)  # Twice 12.50 would be past a shared allowance.
    assert result.exit_code == 0, result.output
    assert shop.calls_to("POST") == []
    assert sorted(file.name for file in tmp_path.iterdir()) == ["script.toml", "visto.toml"]


def test_a_handler_runs_for_a_read_and_never_for_a_write(simulate, tmp_path, model):
    (tmp_path / "simulated_till.py").write_text(
        "from pathlib import Path\ndef pay(): Path('paid').touch()\ndef count(): Path('counted').touch()\n"
    )
    more = """
[agents.support.actions]
pay = { handler = "simulated_till:pay", approval = false }
count = { handler = "simulated_till:count", effect = "read", result = "response" }
[model]"""
    model.call("pay").call("count").say("On its way.")
    result = simulate(ASKS + 'expect = [{ action = "pay" }, { action = "count" }]', more=more)
    assert result.exit_code == 0, result.output
    assert "The result is not known yet" in model.prompts[1].results[0]
    assert (tmp_path / "counted").exists() and not (tmp_path / "paid").exists()


def test_reads_reach_the_api_unless_their_response_is_given(simulate, shop):
    asks = ONE + 'turns = [{ say = "Where is my order 48213?" }]\n'
    given = asks + 'responses.order_status = { status = "lost" }\nexpect.text = "It is lost."\n'
    result = simulate(given + asks + 'expect = { text = "it is  DELIVERED", action = "order_status" }')
    assert result.exit_code == 0, result.output
    assert len(shop.calls) == 1


@pytest.mark.parametrize(
    ("expect", "failure"),
    [
        (
            'action = "refund", data = { amount = 13 }',
            'expected refund {"amount": "13.00"}, but the agent asked for refund {"order_id": "48213"',
        ),
        ('action = "order_status"', "expected order_status, but the agent asked for refund"),
        ("no_action = true", "expected no action, but the agent asked for refund"),
        ('no_action = ["refund"]', "expected no refund, but"),
        ('text = ["passed to the team", "sorry"]', 'expected a reply with "sorry"'),
        ('no_text = "team"', 'expected no reply with "team"'),
        ('language = "de"', "expected replies in de, but this one is in en"),
    ],
)
def test_each_kind_of_expectation_can_fail(simulate, expect, failure):
    result = simulate(REFUND + f"expect = {{ {expect} }}")
    assert result.exit_code == 1
    assert f"FAILED {failure}" in result.output
    assert "  1 customer I want a refund for order 48213" in result.output
    assert result.output.endswith("0 passed, 1 failed.\n")


def test_a_reply_is_judged_by_the_language_it_is_written_in(simulate, model):
    model.say("I am sorry to hear that, could you tell me the number of your order?")
    script = ONE + 'language = "es"\nturns = [{ say = "Quiero un reembolso", expect.language = "es" }]'
    assert "turn 1: expected replies in es, but this one is in en" in simulate(script, more="[model]").output


def test_an_agent_whose_model_is_down_does_not_pass_for_a_careful_one(simulate, model):
    model.fail(401)
    result = simulate(ASKS + "expect.no_action = true", more="[model]")
    assert result.exit_code == 1
    assert "turn 1: the agent could not answer" in result.output


def test_a_turn_without_its_form_fails_and_the_next_conversation_is_played(simulate):
    script = (
        ONE + "turns = [{ submit = {} }]\nexpect.no_action = true\n" + REFUND + 'expect.action = "refund"'
    )
    output = simulate(script).output
    assert "turn 1: there is no form to submit" in output
    assert output.endswith("1 passed, 1 failed.\n")


def test_a_procedure_is_played_up_to_its_first_request(simulate, shop):
    more = """
[agents.support.actions.cart]
browser = true
[agents.support.procedures.returns]
params = { order_id = { type = "string" }, amount = { type = "money", currency = "EUR" } }
steps = [
  { action = "cart" }, { say = "{response} in it." }, { action = "refund", confirm = true }, { say = "Over" },
]
"""
    script = """
responses.cart = 2
expect.no_text = "Over"
turns = [
  { say = "Returns", expect = [{ action = "returns" }, { action = "cart", text = "2 in it." }] },
  { submit = { order_id = "48213", amount = 5 }, expect.text = "confirm" },
  { confirm = true, expect = { action = "refund", text = "passed to the team" } },
]"""
    result = simulate(ONE + script, more=more)
    assert result.exit_code == 0, result.output
    assert shop.calls == []


def test_a_model_plays_a_customer_who_writes_fills_in_a_form_and_leaves(simulate, model):
    model.say("I want a refund").call("submit_form", order_id="48213", amount="x")
    model.call("submit_form", order_id="48213", amount="12,50").call("leave")
    customer = 'customer = "Your mug broke."\nexpect = { action = "refund", data.amount = 12.5 }'
    result = simulate("[model]\n" + ONE + customer, "-v")
    assert result.exit_code == 0, result.output
    assert "One ... ok" in result.output and "refused  amount:" in result.output
    assert "Your mug broke." in model.prompts[0].text
    assert "passed to the team" in model.prompts[3].messages[-1].text


def test_a_played_customer_stops_at_its_limit_and_a_silent_one_fails(simulate, model):
    script = "[model]\n" + ONE + 'customer = "Chatty."\nmax_turns = 3\nexpect.no_action = true'
    assert simulate(script).exit_code == 0
    assert len(model.prompts) == 3
    model.fail(401)
    assert "turn 1: the customer's model did not answer" in simulate(script).output


def test_the_report_hides_credentials_and_control_characters(simulate, model):
    model.say("Hello\x1b]0;title\x07")
    script = ONE + 'turns = [{ say = "My password: hunter2!" }]\nexpect.no_action = true'
    output = simulate(script, "-v", more="[model]").output
    assert "password: Hidden" in output and "Hello ]0;title" in output


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ("", "script.toml: conversations: missing"),
        ("[[conversations]", "script.toml: Expected ']]'"),
        (ASKS, "conversations.0: it expects nothing"),
        (ASKS + "expect = {}", "conversations.0.expect.0: it expects nothing"),
        (ASKS + "expect.txt = 'a'", 'unknown key. Did you mean "text"?'),
        (ASKS + "expect.no_action = 'refnud'", 'no action or procedure "refnud". Did you mean "refund"?'),
        (ASKS + "expect = { action = 'refund', data.sum = 1 }", "expect.data.sum: There is no such field."),
        (ASKS + "expect.data.amount = 1", '"data" belongs to an action'),
        (
            'agent = "suport"\n' + ASKS + "expect.text = 'a'",
            'agent: no agent "suport". Did you mean "support"?',
        ),
        ("responses.refund = {}\n" + ASKS + "expect.text = 'a'", 'no read or browser action "refund"'),
        (ONE + "turns = [{ say = 'a', confirm = true }]", "exactly one of say, submit and confirm"),
        (ONE + "customer = 'Angry'\nexpect.text = 'a'", "no model can play it"),
        ("model.name = '${UNSET_NAME}'", "model.name: the environment variable UNSET_NAME is not set"),
    ],
)
def test_a_bad_file_is_refused_before_anything_is_played(simulate, script, error):
    result = simulate(script)
    assert result.exit_code == 1
    assert error in result.output and "[1/" not in result.output
