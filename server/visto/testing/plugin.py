"""The pytest plugin. It is loaded wherever Visto is installed, so its fixtures import what they need."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from visto.testing.server import Visto


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("visto_config", "The file that the `visto` fixture serves.", default="visto.toml")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "visto(settings, **options): change the `visto` fixture's server")
    # Registered late, so that it overrides pytest-playwright's fixture whichever plugin was loaded first.
    if config.pluginmanager.has_plugin("playwright"):
        config.pluginmanager.import_plugin("visto.testing.browser")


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
    with Visto(visto_config, *changes, **options) as server:
        yield server
