"""A link or a token opens no more than the member who was shown it may have."""

import pytest

from tests.cast.pages import Pages
from visto.team import auth_tokens, members


@pytest.fixture
def ada(visto):
    return visto.member("ada@example.com", "admin")


def path_of(member):
    return f"/members/{member.get('/me').json()['id']}"


def use(visto, link):
    (pages := Pages(visto.url)).get("/sign-in")
    return pages.post(link.partition("/inbox")[2], password="a new password").status_code


@pytest.mark.parametrize(
    ("who", "rights", "status"),
    [
        ("target", {"role": "owner"}, 404),
        ("target", {"role": "admin"}, 404),
        ("maker", {"role": "editor"}, 404),
        ("maker", {"agents": ["helper"]}, 404),
        ("maker", {"role": "owner"}, 303),
    ],
)
def test_a_kept_link_is_spent_by_a_change_of_rights(database, visto, maya, ada, omar, who, rights, status):
    paths = {"target": path_of(omar), "maker": path_of(ada)}
    link = ada.post(f"{paths['target']}/reset-password").json()["link"]
    assert maya.http.patch(paths[who], json=rights).status_code == 200
    maya.http.patch(paths["maker"], json={"role": "owner", "agents": None})
    assert use(visto, link) == status


def test_an_invitation_is_spent_when_its_maker_is_removed(visto, maya, ada):
    link = ada.post("/members", {"email": "ada2@example.com", "role": "admin"}).json()["link"]
    maya.http.delete(path_of(ada))
    visto.member(ada.email, "admin")
    assert use(visto, link) == 404


@pytest.mark.visto({"roles.clerk.permissions": ["decide"]})
def test_a_link_is_spent_when_the_configuration_gives_its_target_more_than_its_maker_has(visto, ada):
    link = ada.post("/members", {"email": "carl@example.com", "role": "clerk"}).json()["link"]
    visto.restart({"roles.clerk.permissions": ["decide", "manage_owners"]})
    assert use(visto, link) == 404


def test_a_reset_revokes_the_members_tokens(database, maya, omar):
    maya.post(f"{path_of(omar)}/reset-password")
    assert omar.get("/me").status_code == 401
    assert [e["actor"] for e in maya.get("/audit", event="token_revoked").json()["items"]] == [maya.email]


def test_a_reset_from_the_command_line_revokes_them_when_its_link_is_used(visto, omar):
    secret = visto.store.write_now(
        lambda tx: auth_tokens.issue(tx, members.named(tx, omar.email), auth_tokens.TokenKind.PASSWORD_LINK)
    )
    assert use(visto, auth_tokens.link_to(visto.url, secret)) == 303
    assert omar.get("/me").status_code == 401


def test_an_admin_is_not_shown_an_owners_tokens(visto, maya, ada):
    maya.post("/tokens", {"name": "Payroll export"})
    id = maya.get("/me").json()["id"]
    assert ada.get("/tokens", member=id).status_code == 403
    page = Pages(visto.url).sign_in(ada).get(f"/team/{id}")
    assert (page.status_code, "Payroll export" in page.text) == (200, False)
