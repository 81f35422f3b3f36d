"""The fixed cast, on the public kit.

Change a setting for one test with `@pytest.mark.visto({"agents.support.actions.refund.confirm": True})`.
Ask for `database`, and the test runs on SQLite and on PostgreSQL, as does its `visto`.
"""

from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.cast.live import listen  # noqa: F401
from tests.cast.machine import postgresql_cluster, with_browser
from tests.cast.shop import stock
from tests.cast.speed import *  # noqa: F403
from visto.cli import main
from visto.config.root import with_driver
from visto.testing.serving import empty_database, migrate


@pytest.fixture
def visto_config():
    return Path(__file__).parent / "cast" / "visto.toml"


@pytest.fixture
def visto_options(request):
    return {"database": request.getfixturevalue("database")} if "database" in request.fixturenames else {}


@pytest.fixture(scope="session")
def postgresql():
    with postgresql_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def migrated_template(postgresql):
    """The name of a database to copy, which is much quicker than migrating."""
    postgresql.run("CREATE DATABASE migrated")
    migrate(with_driver(postgresql.url("migrated")))
    return "migrated"


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """The address of an empty database, as visto.toml would have it.

    For `visto` it has its tables already, unless a released version's data is to be loaded first.
    """
    has_tables = "visto" in request.fixturenames and request.path.parent.name != "released"
    if request.param == "sqlite":
        if has_tables:
            (tmp_path / "visto.db").touch(mode=0o600)
            (tmp_path / "visto.db").write_bytes(empty_database())
        yield f"sqlite:///{tmp_path / 'visto.db'}"
    else:
        template = request.getfixturevalue("migrated_template") if has_tables else "template1"
        with request.getfixturevalue("postgresql").database(template) as url:
            yield url


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, browser_type):
    return with_browser(browser_type_launch_args, browser_type)


@pytest.fixture
def shop(visto):
    """The stand-in API, with `orders`, and the `refunds`, `cancellations` and `notes` that took effect."""
    return stock(visto.api("shop"))


@pytest.fixture
def model(visto):
    return visto.model


@pytest.fixture
def maya(visto):
    return visto.member("maya@example.com", "owner")


@pytest.fixture
def omar(visto):
    return visto.member("omar@example.com", "editor")


@pytest.fixture
def vera(visto):
    return visto.member("vera@example.com", "viewer")


@pytest.fixture
def visitor(visto, shop):
    """An anonymous visitor of the guided agent."""
    return visto.visitor("support")


@pytest.fixture
def lucia(visto, shop):
    """A verified visitor of the guided agent, who owns the orders 48213 and 48214."""
    return visto.visitor("support", identity=visto.identity("lucia", email="lucia@example.com", name="Lucía"))


@pytest.fixture
def refund(visitor):
    """The visitor's pending request for 12.50 of order 48213."""
    return visitor.submit("refund", order_id="48213", amount="12.50").approval


@pytest.fixture
def command():
    """Runs `visto` with these arguments, in this process."""

    def run(*arguments, **options):
        return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False, **options)

    return run


@pytest.fixture
def find():
    """The ids of the conversations that a member's list shows."""

    def ids(member, **query):
        response = member.get("/conversations", **query)
        assert response.status_code == 200, response.text
        return [item["id"] for item in response.json()["items"]]

    return ids
