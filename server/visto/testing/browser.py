"""The part of the plugin that needs pytest-playwright."""

import shutil
from pathlib import Path
from typing import Any

import pytest

# With RenderDocument, Chromium 156 forgets to close a page that is just navigating, and Playwright then
# waits for ever. This switch replaces Playwright's own, so it repeats the two features which that enables.
FEATURES = (
    "--enable-features=RenderDocument:level/crashed-frame,"
    "CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies"
)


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
