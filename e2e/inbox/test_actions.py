import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.notify.setting import MAIL
from visto.testing import Widget
from visto.testing.forms import fill
from visto.testing.locating import find

REFUND = "/agents/support/actions/refund"


def open_page(visto, page, member, path):
    visto.inbox(page, member)
    page.goto(f"{visto.url}/inbox{path}")
    expect(page.locator("body")).to_have_attribute("data-connected", "true")


def test_switches_take_effect_and_follow_a_colleague(visto, page, maya, omar):
    open_page(visto, page, omar, "/actions")
    row = find(page, "action", name="refund")
    approval = row.get_by_role("switch", name="Needs approval")

    page.once("dialog", lambda dialog: dialog.dismiss())
    approval.click()
    expect(approval).to_be_checked()
    assert omar.get(REFUND).json()["version"] == 0

    row.get_by_label("Expires after").select_option(label="4 hours")
    expect(find(row, "reset")).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    approval.click()
    expect(find(row, "needs-approval")).to_be_hidden()
    assert omar.get(REFUND).json()["switched"] == ["decide_within", "approval"]

    maya.http.patch(REFUND, json={"approval": True, "enabled": False})
    expect(approval).to_be_checked()
    expect(row.get_by_role("switch", name="Enabled")).not_to_be_checked()


def test_an_editor_makes_an_action_and_tries_it_in_the_playground(visto, page, omar, shop):
    shop.on("POST /orders/{id}/tip", {"ok": True})
    open_page(visto, page, omar, "/actions")
    find(page, "new-action").click()
    form = page.locator("#action-form")
    for _ in range(3):
        find(page, "add-param").click()
    page.get_by_role("button", name="Remove the field").nth(1).click()
    fill(form, {"name": "tip", "examples.en": "I want to tip the courier", "path": "/orders/{order}/tip"})
    fill(form, {"params.0.name": "order_id", "params.2.name": "amount", "params.2.type": "money"})
    find(page, "save-action").click()
    expect(form.locator("[data-fault]")).to_contain_text('Did you mean "order_id"?')
    fill(form, {"path": "/orders/{order_id}/tip"})
    find(page, "save-action").click()
    expect(find(find(page, "action", name="tip"), "needs-approval")).to_be_visible()

    page.get_by_role("link", name="Playground").click()
    expect((chat := Widget(page)).composer).to_be_visible()
    chat.say("I want to tip the courier")
    expect(find(page, "move", kind="form", name="tip")).to_be_visible()
    chat.submit(order_id="48213", amount="2,50")
    expect(find(page, "filed", state="pending")).to_be_visible()
    assert omar.approve(omar.pending())["channel"] == "playground"
    expect(find(page, "filed", state="rehearsed")).to_be_visible()
    assert shop.calls == []

    page.reload()
    expect(find(page, "turn")).to_have_count(2)
    find(page, "start-over").click()
    expect(find(page, "turn")).to_have_count(0)


def test_a_models_call_shows_while_its_reply_is_still_being_written(visto, page, omar, model, shop):
    model.call("order_status", order_id="48213").stall("It is")
    open_page(visto, page, omar, "/playground?agent=helper")
    expect((chat := Widget(page)).composer).to_be_visible()
    chat.say("Where is order 48213?")
    expect(find(page, "move", kind="tool", name="order_status")).to_contain_text("delivered")


def test_saving_the_form_keeps_everything_that_was_not_touched(visto, page, omar):
    definition = {
        "title": {"en": "Voucher", "de": "Gutschein"},
        "examples": {"es": ["Un vale", "Quiero un vale"]},
        "answer": {"fr": "Code {result.code}"},
        "params": {
            "order_id": {
                "type": "string",
                "pattern": "^[0-9]{5}$",
                "max_length": 5,
                "must_be_mentioned": True,
            },
            "amount": {"type": "money", "currency": "KWD", "min": "1.125", "max": "1000", "sensitive": True},
            "tags": {"type": "list", "of": {"type": "string", "choices": ["a", "b"]}, "required": False},
        },
        "connection": "shop",
        "method": "PUT",
        "path": "/vouchers",
        "body": {"of": "{visitor.id}", "rate": 0.5, "cents": "{amount.minor}"},
        "encoding": "form",
        "timeout": "5s",
        "approval": True,
        "approvers": ["owner", "editor"],
        "auto_approve": {"param": "amount", "up_to_per_day": "20.5"},
        "confirm": True,
        "decide_within": "90m",
        "facts": {"action": "order_status", "pick": "{total: response.total}"},
        "require": "params.amount <= facts.total",
        "reconcile": {"path": "/vouchers?key={idempotency_key}", "find": "response[0]"},
    }
    before = omar.post("/agents/support/actions", {"name": "voucher", "definition": definition}).json()
    open_page(visto, page, omar, "/actions/support/voucher")
    fill(page.locator("#action-form"), {"description": "New."})
    find(page, "save-action").click()
    expect(find(page, "action", name="voucher")).to_be_visible()
    after = omar.get("/agents/support/actions/voucher").json()
    assert after["definition"] == before["definition"] | {"description": "New."}


def test_a_half_filled_action_outlasts_going_back_and_asks_before_it_drops_approval(visto, page, omar):
    open_page(visto, page, omar, "/actions")
    find(page, "new-action").click()
    find(page, "add-param").click()
    typed = {"name": "tip", "path": "/tips", "params.0.name": "amount", "params.0.type": "money"}
    fill(page.locator("#action-form"), typed | {"approval": "never"})
    page.go_back()
    find(page, "new-action").click()
    expect(find(page, "restored")).to_be_visible()
    for name, value in typed.items():
        expect(page.locator(f'#action-form [name="{name}"]')).to_have_value(value)

    page.once("dialog", lambda dialog: dialog.dismiss())
    find(page, "save-action").click()
    assert omar.get("/agents/support/actions/tip").status_code == 404
    page.once("dialog", lambda dialog: dialog.accept())
    find(page, "save-action").click()
    expect(find(page, "action", name="tip")).to_contain_text("Runs without approval")
    assert omar.get("/agents/support/actions/tip").json()["definition"]["params"] == {
        "amount": {"type": "money", "currency": "EUR"}
    }
    find(page, "new-action").click()
    expect(page.locator('#action-form [name="name"]')).to_have_value("")


@pytest.mark.visto(MAIL)
def test_a_members_mail_gives_times_as_their_browser_does(visto, new_context, omar, visitor):
    page = new_context(timezone_id="Asia/Tokyo").new_page()
    open_page(visto, page, omar, "/insights")
    page.reload()
    visitor.submit("refund", order_id="48213", amount="5")
    assert " JST" in visto.mail.wait_for(to=omar.email).text


def test_the_audit_log_is_filtered_and_downloaded(visto, page, omar, refund):
    open_page(visto, page, omar, "/audit")
    omar.reject(refund)
    expect(find(page, "entry").first).to_have_attribute("data-event", "rejected")
    page.get_by_label("Who").fill(omar.email)
    find(page, "filter").click()
    expect(find(page, "entry")).to_have_count(1)
    with page.expect_download() as download:
        find(page, "export").click()
    _, line = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert f'"{omar.email}","rejected","{refund["id"]}","1"' in line


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_page_is_accessible_and_fits_the_screen(
    visto, new_context, omar, visitor, refund, width, scheme
):
    visitor.say("Do you sell xylophones?")
    omar.http.patch(REFUND, json={"decide_within": "1h"})
    page = new_context(locale="de", color_scheme=scheme, viewport={"width": width, "height": 900}).new_page()
    visto.inbox(page, omar)
    for path in ("actions", "actions/support", "actions/support/refund", "playground", "insights", "audit"):
        page.goto(f"{visto.url}/inbox/{path}")
        if path == "actions/support":
            find(page, "add-param").click()
        if path == "playground" and width == 1280:  # There the chat opens by itself.
            expect(Widget(page).composer).to_be_visible()
        page.evaluate("for (const folded of document.querySelectorAll('main details')) folded.open = true")
        found = Axe().run(page)
        assert found.violations_count == 0, f"{path}: {found.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
