from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cast.pages import Pages


@pytest.fixture
def adam(visto):
    return visto.member("adam@example.com", "admin")


def path_of(member):
    return f"/members/{member.get('/me').json()['id']}"


def invite(member, role="viewer", email="new@example.com", **more):
    return member.post("/members", {"email": email, "role": role, **more})


def accept(visto, link, password="a new password", **headers):
    pages, path = Pages(visto.url, **headers), link.removeprefix(f"{visto.url}/inbox")
    pages.get(path)
    return pages.post(path, password=password).status_code


def test_an_invited_member_sets_a_password_and_keeps_their_language(database, visto, adam):
    response = invite(adam, "editor", " New@Example.com ", agents=["support"])
    invited = response.json()
    assert (response.status_code, invited["email"], invited["has_password"]) == (
        201,
        "new@example.com",
        False,
    )
    assert accept(visto, invited["link"], **{"accept-language": "fr"}) == 303
    assert Pages(visto.url).try_password("new@example.com", "a new password").status_code == 303
    member = adam.get(f"/members/{invited['id']}").json()
    assert (member["role"], member["agents"], member["language"]) == ("editor", ["support"], "fr")
    assert invite(adam).json()["code"] == "already_member"
    assert invited["link"].rpartition("/")[2] not in adam.get("/audit").text + adam.get("/members").text


def test_a_bad_invitation_adds_nobody(adam):
    for bad in (
        {"email": "new"},
        {"email": "a@b.c, d@e.f"},
        {"role": "boss"},
        {"agents": []},
        {"agents": ["x"]},
    ):
        assert invite(adam, **bad).status_code == 422, bad
    assert len(adam.get("/members").json()["items"]) == 1


def test_a_change_applies_at_once_and_leaves_the_rest(maya, omar, refund):
    limited = maya.http.patch(path_of(omar), json={"agents": ["helper"]}).json()
    assert (limited["role"], omar.approvals()) == ("editor", [])
    assert maya.http.patch(path_of(omar), json={"role": "viewer"}).json()["agents"] == ["helper"]
    assert omar.get("/approvals").status_code == 403
    maya.http.patch(path_of(omar), json={"role": "editor", "agents": None})
    assert len(omar.approvals()) == 1
    changes = [entry for entry in maya.get("/audit").json()["items"] if entry["event"] == "member_changed"]
    assert [entry["actor"] for entry in changes] == [maya.email] * 3


def test_only_an_owner_changes_owners(maya, adam, omar):
    token = maya.get("/tokens").json()["items"][0]["id"]
    refused = [
        invite(adam, "owner"),
        adam.http.patch(path_of(adam), json={"role": "owner"}),
        adam.http.patch(path_of(maya), json={"role": "viewer"}),
        adam.http.patch(path_of(maya), json={"agents": ["helper"]}),
        adam.http.delete(path_of(maya)),
        adam.post(f"{path_of(maya)}/reset-password"),
        adam.http.delete(f"/tokens/{token}"),
    ]
    assert [response.status_code for response in refused] == [403] * 7
    assert maya.http.patch(path_of(omar), json={"role": "owner"}).status_code == 200


@pytest.mark.visto({"roles.people.permissions": ["manage_members", "read"]})
def test_a_declared_role_cannot_reach_past_its_own_permissions(visto, omar):
    people = visto.member("pia@example.com", "people")
    assert {"name": "people", "permissions": ["manage_members", "read"]} in people.get("/roles").json()[
        "items"
    ]
    assert invite(people, "editor").status_code == 403
    assert people.post(f"{path_of(omar)}/reset-password").status_code == 403
    assert invite(people, "viewer").status_code == 201


def test_a_limited_admin_gives_and_sees_only_their_own_agents(visto, maya):
    lena = visto.member("lena@example.com", "admin", ["helper"])
    real, absent = invite(lena, agents=["support"]), invite(lena, agents=["suport"])
    assert (real.status_code, real.text) == (403, absent.text)
    assert (
        invite(lena).status_code == lena.http.patch(path_of(lena), json={"agents": None}).status_code == 403
    )
    assert invite(lena, agents=["helper"]).status_code == 201
    assert [member["email"] for member in lena.get("/members").json()["items"]] == [
        "new@example.com",
        lena.email,
    ]


def test_the_last_owner_for_all_agents_stays(visto, maya):
    visto.member("lena@example.com", "owner", ["helper"])
    for change in {"role": "admin"}, {"agents": ["support", "helper"]}:
        assert maya.http.patch(path_of(maya), json=change).json()["code"] == "last_owner"
    assert maya.http.delete(path_of(maya)).json()["code"] == "last_owner"
    assert maya.get("/me").json()["role"] == "owner"


def test_of_owners_who_all_step_down_at_once_one_stays(database, visto):
    owners = [visto.member(f"owner{n}@example.com") for n in range(8)]
    paths = [path_of(owner) for owner in owners]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda owner, path: owner.http.patch(path, json={"role": "admin"}), owners, paths)
    assert sorted(answer.status_code for answer in answers) == [200] * 7 + [409]


def test_removal_ends_sessions_and_tokens_for_good_and_keeps_decisions(database, visto, maya, omar, refund):
    pages, path = Pages(visto.url).sign_in(omar), path_of(omar)
    omar.reject(refund["id"])
    assert maya.http.delete(path).status_code == 204
    assert maya.get(path).status_code == 404
    assert invite(maya, email=omar.email).status_code == 201
    assert (omar.get("/me").status_code, pages.get("/profile").status_code) == (401, 303)
    assert pages.try_password(omar.email, omar.password).status_code == 401
    assert maya.approval(refund)["decided_by"] == omar.email


def test_a_reset_ends_the_password_its_sessions_and_earlier_links(visto, adam, omar):
    pages = Pages(visto.url).sign_in(omar)
    path = path_of(omar)
    earlier, later = (adam.post(f"{path}/reset-password").json()["link"] for _ in range(2))
    assert pages.get("/profile").status_code == 303
    assert pages.try_password(omar.email, omar.password).status_code == 401
    assert (accept(visto, earlier) == 303, accept(visto, later)) == (False, 303)
    assert adam.post(f"{path_of(adam)}/reset-password").json()["code"] == "own_password"


def test_a_member_whose_role_is_no_longer_declared_has_no_rights_until_given_another(visto, maya):
    visto.restart({"roles.clerk.permissions": ["decide"]})
    clerk = visto.member("clerk@example.com", "clerk")
    visto.restart({"roles.clerk": None})
    assert clerk.get("/me").json()["permissions"] == []
    pages = Pages(visto.url).sign_in(maya)
    assert "This role no longer exists" in pages.get("/team").text
    assert pages.get(path_of(clerk).replace("members", "team")).status_code == 200
    assert maya.http.patch(path_of(clerk), json={"role": "viewer"}).status_code == 200
