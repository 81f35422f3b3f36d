import pytest

from e2e.widget.site import Site, ask_for_refund

# Playwright loses its hold on a restored page, so the page itself reports what it shows.
REPORT = """
addEventListener("pageshow", ({ persisted }) => persisted && Visto("on", "approval:resolved", () => {
  const root = document.querySelector("visto-chat").shadowRoot;
  const all = (id) => [...root.querySelectorAll(`[data-testid=${id}]`)];
  const shown = {
    states: all("request").map((card) => card.dataset.state),
    outcomes: all("message").filter((message) => message.dataset.kind === "outcome").length,
    draft: all("composer")[0].value,
  };
  const headers = { "Content-Type": "application/json" };
  fetch("/restored", { method: "POST", headers, body: JSON.stringify(shown) });
}));
"""


@pytest.fixture
def caching_browser(browser_type, browser_type_launch_args):
    args = [*browser_type_launch_args.get("args", ()), "--enable-bfcache"]  # The headless shell needs asking.
    browser = browser_type.launch(
        **browser_type_launch_args | {"args": args}, ignore_default_args=["--disable-back-forward-cache"]
    )
    yield browser
    browser.close()


def test_a_page_restored_by_the_back_button_catches_up(visto, shop, maya, caching_browser):
    page = caching_browser.new_page()
    visto.site.on("POST /restored", {})
    chat = Site(visto, page).visit(script=REPORT)
    ask_for_refund(chat)
    chat.composer.fill("Half a thought")
    page.goto(f"{visto.site.url}/site.js")
    maya.wait_for(maya.approve(maya.pending()), "succeeded")

    page.evaluate("void setTimeout(() => history.back())")
    shown = visto.site.wait_for("POST /restored").body
    assert shown == {"states": ["succeeded"], "outcomes": 1, "draft": "Half a thought"}
