"""The `visto` fixture."""

import os
import subprocess
import sys
from datetime import timedelta

import pytest
from websockets import InvalidStatus

from visto.config import ConfigError
from visto.testing import ApiError, Visto

pytestmark = pytest.mark.visto({"agents.support.name": "Module", "limits.message_chars": 500})


def test_a_restart_keeps_the_address_the_data_and_the_stand_ins(database, visto, visitor, refund, maya, shop):
    visto.restart()
    visitor.reconnect()
    maya.approve(refund)
    assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
    assert len(shop.refunds) == 1


def test_the_clock_expires_a_request_and_an_identity(visto, visitor, refund, maya):
    identity = visto.identity("lucia", valid_for="1h")
    visto.clock.advance("23h")
    assert maya.approval(refund)["state"] == "pending"
    visto.clock.advance(timedelta(hours=1))

    assert visitor.outcome(refund)["approval"]["state"] == "expired"
    with pytest.raises(ApiError) as refusal:
        maya.approve(refund)
    assert (refusal.value.status, refusal.value.code) == (409, "expired")
    with pytest.raises(AssertionError, match="bad_identity"):
        visto.visitor(identity=identity)
    with pytest.raises(ValueError, match="only moves forward"):
        visto.clock.advance(timedelta(hours=-1))


@pytest.mark.visto({"agents.support": {"name": "Test", "actions": {"refund": None}}})
def test_the_nearest_marker_wins_and_none_removes_a_key(visto):
    agent = visto.config.agents["support"]
    assert (agent.name, visto.config.limits.message_chars) == ("Test", 500)
    assert "order_status" in agent.actions
    assert "refund" not in agent.actions


@pytest.mark.visto(origins=["http://localhost:3000/shop"])
def test_it_allows_the_tests_origins_and_no_other(visto):
    assert visto.visitor(origin="http://localhost:3000").conversation
    with pytest.raises(InvalidStatus):
        visto.visitor(origin="http://localhost:4000")
    visto.allow("http://localhost:4000")
    assert visto.visitor(origin="http://localhost:4000").conversation
    with pytest.raises(ValueError, match="Write a site in full"):
        visto.allow("localhost:5000")


def test_mistakes_are_named(visto, visto_config):
    with pytest.raises(LookupError, match='Did you mean "shop"'):
        visto.api("shpo")
    with pytest.raises(ConfigError, match=r"agents\.support\.nmae: unknown key"):
        Visto(visto_config, {"agents.support.nmae": "Ana"})
    with pytest.raises(OSError, match=r"Port \d+ cannot be used"):
        Visto(visto_config, port=int(visto.url.rpartition(":")[2]))


def test_the_plugin_does_no_harm_without_playwright(tmp_path):
    for missing in ("playwright", "pytest_playwright"):
        (tmp_path / f"{missing}.py").write_text(f"raise ModuleNotFoundError({missing!r})")
    (tmp_path / "visto.toml").write_text("[agents.support]")
    (tmp_path / "test_other_project.py").write_text("""
import sys

def test_nothing_is_loaded_until_asked():
    assert not {"visto.app", "sqlalchemy", "uvicorn"} & sys.modules.keys()

def test_all_but_browsers_works(visto):
    assert visto.visitor().say("Hello").text
""")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "visto"],
        cwd=tmp_path,
        env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (run.returncode, "= 2 passed" in run.stdout) == (0, True), run.stdout + run.stderr
