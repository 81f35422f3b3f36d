import pytest
from playwright.sync_api import expect

from visto.testing.inbox import InboxError

REFUND = "agents.support.actions.refund"
FACTS = {"action": "order_status", "pick": "{total: response.total, refunded: response.refunded}"}


def test_a_request_appears_by_itself_and_is_approved(inbox, page, lucia, shop):
    expect(inbox.pending_count).to_have_text("0")
    lucia.submit("refund", order_id="48213", amount="12.50")
    for shown in (
        "Refund",
        "48213",
        "€12.50",
        "Ana",
        "Verified: Lucía",
        "Expires in 24 hours",
        "POST /refunds",
    ):
        expect(inbox.request("refund")).to_contain_text(shown)
    expect(inbox.pending_count).to_have_text("1")
    expect(page).to_have_title("(1) Approvals · Visto")

    inbox.request().get_by_test_id("approve").dblclick()
    expect(inbox.decision(state="succeeded")).to_contain_text("Decided by maya@example.com")
    expect(inbox.pending_count).to_have_text("0")
    assert shop.refunds == [{"order_id": "48213", "amount": 12.5}]


def test_a_ready_reason_reaches_the_visitor_in_their_language(visto, inbox, shop):
    visitor = visto.visitor("support", languages=["es"])
    refund = visitor.submit("refund", order_id="48213", amount="12.50").approval
    card = inbox.request()
    card.get_by_test_id("reject").click()
    card.get_by_test_id("reject-preset").select_option("The deadline for this has passed.")
    card.get_by_test_id("reject-submit").click()
    expect(inbox.decision(state="rejected")).to_contain_text("Reason: The deadline for this has passed.")
    assert "plazo" in visitor.outcome(refund)["text"]


def test_the_second_decision_is_told_so(visto, page, maya, omar, refund, shop):
    page.route_web_socket("**/live", lambda socket: None)  # So that the page does not hear of the first.
    inbox = visto.inbox(page, maya)
    omar.approve(refund["id"])
    with pytest.raises(InboxError, match=f"409: Already decided by {omar.email}"):
        inbox.reject(reason="Too much")
    expect(inbox.decision(state="succeeded")).to_contain_text(omar.email)
    expect(inbox.flash).to_contain_text("Already decided")
    assert len(shop.refunds) == 1


def test_an_edit_keeps_what_was_typed_until_it_fits_and_then_runs(refund, inbox, page, shop):
    card = inbox.request()
    with pytest.raises(InboxError, match="amount: "):
        inbox.edit({"amount": "900", "reason": "Only the lid"})
    expect(card.get_by_label("Amount")).to_have_attribute("aria-invalid", "true")
    expect(card.get_by_label("Reason", exact=False).last).to_have_value("Only the lid")
    expect(card.locator(".approve")).to_have_attribute("inert", "")
    card.get_by_label("Amount").fill("9,90")
    page.keyboard.press("Enter")
    expect(card.locator("del").first).to_have_text("€12.50")
    expect(card.get_by_test_id("changed")).to_be_hidden()
    inbox.approve()
    expect(inbox.decision(state="succeeded")).to_be_visible()
    assert shop.refunds == [{"order_id": "48213", "amount": 9.9, "reason": "Only the lid"}]


def test_a_change_under_the_members_eyes_takes_no_click_meant_for_the_old_data(refund, inbox, omar, shop):
    omar.edit(refund["id"], amount="50")
    card = inbox.request()
    expect(card.get_by_test_id("changed")).to_be_visible()
    card.get_by_test_id("approve").click()
    expect(inbox.flash).to_contain_text("has changed since you saw it")
    assert omar.approval(refund)["state"] == "pending"
    inbox.approve()
    omar.wait_for(refund, "succeeded")
    assert shop.refunds == [{"order_id": "48213", "amount": 50}]


def test_a_request_that_slides_under_the_pointer_is_not_approved(visitor, refund, inbox, page, omar):
    second = visitor.submit("refund", order_id="48214", amount="20").approval
    expect(inbox.request(id=second["id"])).to_be_visible()
    page.evaluate("""() => document.addEventListener("inbox:refreshed", () => {
      const buttons = document.querySelectorAll("[data-testid=approve]");
          const isNext = document.querySelector("#opened article").textContent.includes("48214");
          if (!isNext || document.body.dataset.sent) return;
      buttons[0].click();
      document.body.dataset.sent = document.querySelectorAll("[data-busy]").length;
    })""")
    inbox.reject(id=refund["id"])
    expect(page.locator("body")).to_have_attribute("data-sent", "0")
    assert omar.approval(second)["state"] == "pending"


def test_approving_waits_until_a_typed_change_is_saved_or_discarded(refund, inbox, omar, shop):
    card = inbox.request()
    card.get_by_test_id("edit").click()
    card.get_by_label("Amount").fill("5")
    card.get_by_test_id("edit").click()

    card.get_by_test_id("approve").click()

    expect(inbox.flash).to_contain_text("Save or discard")
    expect(card.get_by_label("Amount")).to_have_value("5")
    assert omar.approval(refund)["state"] == "pending"
    card.get_by_test_id("edit-discard").click()
    inbox.approve()
    assert shop.wait_for("POST /refunds").body["amount"] == 12.5


@pytest.mark.visto({f"{REFUND}.idempotent": True, f"{REFUND}.facts": FACTS})
def test_a_repeat_always_takes_a_confirmation(visto, refund, inbox, page, omar, shop):
    shop.fail("POST /refunds", 502)
    shop.fail("POST /refunds", 400)
    omar.wait_for(omar.approve(refund), "paused")
    visto.clock.advance("25h")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    card = inbox.open_approvals().request(state="paused")
    expect(card.get_by_test_id("checked")).to_contain_text("cannot ask about it")

    card.get_by_test_id("resolve-retry").click()

    assert asked == ["If it did happen, sending it again may do it twice. Send it again?"]
    assert (omar.approval(refund)["state"], len(shop.calls_to("POST"))) == ("paused", 2)


def test_a_switch_that_was_not_saved_goes_back(visto, inbox, page):
    page.goto(f"{visto.url}/inbox/actions")
    page.context.set_offline(True)
    switch = page.locator("#enabled-refund").get_by_role("switch")

    switch.click()

    expect(inbox.flash).to_be_visible()
    expect(switch).to_be_checked()


@pytest.mark.visto({f"{REFUND}.facts": FACTS})
def test_a_changed_record_and_a_repeat_are_marked(visto, refund, inbox, page, shop):
    expect(inbox.request().get_by_test_id("facts")).to_contain_text("59.9")
    shop.orders["48213"]["refunded"] = 40
    inbox.approve()
    facts = inbox.request(state="pending").get_by_test_id("facts")
    expect(facts.locator("ins, del")).to_have_text(["40.00", "0.00"])
    inbox.open_approvals(refund["id"])
    visto.visitor("support").submit("refund", order_id="48213", amount="12.5")
    expect(page.get_by_test_id("warning")).to_contain_text(["record has changed", "same data"])
    expect(page.get_by_test_id("step")).to_contain_text(["Requested", "Approved", "Returned to the team"])
    assert shop.refunds == []


@pytest.mark.parametrize(
    ("choice", "state", "calls"),
    [("succeeded", "succeeded", 1), ("failed", "failed", 1), ("retry", "succeeded", 2)],
)
def test_a_paused_request_is_resolved(refund, inbox, page, shop, choice, state, calls):
    shop.fail("POST /refunds", 502, {"error": "Upstream broke"})
    inbox.open_approvals(refund["id"]).approve()
    card = inbox.request(state="paused")
    expect(card.get_by_test_id("call")).to_contain_text(f"Idempotency-Key: {refund['id']}")
    expect(card.get_by_test_id("attempt")).to_contain_text("Upstream broke")
    inbox.resolve(choice, note="I rang the bank.")
    expect(inbox.request(state=state)).to_be_visible()
    expect(page.get_by_test_id("step").filter(has_text="I rang the bank.")).to_contain_text("maya@")
    assert len(shop.calls) == calls


@pytest.mark.visto(
    {"agents.support.actions.call_back": {"manual": True, "params": {"phone": {"type": "string"}}}}
)
def test_a_manual_action_is_done_by_hand(inbox, visitor, shop):
    request = visitor.submit("call_back", phone="555 0100").approval
    inbox.request().get_by_role("button", name="I have done it").click()
    assert visitor.outcome(request)["approval"]["state"] == "succeeded"
    assert shop.calls == []


def test_an_expired_request_leaves_the_list_and_is_filed_again(visto, refund, inbox, page):
    visto.clock.advance("24h")
    expect(inbox.expired).to_be_visible()
    inbox.request(state="expired").get_by_test_id("file-again").click()
    expect(inbox.request(state="pending")).to_contain_text("Filed by maya@example.com")
    expect(inbox.expired).to_have_count(0)
