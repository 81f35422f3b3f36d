import pytest
from playwright.sync_api import expect

from e2e.widget.relay import Relay
from e2e.widget.site import Site


@pytest.fixture(autouse=True)
def no_uncaught_error(context):
    expect.set_options(timeout=20_000)
    errors = []
    context.on("weberror", lambda thrown: errors.append(thrown.error.message))
    yield errors
    assert errors == []


@pytest.fixture
def site(visto, shop, page):
    return Site(visto, page)


@pytest.fixture
def relay(visto, site):
    """The site loads Visto through it."""
    with Relay(visto.url) as relay:
        site.source = relay.url
        yield relay
