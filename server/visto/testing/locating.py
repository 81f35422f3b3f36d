"""Finding things on a page by their test id."""

from playwright.sync_api import Locator, Page

from visto.testing.waiting import TIMEOUT

PATIENCE = TIMEOUT * 1000


def find(within: Page | Locator, test_id: str, **data: str | None) -> Locator:
    # Not get_by_test_id: a suite may have pointed that at an attribute of its own.
    wanted = {"testid": test_id, **data}
    return within.locator("".join(f'[data-{name}="{value}"]' for name, value in wanted.items() if value))


def texts(found: Locator) -> list[str]:
    return [" ".join(text.split()) for text in found.all_inner_texts() if text.strip()]


def values(found: Locator, attribute: str) -> list[str]:
    read: list[str] = found.evaluate_all("(all, name) => all.map((one) => one.getAttribute(name))", attribute)
    return read
