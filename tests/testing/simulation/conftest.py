from contextlib import closing

import pytest
from click.testing import CliRunner

from tests.cast.shop import stock
from visto.cli import main
from visto.testing.api import Api
from visto.testing.model import Model

CONFIG = """
[connections.shop]
url = "${SHOP}"

[agents.support]
identity_secret = "a-secret-that-is-long-enough-for-tests"
notify.slack = "${SHOP}/slack"
notify.webhooks = [{ url = "${SHOP}/hooks", secret = "whsec_c2VjcmV0LXRoYXQtaXMtbG9uZy1lbm91Z2g=" }]

[agents.support.actions.order_status]
examples = ["Where is my order?"]
connection = "shop"
method = "GET"
path = "/orders/{order_id}"
params.order_id = { type = "string" }
public = true
answer = "It is {result.status}."

[agents.support.actions.refund]
examples = ["I want a refund"]
connection = "shop"
method = "POST"
path = "/refunds"
params.order_id = { type = "string" }
params.amount = { type = "money", currency = "EUR" }
"""
MODEL = 'provider = "openai"\nname = "scripted"\nbase_url = "${MODEL}/v1"\n'


@pytest.fixture
def shop():
    with closing(Api()) as api:
        yield stock(api)


@pytest.fixture
def model():
    with closing(Model()) as model:
        yield model


@pytest.fixture
def simulate(tmp_path, monkeypatch, shop, model):
    """`more` continues the refund's table. `[model]` in either file is the scripted one."""
    monkeypatch.chdir(tmp_path)

    def simulate(script, *flags, more=""):
        (tmp_path / "visto.toml").write_text(
            CONFIG + more.replace("[model]", f"[agents.support.model]\n{MODEL}")
        )
        (tmp_path / "script.toml").write_text(script.replace("[model]", f"[model]\n{MODEL}"))
        environment = {"SHOP": shop.url, "MODEL": model.url, "VISTO_DATABASE": "sqlite:///real.db"}
        return CliRunner().invoke(
            main, ["simulate", "script.toml", *flags], env=environment, catch_exceptions=False
        )

    return simulate
