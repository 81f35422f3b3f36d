import pytest
from playwright.sync_api import expect

from visto.testing.inbox import InboxError

REFUND = "agents.support.actions.refund"
PHONE = {"viewport": {"width": 340, "height": 2600}, "locale": "de", "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 2600}}
# The screens are tall because axe-core measures contrast only where it can see.
SCREENS = [
    pytest.param("phone", marks=pytest.mark.browser_context_args(**PHONE)),
    pytest.param("desktop", marks=pytest.mark.browser_context_args(**DESKTOP)),
]


@pytest.mark.visto({f"{REFUND}.facts": {"action": "order_status", "pick": "response"}})
@pytest.mark.parametrize("screen", SCREENS)
def test_axe_finds_nothing_on_the_approvals_pages(
    visto, visitor, lucia, shop, maya, inbox, page, audit, screen
):
    visitor.submit("refund", order_id="77001", amount="1")
    visto.clock.advance("24h")
    maya.reject(visitor.submit("refund", order_id="77001", amount="2").approval["id"], "No")
    shop.hang_up("POST /refunds")
    paused = maya.approve(visitor.submit("refund", order_id="48214", amount="3").approval["id"])
    waiting = lucia.submit("refund", order_id="48213", amount="4", reason="x" * 200).approval
    maya.edit(waiting["id"], amount="5")
    maya.wait_for(paused, "paused")
    inbox.open_approvals()
    page.get_by_test_id("filters").click()
    audit()
    inbox.open_approvals(paused["id"])
    audit()
    inbox.open_approvals(waiting["id"])
    page.get_by_test_id("reject").click()
    audit()
    with pytest.raises(InboxError):
        inbox.edit({"amount": "lots"}, id=waiting["id"])
    expect(page.locator("[data-fault]")).to_be_visible()
    audit()


@pytest.mark.parametrize("screen", SCREENS)
def test_axe_finds_nothing_on_the_teams_pages(visto, inbox, page, audit, screen):
    colleague = visto.member("someone.with.a.rather.long.name@subsidiary.example.com", "editor", ["support"])
    for path in f"team/{colleague.get('/me').json()['id']}", "profile", "nowhere", "team":
        page.goto(f"{visto.url}/inbox/{path}")
        audit()
    page.get_by_test_id("invite-email").fill("noor@example.com")
    page.get_by_test_id("invite").click()
    link = page.get_by_test_id("secret").input_value()
    audit()
    page.context.clear_cookies()
    for address in link, f"{visto.url}/inbox/sign-in":
        page.goto(address)
        audit()


def test_the_keyboard_alone_signs_in_and_decides(visto, page, maya, visitor, refund):
    second = visitor.submit("refund", order_id="48214", amount="1").approval

    def tab_to(test_id):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.dataset.testid") == test_id:
                return expect(page.locator(":focus")).to_be_enabled()
        raise AssertionError(f"Tab never reached {test_id}.")

    page.goto(f"{visto.url}/inbox")
    expect(page.get_by_test_id("email")).to_be_focused()
    page.keyboard.type(maya.email)
    tab_to("password")
    page.keyboard.type(f"{maya.password}\n")
    expect(page.locator("body")).to_have_attribute("data-connected", "true")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("Enter")

    tab_to("reject")
    page.keyboard.press("Enter")
    tab_to("reject-reason")
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("reject").first).to_be_focused()
    page.keyboard.press("Enter")
    tab_to("reject-submit")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Rejected.")
    expect(page.get_by_test_id("approval")).to_have_count(1)

    tab_to("approve")
    page.keyboard.press("Space")
    maya.wait_for(second, "succeeded")
    assert maya.approval(refund)["state"] == "rejected"


@pytest.mark.browser_context_args(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
def test_on_a_phone_the_current_page_shows_in_the_menu_and_fields_do_not_zoom(visto, inbox, page):
    page.goto(f"{visto.url}/inbox/team")
    expect(page.locator("#navigation [aria-current]")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_test_id("invite-email")).to_have_css("font-size", "16px")
