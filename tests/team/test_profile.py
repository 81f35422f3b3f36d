from tests.cast.pages import Pages


def works(member, token):
    return member.http.get("/me", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_a_member_changes_only_their_own_preferences(database, vera):
    vera.http.patch("/me", json={"language": "it", "name": " Vera\nRossi "})
    me = vera.http.patch("/me", json={"wants_mail": False}).json()
    assert (me["name"], me["language"], me["wants_mail"]) == ("Vera Rossi", "it", False)
    for bad in {"role": "owner"}, {"name": "x" * 101}, {"name": "V", "language": "xx"}, {"wants_mail": None}:
        assert vera.http.patch("/me", json=bad).status_code == 422
    assert vera.get("/me").json() == me


def test_a_new_password_needs_the_current_one_and_ends_sessions(database, visto, vera):
    pages = Pages(visto.url).sign_in(vera)
    assert vera.post("/me/password", {"current": "no", "new": "x" * 8}).json()["code"] == "wrong_password"
    assert vera.post("/me/password", {"current": vera.password, "new": "x"}).json()["code"] == "bad_password"
    assert vera.post("/me/password", {"current": vera.password, "new": "x" * 8}).status_code == 204
    assert pages.get("/profile").status_code == 303
    assert pages.try_password(vera.email, "x" * 8).status_code == 303


def test_the_current_password_cannot_be_guessed_with_a_token(vera):
    answers = [vera.post("/me/password", {"current": str(n), "new": "x" * 8}).status_code for n in range(11)]
    assert answers == [422] * 10 + [429]


def test_a_token_cannot_set_the_password_after_a_reset(visto, maya, vera):
    maya.post(f"/members/{vera.get('/me').json()['id']}/reset-password")
    vera = visto.member(vera.email)
    assert vera.post("/me/password", {"current": "", "new": "x" * 8}).json()["code"] == "wrong_password"


def test_a_token_is_shown_once_and_revoked_by_its_member_or_a_manager(database, maya, omar, vera):
    first, second = (vera.post("/tokens", {"name": name}).json() for name in ("CRM", "Forms"))
    assert works(vera, first["token"])
    listed = maya.get("/tokens", member=vera.get("/me").json()["id"])
    assert [token["name"] for token in listed.json()["items"]] == ["Forms", "CRM", None]
    assert first["token"] not in listed.text + maya.get("/audit").text
    assert omar.get("/tokens", member=vera.get("/me").json()["id"]).status_code == 403
    assert omar.http.delete(f"/tokens/{first['id']}").status_code == 404
    assert vera.http.delete(f"/tokens/{first['id']}").status_code == 204
    assert maya.http.delete(f"/tokens/{second['id']}").status_code == 204
    assert not works(vera, first["token"])
    assert not works(vera, second["token"])


def test_a_token_needs_a_name_and_there_are_at_most_a_hundred(vera):
    assert [vera.post("/tokens", {"name": name}).status_code for name in (" ", "x" * 101)] == [422, 422]
    assert [vera.post("/tokens", {"name": "n"}).status_code for _ in range(100)] == [201] * 99 + [409]
