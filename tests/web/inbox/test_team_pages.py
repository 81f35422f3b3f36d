import re

from tests.cast.pages import Pages
from visto.team import auth_tokens, members


def test_a_form_that_names_no_agent_does_not_give_them_all(visto, maya):
    pages = Pages(visto.url).sign_in(maya)
    refused = pages.post("/team", email="noor@example.com", role="editor", scope="some")
    assert (refused.status_code, "Choose at least one agent." in refused.text) == (422, True)
    invited = pages.post("/team", email="noor@example.com", role="editor", scope="some", agents="helper")
    assert f'value="{visto.url}/inbox/link/' in invited.text
    assert maya.get("/members").json()["items"][0]["agents"] == ["helper"]


def test_an_admin_is_offered_nothing_that_they_may_not_do(visto, maya):
    pages = Pages(visto.url).sign_in(visto.member("adam@example.com", "admin"))
    assert re.findall(r'<option value="(\w+)"', pages.get("/team").text) == ["admin", "editor", "viewer"]
    owner = pages.get(f"/team/{maya.get('/me').json()['id']}").text
    assert not re.search(r'data-testid="(save|remove|revoke|password-link)"', owner)
    assert "This member has rights that you lack" in owner


def test_someone_who_came_by_a_sign_in_link_sets_a_first_password(visto):
    def add(tx):
        member = members.add(tx, visto.config, "noor@example.com", "viewer")
        return auth_tokens.issue(tx, member, auth_tokens.TokenKind.SIGN_IN_LINK)

    pages, link = Pages(visto.url), f"/link/{visto.store.write_now(add)}"
    pages.get(link)
    pages.post(link)
    assert 'name="current"' not in pages.get("/profile").text
    assert pages.post("/profile/password", new="my first password").status_code == 303
    assert pages.post("/profile/password", new="my second password").status_code == 422
    assert Pages(visto.url).try_password("noor@example.com", "my first password").status_code == 303
