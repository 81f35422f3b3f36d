import asyncio
import re

import httpx2
import jwt
import pytest
from joserfc import jwt as jose
from joserfc.jwk import RSAKey
from starlette.applications import Starlette
from starlette.routing import Mount

from tests.cast.pages import Pages
from tests.cast.sign_in import WITH_PROVIDER, flash_of, query_of, running_provider
from visto.app import App

pytestmark = [WITH_PROVIDER, pytest.mark.visto(real=["sign_in"])]

VERIFIED = {"email": "maya@example.com", "email_verified": True}
DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture(scope="module")
def shared_provider():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(shared_provider):
    shared_provider.changes, shared_provider.is_down = {}, False
    return shared_provider


@pytest.fixture
def pages(visto, provider, maya):
    visto.reload({"sign_in.oidc": provider.register(visto.url)})
    return Pages(visto.url)


def way_back(pages, provider, claims=VERIFIED, **query):
    page = pages.get("/sign-in/oidc", **query).headers["location"]
    return provider.answer(page, sub=provider.user("someone", **claims)).partition("/inbox")[2]


def outcome(pages, path):
    """True if it signs the browser in, or else the sentence on the sign-in page."""
    then = pages.get(path).headers["location"].removeprefix("/inbox")
    return "visto_session" in pages.cookies or flash_of(pages.get(then))


def tried(visto, provider, claims=VERIFIED):
    pages = Pages(visto.url)
    return outcome(pages, way_back(pages, provider, claims))


def change_id_token(provider, key=None, **changes):
    def change(tokens):
        claims = jwt.decode(tokens["id_token"], options={"verify_signature": False}) | changes
        own = RSAKey.import_key(provider.storage.jwk.as_dict(is_private=True))
        kept = {name: value for name, value in claims.items() if value is not None}
        return tokens | {"id_token": jose.encode({"alg": "RS256", "kid": own.kid}, kept, key or own)}

    provider.changes["/oauth2/token"] = change


def test_two_tabs_each_return_to_their_page_and_the_provider_learns_neither(database, pages, provider, maya):
    wanted = ["/inbox/conversations?q=lucia%40example.com", "/inbox/team"]
    assert "lucia" not in pages.get("/sign-in/oidc", next=wanted[0]).headers["location"]
    tabs = [way_back(pages, provider, next=page) for page in (*wanted, "//example.invalid")]
    assert [pages.get(tab).headers["location"] for tab in tabs] == [*wanted, "/inbox"]
    assert maya.email in pages.get("/profile").text
    assert maya.get("/audit", event="signed_in_by_provider").json()["items"][0]["actor"] == maya.email


def test_only_a_members_verified_email_signs_in(visto, pages, provider):
    visto.member("kate@example.com", "viewer")
    email = VERIFIED["email"]
    for claims, expected in [
        ({"email": "Maya@Example.COM", "email_verified": True}, True),
        ({"email": email, "email_verified": "true"}, True),
        ({"email": email, "xms_edov": True}, True),
        ({"email": email, "email_verified": "false"}, "has not verified maya@example.com"),
        ({"email": email, "email_verified": False, "xms_edov": True}, "has not verified"),
        ({"email": email}, "has not verified"),
        ({"email_verified": True, "upn": email}, "did not give your email address"),
        ({"email": "noor@example.com", "email_verified": True}, "noor@example.com is not on the team"),
        ({"email": "\u212aate@example.com", "email_verified": True}, "is not on the team"),
    ]:
        result = tried(visto, provider, claims)
        assert result is True if expected is True else expected in result, claims
    assert len(visto.member().get("/members").json()["items"]) == 3


def test_the_userinfo_fills_in_but_its_flag_never_vouches_for_another_address(visto, pages, provider):
    change_id_token(provider, email=None, email_verified=None)
    assert tried(visto, provider) is True
    change_id_token(provider, email="maya@example.com", email_verified=None)
    assert tried(visto, provider) is True
    assert "noor@example.com is not" in tried(
        visto, provider, {"email": "noor@example.com", "email_verified": True}
    )
    assert "has not verified" in tried(visto, provider, {"email_verified": True})
    provider.changes["/userinfo"] = lambda info: info | {"sub": "another"}
    assert "not set up correctly" in tried(visto, provider)


def test_an_id_token_that_is_not_for_this_try_is_refused(visto, pages, provider, caplog):
    for changes in [{"nonce": "x"}, {"nonce": None}, {"aud": "x"}, {"iss": "https://x.invalid"}, {"exp": 1}]:
        change_id_token(provider, **changes)
        assert "not set up correctly" in outcome(pages, way_back(pages, provider)), changes
    assert "nonce" in caplog.text
    change_id_token(provider, aud="x", azp=visto.config.sign_in.oidc.client_id)
    assert "not set up correctly" in outcome(pages, way_back(pages, provider))
    change_id_token(provider, RSAKey.generate_key())
    assert "not set up correctly" in outcome(pages, way_back(pages, provider))

    def unsigned(tokens):
        claims = jwt.decode(tokens["id_token"], options={"verify_signature": False})
        return tokens | {"id_token": jwt.encode(claims, None, "none")}

    provider.changes["/oauth2/token"] = unsigned
    assert "not set up correctly" in outcome(pages, way_back(pages, provider))


def test_the_way_back_works_once_soon_and_only_in_the_browser_that_set_out(visto, pages, provider):
    back = way_back(pages, provider)
    assert "another browser" in outcome(Pages(visto.url), back)
    visto.restart()  # Nothing is kept in a process, so any node can finish.
    assert outcome(pages, back) is True
    pages.get("/profile")
    pages.post("/sign-out")
    assert "took too long" in outcome(pages, back)
    back = way_back(pages, provider)
    visto.clock.advance("16m")
    assert "took too long" in outcome(pages, back)
    assert "took too long" in outcome(pages, "/sign-in/oidc/callback?state=a.%C3%A9.c&code=x")


def test_cancelling_a_refusal_and_an_outage_each_say_so(pages, provider):
    page = pages.get("/sign-in/oidc").headers["location"]
    assert "was cancelled" in outcome(pages, provider.answer(page, action="deny").partition("/inbox")[2])
    state = query_of(page)["state"]
    assert "(invalid_scope)" in outcome(pages, f"/sign-in/oidc/callback?state={state}&error=invalid_scope")
    back, provider.is_down = way_back(pages, provider), True
    assert "could not be reached" in outcome(pages, back)
    assert "could not be reached" in outcome(pages, "/sign-in/oidc")


def test_after_the_wrong_account_the_provider_is_told_to_ask_again(pages, provider):
    back = way_back(
        pages, provider, {"email": "home@example.com", "email_verified": True}, next="/inbox/team"
    )
    page = pages.get(pages.get(back).headers["location"].removeprefix("/inbox")).text
    button = query_of(re.search(r'href="([^"]+)" data-testid="sign-in-oidc"', page)[1].replace("&amp;", "&"))
    assert button["next"] == "/inbox/team"
    assert query_of(pages.get("/sign-in/oidc", **button).headers["location"])["prompt"] == "login"


def test_a_new_key_a_trailing_slash_and_a_secret_in_the_body_all_work(visto, pages, provider):
    assert outcome(pages, way_back(pages, provider)) is True
    key = provider.storage.jwk
    provider.storage.jwk = type(key).generate_key(is_private=True)
    client = provider.register(visto.url, "client_secret_post") | {"issuer": f"{provider.url}/"}
    visto.reload({"sign_in.oidc": client})
    assert tried(visto, provider) is True
    provider.changes[DISCOVERY] = lambda found: found | {"issuer": f"{provider.url}/"}
    change_id_token(provider, iss=f"{provider.url}/")
    assert tried(visto, provider) is True


@pytest.mark.visto({"sign_in.passwords": False})
def test_an_invitation_is_accepted_through_the_provider_and_removal_ends_that(visto, pages, provider, maya):
    noor = maya.post("/members", {"email": "noor@example.com", "role": "viewer"}).json()
    link, claims = noor["link"].partition("/inbox")[2], {"email": noor["email"], "email_verified": True}
    assert 'data-testid="sign-in-oidc"' in pages.get(link).text
    assert outcome(pages, way_back(pages, provider, claims)) is True
    assert maya.get(f"/members/{noor['id']}").json()["joined_at"]
    assert pages.get(link).status_code == 404
    maya.http.delete(f"/members/{noor['id']}")
    assert "not on the team" in tried(visto, provider, claims)


def test_it_works_mounted_and_behind_a_proxy_that_changes_the_host(visto, provider, maya):
    public = "https://host.test/chat"
    visto.reload({"sign_in.oidc": provider.register(public)})
    visto.stop()
    server = visto.config.server.model_copy(update={"public_url": public})
    app = App(visto.config.model_copy(update={"server": server}))
    host = Starlette(routes=[Mount("/chat", app)])

    async def proxy(scope, receive, send):
        headers = [(name, b"inside:8000" if name == b"host" else value) for name, value in scope["headers"]]
        await host(scope | {"scheme": "http", "headers": headers}, receive, send)

    async def visit():
        async with app.lifespan(), httpx2.AsyncClient(transport=httpx2.ASGITransport(proxy)) as http:
            page = await http.get(f"{public}/inbox/team", follow_redirects=True)
            away = await http.get(re.search(r'href="([^"]+)" data-testid="sign-in-oidc"', page.text)[1])
            back = provider.answer(away.headers["location"], sub=provider.user("maya", **VERIFIED))
            return await http.get(back, follow_redirects=True)

    team = asyncio.run(visit())
    assert team.url == f"{public}/inbox/team"
    assert f">{public}/inbox/sign-in/oidc/callback<" in team.text


def test_check_names_the_redirect_address_and_tries_the_provider(command, provider, tmp_path):
    client = provider.register("https://chat.example.com")

    def check(**changes):
        table = "\n".join(f'{key} = "{value}"' for key, value in (client | changes).items())
        (file := tmp_path / "visto.toml").write_text(
            f'[server]\npublic_url = "https://chat.example.com"\n[agents.support]\n[sign_in.oidc]\n{table}'
        )
        return command("check", "--live", "-c", file).output

    assert "sign_in.oidc works." in check()
    assert "https://chat.example.com/inbox/sign-in/oidc/callback" in check(issuer=provider.url + DISCOVERY)
    assert "does not accept the client_id and the client_secret" in check(client_secret="wrong")
    assert "answered HTTP 404" in check(issuer=f"{provider.url}/realms/typo")
    assert 'starts with "https://"' in check(issuer="http://accounts.example.invalid")
    provider.changes[DISCOVERY] = lambda found: found | {"issuer": "https://other.invalid"}
    assert 'calls itself "https://other.invalid"' in check()
    provider.changes[DISCOVERY] = lambda found: found | {"token_endpoint": "http://plain.invalid/token"}
    assert "does not use HTTPS" in check()
