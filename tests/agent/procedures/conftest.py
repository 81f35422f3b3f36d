"""Both of the cast's agents get a returns procedure."""

import pytest

from tests.agent.procedures.returns import ACTIONS, RETURNS, for_both


@pytest.fixture
def visto_options(visto_options):
    return {**visto_options, "settings": for_both({"procedures.returns": RETURNS, "actions": ACTIONS})}


@pytest.fixture
def shop(shop):
    shop.on("POST /labels", {"code": "L-7"})
    return shop


@pytest.fixture
def guest(visto, shop):
    """An anonymous visitor of the model agent."""
    return visto.visitor("helper")
