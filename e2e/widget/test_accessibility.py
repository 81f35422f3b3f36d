import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from e2e.widget.site import ask_for_refund, expect_line, part
from visto.testing import photo

FINDINGS = """async () => {
  const { violations } = await axe.run("visto-chat", {
    resultTypes: ["violations"],
    rules: { "target-size": { enabled: true } },
  });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => [id, node.html, node.failureSummary]));
}"""
# What a screen reader would say: text that is added inside a visible live region.
LISTEN = """(host) => {
  window.said = [];
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      const texts = document.createNodeIterator(node, NodeFilter.SHOW_TEXT);
      for (let text; (text = texts.nextNode()); ) {
        const region = text.parentElement?.closest("[aria-live], [role=log], [role=status], [role=alert]");
        if (region && region.ariaLive !== "off" && text.parentElement.checkVisibility()) said.push(text.data);
      }
    }
  }).observe(host.shadowRoot, { childList: true, subtree: true });
}"""
EVERY_FIELD = {
    "gift": {"type": "boolean", "required": False},
    "day": {"type": "date", "required": False},
    "kind": {"type": "string", "choices": ["broken", "late"], "required": False},
    "items": {"type": "list", "of": "string", "required": False},
}


def test_by_keyboard_alone_with_each_outcome_announced_once(site, maya, page):
    def outcomes_said():
        return [text for text in page.evaluate("said") if "approved" in text.lower() or "declined" in text]

    def ask(amount):
        keys.insert_text("I want a refund")
        keys.press("Enter")
        expect(chat.form).to_be_visible()
        for _ in range(6):
            keys.press("Shift+Tab")
        keys.insert_text("48213")
        keys.press("Tab")
        keys.insert_text(amount)
        keys.press("Enter")
        expect(page.locator("[data-kind=receipt]").last).to_contain_text(f"€{amount}.00")
        expect(page.get_by_role("textbox", name="Message")).to_be_focused()

    chat, keys = site.visit(), page.keyboard
    chat.root.evaluate(LISTEN)
    keys.press("Tab")
    expect(page.get_by_role("button", name="Open chat")).to_be_focused()
    keys.press("Enter")
    expect(chat.composer).to_be_focused()
    ask("5")
    maya.approve(maya.pending())
    expect(page.get_by_role("log")).to_contain_text("has been carried out")
    assert outcomes_said() == [first := "Your request was approved and has been carried out: Refund"]
    assert page.evaluate("said")[-4:] == ["Order number", "48213", "Amount", "€5.00"]

    ask("6")
    keys.press("Escape")
    expect(chat.launcher).to_be_focused()
    maya.reject(maya.pending())
    expect(chat.unread).to_have_text("1")
    keys.press("Space")
    expect(chat.outcome).to_be_visible()
    assert outcomes_said() == [first, chat.outcome.text_content()]

    ask("7")
    keys.press("Shift+Tab")
    keys.press("Shift+Tab")
    expect(chat.root.locator(":focus")).to_have_text("Withdraw")
    keys.press("Enter")
    chat.wait_for("withdrawn")
    expect(chat.composer).to_be_focused()


def test_history_can_be_read_but_is_not_announced(site, visto, page):
    identity = visto.identity("lucia")
    visto.visitor("support", identity=identity).submit("refund", order_id="48213", amount="5")
    chat = site.visit(identity=identity)
    chat.root.evaluate(LISTEN)
    chat.open().wait_for("pending")
    assert page.evaluate("said") == []
    assert "passed to the team" in page.locator("body").aria_snapshot()


# The screen is tall because axe-core measures contrast only where it can see.
@pytest.mark.browser_context_args(viewport={"width": 360, "height": 3000}, reduced_motion="reduce")
@pytest.mark.visto({"agents.support.actions.refund.params": EVERY_FIELD, "limits.message_chars": 200})
def test_axe_finds_nothing_in_any_state(site, visto, relay, maya, model, page):
    def expect_no_finding():
        if not page.evaluate("'axe' in window"):
            page.add_script_tag(content=AXE_SCRIPT)
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(FINDINGS) == [], scheme

    chat = site.visit()
    ask_for_refund(chat, amount="1")
    maya.approve(maya.pending())
    chat.wait_for("succeeded")
    ask_for_refund(chat, amount="2")
    part(chat, "close").click()
    maya.reject(maya.pending(), "Too late.")
    expect(chat.unread).to_be_visible()
    expect_no_finding()  # Closed, with a badge.

    ask_for_refund(chat, amount="3")
    expect(chat.say("I want a refund").submit(order_id="4").field("order_id")).to_be_focused()
    expect(chat.say("xyzzy").choices.first).to_be_visible()
    expect_no_finding()  # Cards, outcomes, a form with faults, and choices.

    visto.restart({"limits.messages_per_minute": 1, "agents.helper.actions.refund.confirm": True})
    model.call("refund", order_id="48213", amount=5)
    writing = model.stall("# Steps\n\n1. Read [this](https://example.com)\n2. Quote `RET-1`")
    page.set_viewport_size({"width": 1000, "height": 800})
    chat = site.visit(agent="helper", color="gold").open()
    expect_no_finding()  # Empty, on a desktop.
    chat.say("Refund 5 of 48213").wait_for("unconfirmed")
    expect(chat.typing).to_contain_text("RET-1")
    expect(part(chat.say("Again"), "retry")).to_be_visible()
    expect_no_finding()  # A confirmation, a reply in the making and a refused message.

    writing.release()
    expect(chat.messages("agent")).to_be_visible()
    latest = maya.get("/conversations", agent="helper").json()["items"][0]
    maya.post(f"/conversations/{latest['id']}/messages", {"text": "I am here."})
    expect(part(chat, "joined")).to_be_visible()
    relay.cut()
    expect_line(chat.say("Hello?").say("x" * 201), "offline")
    expect_no_finding()  # Markdown, a person, offline, sending and a warning.

    relay.mend()
    expect_line(site.visit(identity="not a JWT", temporary="").open(), "refused")
    expect_no_finding()  # A temporary chat, and a sign-in that failed.


@pytest.mark.browser_context_args(viewport={"width": 360, "height": 1500}, reduced_motion="reduce")
@pytest.mark.visto({"agents.support.actions.refund.params.photo": {"type": "file"}})
def test_axe_finds_nothing_in_files(site, page):
    chat = site.visit()
    expect(chat.attach(photo()).say("I want a refund").form.locator("canvas")).to_be_visible()
    expect(chat.attach(("bill.pdf", b"%PDF-1.7 %%EOF")).attachments.last).to_have_text("bill.pdf")
    page.add_script_tag(content=AXE_SCRIPT)
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(FINDINGS) == [], scheme
