"""The browser tests have the same cast as the others, and nothing but the public kit under it."""

from tests.conftest import *  # noqa: F403
