import pytest
from click.testing import CliRunner

from visto.cli import main

BASE = """
[connections.shop]
url = "https://shop.example.invalid"
[agents.a.actions.refund]
connection = "shop"
method = "POST"
path = "/refunds"
params.amount = { type = "money", currency = "EUR" }
[agents.a.actions.cart]
browser = true
[agents.a.actions.track]
link = "https://example.com/track/{id}"
params.id = { type = "string" }
"""
ACTION = "[agents.a.actions.x]\n"
PROCEDURE = '[agents.a.procedures.p]\nparams.amount = { type = "money", currency = "EUR" }\n'
LINK = 'link = "https://example.com"\n'


@pytest.fixture
def run(tmp_path):
    def run(text, *command):
        (file := tmp_path / "visto.toml").write_text(BASE + text)
        return CliRunner().invoke(main, [*command, "-c", str(file)])

    return run


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (ACTION + "browser = true\napproval = true", "x.approval: a browser action cannot require approval"),
        (ACTION + LINK + "approval = true", "x.approval: a link cannot require approval"),
        (ACTION + LINK + "confirm = true", "x.confirm: a link cannot require approval or confirmation"),
        (ACTION + 'browser = true\neffect = "write"', "x.effect: a browser action cannot be a write"),
        (ACTION + 'browser = true\nrequire = "response.ok"', "no response that can be trusted"),
        (ACTION + 'link = "https://{id}/"\nparams.id = { type = "string" }', "a fixed host"),
        (ACTION + 'link = "javascript:void(0)"', "http or https"),
        (ACTION + 'manual = true\nfacts = { action = "cart" }', "cannot give facts"),
        (PROCEDURE + 'steps = [{ action = "cart", approval = true }]', "cannot require approval"),
        (PROCEDURE + 'steps = [{ action = "cart" }, { action = "refund", when = "response.ok" }]', "forge"),
        (PROCEDURE + 'steps = [{ action = "refnud" }]', 'steps.0.action: no action "refnud". Did you mean'),
        (PROCEDURE + 'steps = [{ ask = ["amont"] }]', 'no param "amont". Did you mean "amount"?'),
        (PROCEDURE + 'steps = [{ say = "Hi", when = "visitor && !response.ok" }]', "Write !(a.b)"),
        (PROCEDURE + 'steps = [{ say = "{total}" }]', 'there is no "total"'),
        (PROCEDURE + 'steps = [{ say = "Hi", ask = ["amount"] }]', "exactly one of say, ask and action"),
        (PROCEDURE + 'steps = [{ action = "track" }]', '"track" needs "id"'),
        (PROCEDURE.replace("EUR", "USD") + 'steps = [{ action = "refund" }]', "as money in EUR"),
        ('[agents.a.procedures.refund]\nsteps = [{ say = "Hi" }]', "an action has this name too"),
    ],
)
def test_check_names_the_fault(run, text, error):
    result = run(text, "check")
    assert result.exit_code == 1
    assert error in result.output


def test_try_says_what_would_happen_in_the_page(run):
    assert "https://example.com/track/a%20b" in run("", "try", "a", "track", "id=a b").output
    assert "visitor's page" in run("", "try", "a", "cart").output
