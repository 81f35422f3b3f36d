from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cast.pages import Pages
from visto.team import auth_tokens, members, passwords
from visto.team.auth_tokens import TokenKind
from visto.testing.staff import PASSWORD


@pytest.fixture
def pages(visto):
    return Pages(visto.url)


def link_for(visto, member, kind):
    secret = visto.store.write_now(lambda tx: auth_tokens.issue(tx, members.named(tx, member.email), kind))
    return f"/link/{secret}"


def is_signed_in(pages):
    return pages.get("/profile").status_code == 200


def test_a_member_signs_in_and_lands_where_they_were_going(database, pages, maya, refund):
    asked = pages.get(f"/approvals/{refund['id']}").headers["location"].removeprefix("/inbox")
    entered = pages.try_password(" Maya@Example.com ", maya.password, asked)
    assert entered.headers["location"] == f"/inbox/approvals/{refund['id']}"
    assert {"HttpOnly", "SameSite=lax", "Path=/inbox"} <= set(entered.headers["set-cookie"].split("; "))
    assert is_signed_in(pages)


@pytest.mark.parametrize(
    "target",
    ["https://example.invalid", "//example.invalid", "/inbox/../x", "/inbox\\x", "/inboxes", "%0d%0aA:b"],
)
def test_sign_in_leads_nowhere_outside_the_inbox(pages, maya, target):
    entered = pages.try_password(maya.email, maya.password, f"/sign-in?next={target}")
    assert entered.headers["location"] == "/inbox"


def test_a_strangers_email_and_a_wrong_password_read_the_same(pages, maya):
    wrong, stranger = pages.try_password(maya.email, "nope"), pages.try_password("x@example.com", "nope")
    assert wrong.status_code == stranger.status_code == 401
    assert wrong.text.replace(maya.email, "x@example.com") == stranger.text
    assert not is_signed_in(pages)


def test_only_hashes_are_stored(visto, pages, maya):
    pages.sign_in(maya)
    member = visto.store.read_now(members.named, maya.email)
    session = visto.store.read_now(auth_tokens.find, pages.cookies["visto_session"], TokenKind.SESSION)
    assert member.password_hash.startswith("$argon2id$")
    assert pages.cookies["visto_session"] not in str(session)


def test_guesses_sent_at_once_cannot_pass_the_limit(database, visto, pages, maya, omar):
    with ThreadPoolExecutor(14) as pool:
        tries = pool.map(lambda n: Pages(visto.url).try_password(maya.email, f"guess {n}"), range(14))
    assert sorted(response.status_code for response in tries) == [401] * 10 + [429] * 4
    visto.restart()
    assert pages.try_password(maya.email, maya.password).status_code == 429
    assert is_signed_in(Pages(visto.url).sign_in(omar))
    visto.clock.advance("15m")
    assert is_signed_in(pages.sign_in(maya))


BEHIND_A_PROXY = pytest.mark.visto({"server.trusted_proxies": ["127.0.0.1"]})


def browser_at(visto, number):
    return Pages(visto.url, **{"x-forwarded-for": f"203.0.113.{number}"})


def guess(pages, email, times):
    return [pages.try_password(email, "a guess").status_code for _ in range(times)]


@pytest.fixture
def quick_hashes(monkeypatch):
    """Argon2 is too slow for fifty guesses."""
    monkeypatch.setattr(passwords, "matches", lambda _, password: password == PASSWORD)


def test_one_address_cannot_try_many_emails(visto, pages, maya, quick_hashes):
    Pages(visto.url).sign_in(maya)  # A right password does not count.
    assert [guess(pages, f"{n}@example.com", 1)[0] for n in range(51)] == [401] * 50 + [429]


@BEHIND_A_PROXY
def test_a_strangers_guesses_stop_only_the_stranger(visto, maya):
    stranger = browser_at(visto, 1)
    assert guess(stranger, maya.email, 11) == [401] * 10 + [429]
    assert is_signed_in(browser_at(visto, 2).sign_in(maya))
    assert stranger.try_password(maya.email, maya.password).status_code == 429


@BEHIND_A_PROXY
def test_guesses_from_many_addresses_stop_all_but_the_members_own_browser(visto, maya, omar, quick_hashes):
    (own := browser_at(visto, 1).sign_in(maya)).post("/sign-out")
    (colleague := browser_at(visto, 9).sign_in(omar)).post("/sign-out")
    assert {status for n in range(1, 6) for status in guess(browser_at(visto, n), maya.email, 10)} == {401}
    assert guess(browser_at(visto, 6), maya.email, 1) == guess(colleague, maya.email, 1) == [429]
    own.sign_in(maya).post("/sign-out")
    assert guess(own, maya.email, 11) == [401] * 10 + [429]


def test_a_strangers_guesses_do_not_stop_a_change_of_password(pages, maya):
    guess(pages, maya.email, 10)
    assert maya.post("/me/password", {"current": maya.password, "new": "x" * 8}).status_code == 204


def test_the_sign_in_form_needs_this_browsers_token(visto, pages, maya):
    (other := Pages(visto.url)).get("/sign-in")
    pages.get("/sign-in")
    pages.csrf = other.csrf
    assert pages.post("/sign-in", email=maya.email, password=maya.password).status_code == 403


def test_a_session_ends_at_sign_out_or_after_two_weeks(visto, pages, maya):
    cookie = f"visto_session={pages.sign_in(maya).cookies['visto_session']}"
    assert is_signed_in(copy := Pages(visto.url, cookie=cookie))
    pages.post("/sign-out")
    assert not is_signed_in(copy)
    pages.sign_in(maya)
    visto.clock.advance("14d")
    assert not is_signed_in(pages)


def test_a_session_and_a_token_do_not_stand_in_for_each_other(visto, pages, maya):
    session = pages.sign_in(maya).cookies["visto_session"]
    assert maya.http.get("/me", headers={"Authorization": f"Bearer {session}"}).status_code == 401
    assert not is_signed_in(Pages(visto.url, cookie=f"visto_session={maya.token}"))
    assert pages.get(f"/link/{maya.token}").status_code == 404


def test_a_link_survives_being_opened_and_works_once(database, visto, maya):
    link, browsers = link_for(visto, maya, TokenKind.SIGN_IN_LINK), [Pages(visto.url) for _ in range(4)]
    assert browsers[0].request("HEAD", link).status_code == 200
    assert [pages.get(link).status_code for pages in browsers] == [200] * 4
    with ThreadPoolExecutor(4) as pool:
        used = pool.map(lambda pages: pages.post(link).status_code, browsers)
    assert sorted(used) == [303, 404, 404, 404]


def test_a_password_link_outlasts_a_bad_password_and_ends_older_sessions(visto, pages, maya):
    older, link = Pages(visto.url).sign_in(maya), link_for(visto, maya, TokenKind.PASSWORD_LINK)
    pages.get(link)
    assert "between 8 and 1,024 characters" in pages.post(link, password="short").text
    assert pages.post(link, password="contrase\u00f1a nueva").status_code == 303
    assert is_signed_in(pages)
    assert not is_signed_in(older)
    assert older.try_password(maya.email, "contrasen\u0303a nueva").status_code == 303


def test_a_link_expires(visto, pages, maya):
    link = link_for(visto, maya, TokenKind.PASSWORD_LINK)
    visto.clock.advance("3d")
    assert "no longer works" in pages.get(link).text


@pytest.mark.parametrize("path", ["/sign-in", "/approvals", "/no-such-page"])
def test_pages_allow_no_inline_code_framing_or_caching(pages, maya, path):
    response = pages.get(path) if path == "/sign-in" else pages.sign_in(maya).get(path)
    policy = response.headers["content-security-policy"]
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert "unsafe" not in policy
    assert response.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("asked", "word"),
    [("de-AT", "Anmelden"), ("pt-BR,es;q=0.8", "Iniciar sesión"), ("fr", "Se connecter"), ("it", "Accedi")],
)
def test_the_inbox_speaks_the_browsers_language(visto, asked, word):
    assert word in Pages(visto.url, **{"accept-language": asked}).get("/sign-in").text
