"""The pytest plugin. It is loaded wherever Visto is installed, so its fixtures import what they need."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from visto.testing.server import Visto

SERVER = pytest.StashKey["Visto"]()
EARLY_CONTEXTS = pytest.StashKey[list[Any]]()
"""The browser contexts that a test has opened before its server."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("visto_config", "The file that the `visto` fixture serves.", default="visto.toml")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "visto(settings, **options): change the `visto` fixture's server")
    # Registered late, so that it overrides pytest-playwright's fixture whichever plugin was loaded first.
    if config.pluginmanager.has_plugin("playwright"):
        config.pluginmanager.import_plugin("visto.testing.browser")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """The script is checked here. In the fixture, the test would count as passed, with an error."""
    __tracebackhide__ = True
    try:
        yield
    except Exception as error:
        if server := item.stash.get(SERVER, None):
            with suppress(Exception):  # The test may have broken the server.
                for line in server.account():
                    error.add_note(f"Visto: {line}")
        raise
    if server := item.stash.get(SERVER, None):
        server.model.check()


@pytest.fixture
def visto_config(pytestconfig: pytest.Config) -> Path:
    """The file that `visto` serves."""
    return pytestconfig.rootpath / str(pytestconfig.getini("visto_config"))


@pytest.fixture
def visto_options() -> dict[str, Any]:
    """Keyword arguments for `Visto`, for settings that come from other fixtures."""
    return {}


@pytest.fixture
def visto(
    request: pytest.FixtureRequest, visto_config: Path, visto_options: dict[str, Any]
) -> Iterator["Visto"]:
    """A real, sealed Visto with a throwaway database."""
    from visto.testing.server import Visto

    options = {**visto_options}
    changes = [options.pop("settings", {})]
    for mark in reversed([*request.node.iter_markers("visto")]):
        changes += mark.args
        options |= mark.kwargs
    if "base_url" in request.fixturenames and (site := request.getfixturevalue("base_url")):
        options["origins"] = [*options.get("origins", ()), site]
    with closing(Visto(visto_config, *changes, **options)) as server:
        request.node.stash[SERVER] = server
        for context in request.node.stash.get(EARLY_CONTEXTS, ()) if server.production_url else ():
            server.reroute(context)
        yield server
        del request.node.stash[SERVER]  # pytest keeps every test until the end.
