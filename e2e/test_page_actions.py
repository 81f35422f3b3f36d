"""Browser actions and link buttons, in a real page."""

import pytest
from playwright.sync_api import expect

ACTIONS = {
    "cart": {"title": "Show my cart", "browser": True, "answer": "Your cart holds {result.items} items."},
    "wait": {"title": "Wait for ever", "browser": True, "timeout": "1s"},
    "track": {
        "title": "Track my parcel",
        "link": "https://carrier.example/track/{order_id}",
        "params": {"order_id": {"type": "string"}},
    },
}
pytestmark = pytest.mark.visto({"agents.support.actions": ACTIONS})


def test_a_browser_action_runs_in_the_page_within_its_time_limit(visto, page):
    chat = visto.widget(page).open()
    page.evaluate("""() => {
      window.runs = 0;
      Visto("registerAction", "cart", async () => ({ items: 2 + window.runs++ }));
      Visto("registerAction", "wait", () => new Promise(() => {}));
    }""")
    chat.say("Show my cart")
    expect(chat.messages("agent").last).to_have_text("Your cart holds 2 items.")
    chat.say("Wait for ever")
    expect(chat.messages("agent").last).to_contain_text("That did not work on this page.")
    assert page.evaluate("runs") == 1


def test_a_link_button_opens_its_page_in_a_new_tab(visto, page, context):
    context.route("https://carrier.example/**", lambda route: route.fulfill(body="On its way"))
    chat = visto.widget(page).say("Track my parcel 48213")
    with page.expect_popup() as opened:
        chat.transcript.get_by_role("link", name="Track my parcel").click()
    expect(opened.value).to_have_url("https://carrier.example/track/48213")
    assert opened.value.evaluate("window.opener") is None
