import pytest

from tests.app.conftest import other  # noqa: F401


@pytest.fixture
def bot(visto, shop, omar):
    """An outside agent, with a token that omar has made for it."""
    return visto.mcp("support", name="Ticket agent", member=omar)
