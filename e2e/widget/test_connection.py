import pytest
from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, ask_for_refund, expect_line, part
from tests.approvals.execution.cast import FACTS, refund_with

# Notes the pauses before reconnecting. The first eleven are left out, and the twelfth never ends.
NOTE_PAUSES = """
window.pauses = [];
const later = setTimeout;
window.setTimeout = (run, delay) => {
  if (!`${run}`.includes("#connect")) return later(run, delay);
  return later(run, pauses.push(delay) < 12 ? 0 : 3_600_000);
};
"""
NOTE_HANGING_UP = """
window.WebSocket = class extends WebSocket {
  close() { window.hungUp = true; super.close() }
};
"""
NOTE_SILENCE = """
window.lines = window.unanswered = 0;
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    lines++;
    this.addEventListener("message", ({ data }) => { if (JSON.parse(data).type === "pong") unanswered-- });
  }
  send(frame) { if (JSON.parse(frame).type === "ping") unanswered++; super.send(frame) }
};
"""
NOTE_ACKS = """
window.acks = [];
window.WebSocket = class extends WebSocket {
  send(frame) { if (JSON.parse(frame).type === "ack") acks.push(frame); super.send(frame) }
};
"""


def test_what_happens_while_the_line_is_cut_appears_without_a_reload(site, relay, maya):
    chat = site.visit()
    ask_for_refund(chat)
    relay.cut()
    expect(chat.connection).to_contain_text("Reconnecting")
    expect(part(chat.withdraw(), "warning")).to_contain_text("There is no connection")
    maya.wait_for(maya.approve(maya.pending()), "succeeded")

    relay.mend()
    chat.wait_for("succeeded")
    expect(chat.messages(kind="outcome")).to_have_count(1)
    expect(chat.messages(kind="receipt")).to_have_count(1)
    expect(part(chat, "warning")).to_have_text("")


def test_a_line_that_dies_silently_is_noticed_and_nothing_is_sent_twice(site, relay, maya, page):
    def expect_it_noticed_within(seconds):
        page.clock.run_for(seconds * 1000)
        assert page.evaluate("hungUp")

    def stall():
        page.evaluate("hungUp = false")
        relay.stall()

    page.clock.install()
    chat = site.visit(script=NOTE_HANGING_UP)
    ask_for_refund(chat)
    stall()
    maya.wait_for(maya.approve(maya.pending()), "succeeded")
    expect_it_noticed_within(23)
    chat.wait_for("succeeded")

    stall()  # This message reaches Visto, and its acknowledgement is lost.
    chat.say("How long does shipping take?")
    expect(chat.messages("visitor").last).to_have_attribute("data-status", "sending")
    expect_it_noticed_within(8)
    expect(chat.messages("agent").last).to_contain_text("2 to 4 working days")
    chat.say("What are your opening hours?")
    expect(chat.messages("agent").last).to_contain_text("from 9 to 17")
    expect(chat.messages().filter(has_text="does shipping take")).to_have_count(1)


@refund_with(facts=FACTS)
def test_a_form_that_waits_for_a_slow_api_keeps_its_line(site, shop, page):
    page.clock.install()
    chat = site.visit(script=NOTE_SILENCE)
    stall = shop.stall("GET /orders/{id}")
    chat.say("I want a refund").submit(order_id="48213", amount="12.50")
    stall.wait_until_reached()

    for _ in range(2):
        page.wait_for_function("unanswered === 0")
        page.clock.run_for(15_000)
    page.wait_for_function("unanswered === 0")
    stall.release()

    chat.wait_for("pending")
    assert page.evaluate("lines") == 1
    assert len(shop.calls_to("GET /orders/{id}")) == 1


@pytest.mark.visto({"mail": {"url": "smtp://mail.example.invalid", "from": "visto@example.com"}})
def test_an_outcome_that_a_dead_line_swallowed_is_mailed_and_one_that_arrived_is_not(
    visto, site, relay, maya
):
    chat = site.visit(identity=visto.identity("lucia", email="lucia@example.com"))
    ask_for_refund(chat)
    maya.reject(maya.pending())
    chat.wait_for("rejected")
    ask_for_refund(chat, amount="3.00")
    relay.stall()
    maya.wait_for(maya.approve(maya.pending()), "succeeded")

    visto.clock.advance("1m")
    assert "has been carried out" in visto.mail.wait_for("lucia@example.com").text


def test_an_outcome_is_acknowledged_again_on_a_new_line(site, relay, maya, page):
    chat = site.visit(script=NOTE_ACKS)
    ask_for_refund(chat)
    maya.reject(maya.pending())
    expect(chat.outcome).to_be_visible()
    relay.cut()
    relay.mend()
    page.wait_for_function("acks.length === 2 && acks[0] === acks[1]")


def test_pauses_grow_with_jitter_and_end_when_the_device_wakes(site, relay, page):
    chat = site.visit(script=NOTE_PAUSES).open()
    expect_line(chat, "online")
    relay.cut()
    page.wait_for_function("pauses.length >= 12")
    pauses = page.evaluate("pauses")
    assert pauses[0] <= 2_000
    assert all(7_500 <= pause <= 30_000 for pause in pauses[5:])
    assert len(set(pauses[5:])) > 1

    relay.mend()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect_line(chat, "online")


def test_the_draft_and_the_outbox_survive_being_offline_and_a_reload(site, relay, page, context):
    chat = ask_about_shipping(site.visit())
    context.set_offline(True)
    chat.say("What are your opening hours?")
    expect_line(chat, "offline")
    context.set_offline(False)
    expect(chat.messages("agent").last).to_contain_text("from 9 to 17")

    relay.cut()
    chat.say("First").say("Second").composer.fill("Half a thought")
    page.reload()
    expect(chat.open().composer).to_have_value("Half a thought")
    expect(chat.root.locator("[data-status=sending]")).to_have_text(["First", "Second"])

    relay.mend()
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(chat.root.locator("[data-status]")).to_have_count(0)
    expect(chat.messages("visitor")).to_contain_text(["shipping", "hours", "First", "Second"])
    expect(chat.messages("visitor")).to_have_count(4)


def test_a_site_that_is_not_listed_and_a_wrong_agent_are_told_what_to_change(site, page):
    site.visit(agent="nobody")
    assert "Check data-agent" in site.wait_to_hear("error")[0]["message"]
    expect(page.locator("visto-chat")).to_have_count(0)

    site.url = site.url.replace("127.0.0.1", "localhost")
    site.visit().open()
    (error,) = site.wait_to_hear("error")
    assert error["code"] == "bad_origin"
    assert site.url.removesuffix("/shop") in error["message"]


def test_a_chat_that_failed_to_load_opens_at_the_next_try(site, page):
    page.route("**/chat.js", lambda route: route.abort(), times=1)
    chat = site.visit()
    chat.launcher.click()
    assert site.wait_to_hear("error")[0]["code"] == "unavailable"
    ask_about_shipping(chat)
