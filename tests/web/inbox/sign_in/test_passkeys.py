import re

import pytest

from tests.cast.pages import Pages
from tests.cast.sign_in import Device, flash_of
from tests.notify.setting import MAIL, rows
from visto.db.tables import AuthToken, Member, Passkey
from visto.team import auth_tokens, members
from visto.team.auth_tokens import TokenKind
from visto.team.passkeys.sites import Site

NO_PASSWORDS = {"sign_in.passwords": False}

pytestmark = pytest.mark.visto(real=["sign_in"])


@pytest.fixture
def url(visto):
    return visto.url.replace("127.0.0.1", "localhost")


def add(pages, path="/profile/passkeys", device=None, **form):
    device = device or Device(pages.url)
    device.added = pages.post(path, credential=device.create(pages.post(f"{path}/options").json()), **form)
    return device


def signed(pages, device):
    pages.get("/sign-in")
    return device.sign(pages.post("/sign-in/passkey/options").json())


def outcome(pages, answer):
    """True if it signs in, or else the sentence."""
    response = pages.post("/sign-in/passkey", credential=answer)
    return response.status_code == 303 or flash_of(response)


def tried(device):
    return outcome(pages := Pages(device.origin), signed(pages, device))


def link_from_the_command_line(visto, member):
    def issue(tx):
        return auth_tokens.issue(tx, members.named(tx, member.email), TokenKind.PASSWORD_LINK)

    return f"/link/{visto.store.write_now(issue)}"


def test_a_passkey_is_added_used_renamed_and_removed_and_each_is_audited(database, visto, url, maya, omar):
    device = add(pages := Pages(url).sign_in(maya), name="Laptop")
    device.count = 2**32 - 1
    assert tried(device) is True
    (passkey,) = rows(visto, Passkey)
    assert Pages(url).sign_in(omar).post("/profile/passkeys/remove", passkey=passkey.id).status_code == 404
    assert pages.post("/profile/passkeys/rename", passkey=passkey.id, name="x" * 101).status_code == 422
    pages.post("/profile/passkeys/rename", passkey=passkey.id, name="<b>Phone")
    assert "&lt;b&gt;Phone" in pages.get("/profile").text
    pages.post("/profile/passkeys/remove", passkey=passkey.id)
    assert "belongs to nobody" in tried(device)
    events = [entry["event"] for entry in maya.get("/audit").json()["items"] if "passkey" in entry["event"]]
    assert sorted(events) == ["passkey_added", "passkey_removed", "passkey_renamed", "signed_in_by_passkey"]


def test_a_challenge_works_once_soon_and_only_in_its_own_browser(database, visto, url, maya):
    device = add(Pages(url).sign_in(maya))
    answer = signed(pages := Pages(url), device)
    (other := Pages(url)).get("/sign-in")
    assert "another browser" in outcome(other, answer)
    visto.restart()
    assert outcome(pages, answer) is True
    assert "took too long" in outcome(pages, answer)
    answer = signed(other, device)
    visto.clock.advance("16m")
    assert "took too long" in outcome(other, answer)


def test_an_answer_needs_the_user_verified_this_site_and_a_count_that_rises(visto, url, maya):
    (careless := Device(url)).verifies_user = False
    pages = Pages(url).sign_in(maya)
    assert add(pages, device=careless).added.status_code == 422
    device, guest = add(pages), Pages(url)
    device.count = 5
    assert tried(device) is True
    for name, wrong in {
        "verifies_user": False,
        "origin": "http://localhost:1",
        "user": "eA",
        "count": 5,
    }.items():
        device.count, right = 6, getattr(device, name)
        setattr(device, name, wrong)
        assert "could not be checked" in outcome(guest, signed(guest, device)), name
        setattr(device, name, right)
    for nonsense in "", "[]", '{"id": 1}', "[" * 30_000, "x" * 40_000:
        assert "could not be checked" in outcome(guest, nonsense)
        assert pages.post("/profile/passkeys", credential=nonsense).status_code == 422


def test_a_reset_of_any_kind_takes_the_passkeys(visto, url, maya, omar):
    device = add(pages := Pages(url).sign_in(omar))
    pages.get(link := link_from_the_command_line(visto, omar))
    pages.post(link, password=omar.password)
    assert "belongs to nobody" in tried(device)
    pages.get("/profile")
    device = add(pages)
    maya.post(f"/members/{rows(visto, Passkey)[0].member_id}/reset-password")
    assert "belongs to nobody" in tried(device)


def test_whoever_is_invited_again_starts_afresh(database, visto, url, maya, omar):
    device = add(pages := Pages(url).sign_in(omar))
    id = omar.http.patch("/me", json={"name": "Omar", "language": "fr", "wants_mail": False}).json()["id"]
    visto.store.write_now(lambda tx: tx.update(Member, id, time_zone="Asia/Tokyo"))
    maya.http.delete(f"/members/{id}")
    assert rows(visto, Passkey) == []
    late = visto.store.write_now(lambda tx: auth_tokens.issue(tx, tx.one(Member, id), TokenKind.RESET_LINK))
    assert pages.get(f"/link/{late}").status_code == 404  # As if it was asked for during the removal.
    maya.post("/members", {"email": omar.email, "role": "viewer"})
    again = visto.store.read_now(members.named, omar.email)
    assert (again.name, again.language, again.time_zone, again.wants_mail) == (None, None, None, True)
    assert [row.kind for row in rows(visto, AuthToken) if row.member_id == id] == ["password_link"]
    assert (omar.get("/me").status_code, pages.get("/profile").status_code) == (401, 303)
    assert "belongs to nobody" in tried(device)


@pytest.mark.parametrize(
    ("address", "origin", "word"),
    [
        ("https://Chat.example.com:443/help", "https://chat.example.com", None),
        ("https://bücher.example", "https://xn--bcher-kva.example", None),
        ("http://localhost:8000", "http://localhost:8000", None),
        ("http://chat.example.com", "http://chat.example.com", "need HTTPS"),
        ("https://203.0.113.7", "https://203.0.113.7", "domain name"),
        ("http://127.0.0.1:8000", "http://127.0.0.1:8000", "at localhost"),
    ],
)
def test_an_address_says_why_it_cannot_have_passkeys(address, origin, word):
    site = Site.at(address, "elsewhere.example")
    assert site.origin == origin
    assert word in site.obstacle if word else site.obstacle is None


def test_pages_at_an_ip_address_explain_and_offer_no_passkey(visto, maya):
    pages = Pages(visto.url)
    for page in pages.get("/sign-in"), pages.sign_in(maya).get("/profile"):
        assert "do not work at an IP address" in page.text
        assert "data-passkey" not in page.text
    assert pages.post("/profile/passkeys/options").status_code == 409


@pytest.mark.visto(MAIL)
def test_without_passwords_every_way_that_uses_one_is_closed(visto, url, maya):
    inside, pages = Pages(url).sign_in(maya), Pages(url)
    pages.get("/sign-in")
    pages.post("/sign-in/forgot", email=maya.email)
    mailed = re.search(r"/link/\S+", visto.mail.wait_for(maya.email).text)[0]
    visto.reload(NO_PASSWORDS)
    invited = maya.post("/members", {"email": "noor@example.com", "role": "viewer"}).json()["link"]
    links = [invited.partition("/inbox")[2], link_from_the_command_line(visto, maya)]

    for page in inside.get("/profile"), *map(pages.get, ["/sign-in", *links]):
        assert not re.search('type="password"|/forgot', page.text)
    refusals = [
        pages.try_password(maya.email, maya.password),
        pages.post(links[0]),
        *(pages.post(link, password="a new password") for link in links),
        inside.post("/profile/password", current=maya.password, new="a new password"),
    ]
    assert {flash_of(page) for page in refusals} == {"Passwords are switched off for this team."}
    assert maya.post("/me/password", {"current": maya.password, "new": "x" * 8}).status_code == 409
    assert pages.get(mailed).status_code == 404
    assert pages.post("/sign-in/forgot", email=maya.email).headers["location"] == "/inbox/sign-in"
    assert "visto_session" not in pages.cookies


@pytest.mark.visto(NO_PASSWORDS)
def test_without_passwords_an_invitation_leads_to_a_passkey_which_cannot_be_lost(visto, url, maya):
    invited = maya.post("/members", {"email": "noor@example.com", "role": "viewer"}).json()["link"]
    (pages := Pages(url)).get(link := invited.partition("/inbox")[2])
    late = Device(url).create(pages.post(f"{link}/passkey/options").json())
    assert tried(add(pages, f"{link}/passkey")) is True
    pages.post(f"{link}/passkey", credential=late)
    assert pages.get(link).status_code == 404
    (passkey,) = rows(visto, Passkey)
    pages.get("/profile")
    assert "only way to sign in" in flash_of(pages.post("/profile/passkeys/remove", passkey=passkey.id))
    add(pages)
    assert pages.post("/profile/passkeys/remove", passkey=passkey.id).status_code == 303


@pytest.mark.visto(NO_PASSWORDS)
def test_without_passwords_the_command_line_lets_the_owner_in_even_where_nothing_else_can(visto, maya):
    (pages := Pages(visto.url)).get(link := link_from_the_command_line(visto, maya))
    assert [pages.post(link).status_code for _ in range(2)] == [303, 404]
    assert pages.get("/team").status_code == maya.get("/me").status_code == 200


def test_without_passwords_the_commands_take_none(command, tmp_path):
    (file := tmp_path / "visto.toml").write_text(
        '[server]\npublic_url = "http://chat.example.com"\n[sign_in]\npasswords = false\n[agents.support]'
    )
    adding = "member", "add", "maya@example.com", "--role", "owner", "-c", file
    assert "passwords is false" in command(*adding, "--password-stdin", input="a password\n").output
    assert "signs them in or adds a passkey" in command(*adding).output
    assert "Passkeys need HTTPS" in command("check", "-c", file).output
