import re

import pytest
from playwright.sync_api import expect

from tests.cast.sign_in import WITH_PROVIDER, running_provider
from tests.notify.setting import MAIL

pytestmark = pytest.mark.visto(real=["sign_in"])


def authenticator(page):
    """Plugs in Chromium's virtual authenticator. Returns a switch for whether its owner unlocks it."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("WebAuthn.enable")
    options = {"protocol": "ctap2", "transport": "internal", "hasResidentKey": True}
    options |= {"hasUserVerification": True, "isUserVerified": True}
    added = devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options})
    return lambda unlocks: devtools.send("WebAuthn.setUserVerified", added | {"isUserVerified": unlocks})


def sign_out(page):
    page.locator(".account summary").click()
    page.get_by_test_id("sign-out").click()
    expect(page).to_have_url(re.compile("/sign-in"))


@pytest.mark.only_browser("chromium")
@pytest.mark.visto(MAIL)
def test_a_forgotten_password_gives_way_to_passkeys(visto, page, maya, audit):
    url, find, unlock = visto.url.replace("127.0.0.1", "localhost"), page.get_by_test_id, authenticator(page)
    page.goto(f"{url}/inbox")
    find("sign-in-passkey").click()
    expect(find("flash")).to_contain_text("No passkey was used")
    audit()
    find("forgot").click()
    find("email").fill(maya.email)
    audit()
    find("send-link").click()
    expect(find("sent")).to_be_visible()
    page.goto(url + re.search(r"/inbox/link/\S+", visto.mail.wait_for(maya.email).text)[0])
    audit()
    find("add-passkey").click()
    expect(page).to_have_url(re.compile("/approvals"))

    visto.reload({"sign_in.passwords": False})
    sign_out(page)
    page.goto(f"{url}/inbox/profile")
    find("sign-in-passkey").click()
    find("add-passkey").click()
    expect(find("flash")).to_contain_text("already has a passkey")
    find("rename-passkey").click()
    find("new-passkey-name").fill("Laptop")
    audit()
    find("save-passkey-name").click()
    expect(find("passkey")).to_contain_text("Laptop")
    page.on("dialog", lambda question: question.accept())
    find("remove-passkey").click()
    expect(find("flash")).to_contain_text("only way to sign in")

    with running_provider() as provider:
        visto.reload({"sign_in.oidc": provider.register(visto.url)})
    find("remove-passkey").click()
    expect(find("passkey")).to_have_count(0)
    find("passkey-name").fill("Phone")
    find("add-passkey").click()
    expect(find("passkey")).to_contain_text("Phone")

    sign_out(page)
    unlock(False)
    find("sign-in-passkey").click()
    expect(find("flash")).to_contain_text("No passkey was used")
    page.evaluate("delete window.PublicKeyCredential")
    find("sign-in-passkey").click()
    expect(find("flash")).to_contain_text("This browser cannot use passkeys")


@WITH_PROVIDER
def test_a_member_comes_back_from_the_provider_to_the_page_they_asked_for(visto, page, maya, audit):
    with running_provider() as provider:
        provider.user("maya", email=maya.email, email_verified=True)
        # The mock's page names a style sheet on the internet.
        page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
        visto.reload({"sign_in.oidc": provider.register(visto.url) | {"name": "Okta"}})
        page.goto(f"{visto.url}/inbox/team")
        page.get_by_role("link", name="Continue with Okta").click()
        page.get_by_role("button", name="Deny").click()
        expect(page.get_by_test_id("flash")).to_contain_text("was cancelled")
        audit()
        page.get_by_test_id("sign-in-oidc").click()
        page.locator("input[name=sub]").fill("maya")
        page.keyboard.press("Enter")
        expect(page.get_by_test_id("redirect")).to_have_text(f"{visto.url}/inbox/sign-in/oidc/callback")
        audit()
