import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

expect.set_options(timeout=20_000)

FINDINGS = """async () => {
  const rules = { "target-size": { enabled: true } };
  const { violations } = await axe.run({ resultTypes: ["violations"], rules });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => [id, node.html, node.failureSummary]));
}"""


@pytest.fixture
def inbox(visto, page, maya):
    """Maya's Approvals page. An uncaught error or a breach of the page's policy fails the test."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    inbox = visto.inbox(page, maya)
    expect(page.locator("body")).to_have_attribute("data-connected", "true")
    yield inbox
    assert faults == []


@pytest.fixture
def audit(page):
    """Checks the page as it is with axe-core, light and dark, and that it does not scroll sideways."""

    def audit():
        expect(page.locator("[aria-disabled], [data-busy]")).to_have_count(0)
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(FINDINGS) == [], (page.url, scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url

    return audit
