import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)> [a](javascript:alert(1)) </textarea>\"'><b>{count} %s"


def test_the_page_says_that_it_is_cut_off_and_catches_up(visto, refund, inbox, page):
    visto.stop()
    expect(page.locator("#offline")).to_be_visible()
    visto.clock.advance("24h")
    visto.start()
    expect(page.get_by_test_id("expired")).to_be_visible()
    expect(inbox.pending_count).to_have_text("0")
    expect(page.locator("#offline")).to_be_hidden()


def test_a_line_that_goes_silent_is_replaced(visto, page, maya, visitor):
    lines = []
    page.clock.install()
    page.route_web_socket(
        "**/live", lambda line: lines.append(line) or (lines[1:] and line.connect_to_server())
    )
    inbox = visto.inbox(page, maya)
    visitor.submit("refund", order_id="48213", amount="1")
    page.clock.fast_forward(11_000)
    expect(inbox.request()).to_be_visible()
    assert len(lines) > 1


def test_a_redraw_keeps_the_open_form_its_text_and_the_focus(visitor, refund, inbox, page):
    card = inbox.request(id=refund["id"])
    card.get_by_test_id("reject").click()
    card.get_by_test_id("reject-reason").fill("We have ")
    visitor.submit("refund", order_id="48214", amount="1")
    expect(inbox.request()).to_have_count(2)
    page.keyboard.type("paid")
    expect(card.get_by_test_id("reject-reason")).to_have_value("We have paid")
    visitor.withdraw(refund)
    expect(card).to_contain_text("Withdrawn")
    expect(card.get_by_test_id("reject-reason")).to_have_count(0)


def test_a_decision_that_cannot_be_sent_says_so_and_loses_nothing(visto, refund, inbox):
    card = inbox.request()
    card.get_by_test_id("reject").click()
    card.get_by_test_id("reject-reason").fill("We have paid")
    visto.stop()
    card.get_by_test_id("reject-submit").click()
    expect(inbox.flash).to_contain_text("The server did not answer")
    expect(card.get_by_test_id("reject-reason")).to_have_value("We have paid")


@pytest.mark.visto({"agents.support.actions.refund.facts": {"action": "order_status", "pick": "response"}})
def test_everyones_text_stays_text(visto, inbox, page, shop):
    shop.orders["48213"][MARKUP] = MARKUP
    visitor = visto.visitor("support", identity=visto.identity("x", name=MARKUP))
    visitor.say(MARKUP)
    refund = visitor.submit("refund", order_id="48213", amount="1", reason=MARKUP).approval
    for part in "data", "facts":
        expect(inbox.request().get_by_test_id(part)).to_contain_text(MARKUP)
    expect(inbox.request().locator("header")).to_contain_text(MARKUP)
    expect(page.locator('[name="payload.reason"]')).to_have_value(MARKUP)
    injected = page.locator('main :is(img, b, [href^="javascript"])')
    expect(injected).to_have_count(0)
    inbox.reject(reason=MARKUP)
    expect(inbox.decision()).to_contain_text(f"Reason: {MARKUP}")
    expect(injected).to_have_count(0)
    inbox.open_approvals(refund["id"])
    expect(inbox.messages.first).to_contain_text(MARKUP)
    expect(injected).to_have_count(0)
