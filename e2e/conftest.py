"""The browser tests have the same cast as the others, and nothing but the public kit under it."""

from playwright.sync_api import expect

from tests.conftest import *  # noqa: F403

expect.set_options(timeout=15_000)
