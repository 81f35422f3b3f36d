"""The part of the plugin that needs pytest-playwright."""

import shutil
from typing import Any

import pytest


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args: dict[str, Any], browser_type: Any) -> dict[str, Any]:
    """Use the Chromium on PATH, unless the suite asks for another browser."""
    is_chosen = browser_type_launch_args.keys() & {"channel", "executable_path"}
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found and browser_type.name == "chromium" and not is_chosen:
        return {**browser_type_launch_args, "executable_path": found}
    return browser_type_launch_args
