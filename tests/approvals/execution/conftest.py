import pytest

from visto.testing import Visto


@pytest.fixture
def other_node(visto, visto_config, shop):
    """A second server on the same database and shop, with a clock of its own."""
    settings = {"connections.shop.url": shop.url}
    with Visto(visto_config, settings, database=visto.database, real=["connections.shop"]) as node:
        yield node
        shop.release()


@pytest.fixture
def paused(refund, maya, shop):
    """The shop has paid the refund, and its reply was lost."""
    shop.hang_up("POST /refunds")
    maya.approve(refund)
    return maya.wait_for(refund, "paused")
