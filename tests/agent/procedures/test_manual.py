import re
from pathlib import Path

import pytest


@pytest.fixture
def visto_config(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "procedures.md").read_text()
    (file := tmp_path / "visto.toml").write_text("\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)))
    return file


@pytest.fixture
def visto_options():
    return {}


def test_the_documented_procedure_works(lucia, maya, shop):
    visitor = lucia
    shop.on("POST /returns", {"return_code": "R-1"})
    visitor.say("I want to return my order")
    assert visitor.submit("returns", order_id="48214").text == "Order 48214 has not arrived yet."
    visitor.submit("returns", order_id="48213")
    request = visitor.submit("returns", reason="Too small").approval
    visitor.confirm(request)
    maya.approve(request["id"])
    visitor.wait_for("message", text="Please write R-1 on the parcel.")
