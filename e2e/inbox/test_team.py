import re

from playwright.sync_api import expect


def test_a_colleague_is_invited_promoted_and_removed(visto, refund, inbox, page, new_context):
    page.get_by_role("link", name="Team").click()
    page.get_by_test_id("invite-email").fill("maya@example.com")
    page.get_by_label("Only these").check()
    page.get_by_label("Ana (support)").check()
    page.get_by_test_id("invite").click()
    expect(page.locator("[data-fault]")).to_contain_text("already on the team")
    page.get_by_test_id("invite-email").fill("noor@example.com")
    page.get_by_test_id("invite").click()
    link = page.get_by_role("dialog").get_by_test_id("secret").input_value()
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("member").last).to_contain_text("Ana (support)")

    noor = new_context().new_page()
    noor.goto(link)
    noor.get_by_test_id("password").fill("noor's own password")
    noor.get_by_test_id("sign-in").click()
    expect(noor.get_by_test_id("sign-out")).to_be_attached()
    expect(noor.get_by_test_id("pending-count")).to_have_count(0)

    page.get_by_role("link", name="noor@example.com").click()
    page.get_by_test_id("role").select_option("editor")
    page.get_by_test_id("save").click()
    expect(noor.get_by_test_id("pending-count")).to_have_text("1")
    expect(page.get_by_test_id("role")).to_have_value("editor")

    page.on("dialog", lambda question: question.accept())
    page.get_by_test_id("remove").click()
    expect(noor).to_have_url(re.compile("/sign-in"))
    expect(page.get_by_test_id("member")).to_have_count(1)
    expect(inbox.flash).to_have_text("Removed from the team.")


def test_an_open_page_goes_with_the_right_to_see_it(visto, refund, page, maya, omar):
    expect(visto.inbox(page, omar).request()).to_be_visible()
    maya.http.patch(f"/members/{omar.get('/me').json()['id']}", json={"role": "viewer"})
    expect(page.get_by_role("heading", level=1)).to_have_text("Not allowed")


def test_a_member_keeps_their_own_profile(visto, inbox, page, maya):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator(".account summary").click()
    page.get_by_test_id("profile").click()

    page.get_by_test_id("current-password").fill("not this one")
    page.get_by_test_id("new-password").fill("a better password")
    page.get_by_test_id("change-password").click()
    expect(page.get_by_test_id("current-password")).to_have_attribute("aria-invalid", "true")
    page.get_by_test_id("current-password").fill(maya.password)
    page.get_by_test_id("change-password").click()
    expect(inbox.flash).to_contain_text("Your password is changed")

    page.get_by_test_id("wants-mail").click()
    expect(inbox.flash).to_contain_text("Saved")
    page.get_by_test_id("name").fill("Maya")
    page.get_by_test_id("save-name").click()

    page.get_by_test_id("token-name").fill("CRM")
    page.get_by_test_id("create-token").click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    bearer = {"Authorization": f"Bearer {page.evaluate('navigator.clipboard.readText()')}"}
    me = maya.http.get("/me", headers=bearer).json()
    assert (me["name"], me["wants_mail"]) == ("Maya", False)
    page.get_by_test_id("close").click()
    page.on("dialog", lambda question: question.accept())
    page.get_by_test_id("token").filter(has_text="CRM").get_by_test_id("revoke").click()
    expect(inbox.flash).to_have_text("The token is revoked.")
    assert maya.http.get("/me", headers=bearer).status_code == 401

    page.get_by_role("main").get_by_role("button", name="Deutsch").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ihr Profil")
    expect(page.get_by_test_id("wants-mail")).not_to_be_checked()
