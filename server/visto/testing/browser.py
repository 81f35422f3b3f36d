"""The part of the plugin that needs pytest-playwright."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from visto.testing.plugin import EARLY_CONTEXTS, SERVER

# With RenderDocument, Chromium 156 forgets to close a page that is just navigating, and Playwright then
# waits for ever. This switch replaces Playwright's own, so it repeats the two features which that enables.
FEATURES = (
    "--enable-features=RenderDocument:level/crashed-frame,"
    "CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies"
)


@pytest.fixture
def new_context(
    new_context: Callable[..., Any], request: pytest.FixtureRequest
) -> Iterator[Callable[..., Any]]:
    """In a test that has `visto`, a script tag for the file's `public_url` gets the test server."""
    early = request.node.stash[EARLY_CONTEXTS] = []

    def rerouted(**options: Any) -> Any:
        context = new_context(**options)
        if not (server := request.node.stash.get(SERVER, None)):
            early.append(context)
        elif server.production_url:
            server.reroute(context)
        return context

    yield rerouted
    early.clear()


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args: dict[str, Any], browser_type: Any) -> dict[str, Any]:
    """Fall back on a Chromium on PATH. A suite that has a browser to launch is left as it is."""
    is_chosen = browser_type_launch_args.keys() & {"channel", "executable_path"}
    names = ["chromium", "chromium-browser", "google-chrome"]
    if browser_type_launch_args.get("headless", True):
        names.insert(0, "chromium-headless-shell")  # It has no windows to build, so tests are quicker.
    found = next(filter(None, map(shutil.which, names)), None)
    if (
        found
        and browser_type.name == "chromium"
        and not (is_chosen or Path(browser_type.executable_path).exists())
    ):
        args = [FEATURES, *browser_type_launch_args.get("args", ())]
        return {**browser_type_launch_args, "executable_path": found, "args": args}
    return browser_type_launch_args
