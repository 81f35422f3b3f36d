import base64
import socket
from urllib.parse import urlsplit

import httpx2
import pytest

from tests.cast.pages import Pages
from visto import backup
from visto.db.tables import File, FileContent
from visto.testing import Visto, photo, wait_until

PDF = ("bill.pdf", b"%PDF-1.7\nquokka\n%%EOF\n")


def is_stored(visto, id):
    return any(visto.store.read_now(lambda tx: [tx.get(File, id), tx.get(FileContent, id)]))


def test_a_file_can_be_the_first_message_and_members_see_it_once_it_is_sent(database, visto, lucia, vera):
    id = lucia.upload(photo("Tasse.jpeg"))
    assert (vera.get(f"/files/{id}").status_code, vera.get("/conversations").json()["items"]) == (404, [])
    lucia.say(files=[id, id])
    described = [{"id": id, "name": "Tasse.jpg", "type": "image/jpeg"}]
    assert (lucia.messages[0]["text"], lucia.messages[0]["files"]) == ("", described)
    assert vera.get(f"/conversations/{lucia.conversation}/messages").json()["items"][0]["files"] == described
    assert vera.get(f"/files/{id}").content == lucia.get_file(id).content != b""
    assert lucia.upload(photo("again.jpg")) == id


def test_nobody_else_sees_it_or_sends_it(visto, visitor, lucia):
    lucia.say(files=[id := lucia.upload(PDF)])
    assert visitor.get_file(id).status_code == 404
    assert visitor.say("Mine", files=[id]).error["code"] == "invalid"
    assert visto.member("h@example.com", "editor", ["helper"]).get(f"/files/{id}").status_code == 404
    url, bearer = f"{visto.url}/files/support/{id}", {"Authorization": f"Bearer {lucia.token}"}
    for headers in ({}, bearer, bearer | {"Visto-Identity": visto.identity("omar")}):
        assert httpx2.get(url, headers=headers, trust_env=False).status_code == 401


def test_a_token_from_before_signing_in_opens_nothing(visto, visitor):
    visitor.say(files=[id := visitor.upload(PDF)])
    signed_in = visto.visitor("support", token=visitor.token, identity=visto.identity("lucia"))
    assert (visitor.get_file(id).status_code, visitor.post_file(PDF).status_code) == (401, 401)
    assert signed_in.get_file(id).content == PDF[1]


def test_a_temporary_chats_file_does_not_exist_for_the_team(visto, maya):
    visitor = visto.visitor("support", temporary=True)
    visitor.say(files=[id := visitor.upload(PDF)])
    assert (visitor.get_file(id).status_code, maya.get(f"/files/{id}").status_code) == (200, 404)


def test_a_pdf_is_only_ever_saved(visto, visitor, vera):
    visitor.say(files=[id := visitor.upload(PDF)])
    for response in (Pages(visto.url).sign_in(vera).get(f"/files/{id}"), vera.get(f"/files/{id}")):
        assert response.headers["content-disposition"] == "attachment; filename*=UTF-8''bill.pdf"
        assert "sandbox" in response.headers["content-security-policy"]
        assert response.headers["x-content-type-options"] == "nosniff"


def test_refusals_name_their_cause_in_the_visitors_language(visto):
    visitor = visto.visitor("support", origin=visto.site.url, languages=["de"])
    assert visitor.post_file(("a.pdf", PDF[1].ljust(10_000_000))).status_code == 201
    large, wrong = map(visitor.post_file, [("a.pdf", PDF[1].ljust(10_000_001)), ("a.jpg", b"<html>")])
    assert (large.status_code, wrong.status_code) == (413, 415)
    assert "zu groß" in large.json()["message"] and large.headers["access-control-allow-origin"] == "*"


@pytest.mark.parametrize(
    ("agent", "headers", "content", "status"),
    [
        ("support", {"Origin": "https://elsewhere.example"}, {"files": {"file": PDF}}, 403),
        ("helper", {}, {"files": {"file": PDF}}, 401),
        ("nobody", {}, {"files": {"file": PDF}}, 404),
        ("support", {}, {"files": {"photo": PDF}}, 422),
        ("support", {}, {"files": [("file", PDF), ("file", PDF)]}, 422),
        ("support", {}, {"content": PDF[1]}, 422),
        ("support", {"Content-Type": "multipart/form-data; boundary=x"}, {"content": b"nonsense"}, 422),
    ],
)
def test_a_wrong_call_is_refused(visto, visitor, agent, headers, content, status):
    headers = headers | {"Authorization": f"Bearer {visitor.token}"}
    response = httpx2.post(f"{visto.url}/files/{agent}", headers=headers, trust_env=False, **content)
    assert response.status_code == status


@pytest.mark.parametrize("is_announced", [True, False])
def test_a_body_past_the_limit_is_refused_before_its_end(visto, visitor, is_announced):
    head = (
        f"POST /files/support HTTP/1.1\r\nHost: visto\r\nAuthorization: Bearer {visitor.token}\r\n"
        "Content-Type: multipart/form-data; boundary=x\r\n"
    )
    part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n' + bytes(10_100_000)
    chunked = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n" % (len(part), part)
    with socket.create_connection(("127.0.0.1", urlsplit(visto.url).port), timeout=30) as client:
        client.sendall(head.encode() + (b"Content-Length: 20000000\r\n\r\n" if is_announced else chunked))
        assert client.recv(12) == b"HTTP/1.1 413"


@pytest.mark.visto({"limits.uploads_per_conversation": 2, "limits.uploads_per_hour": 3})
def test_uploads_are_limited_for_a_conversation_and_for_an_address(visto, visitor, lucia):
    tries = [visitor, visitor, visitor, lucia, lucia]
    assert [one.post_file(PDF).status_code for one in tries] == [201, 201, 429, 201, 429]
    visto.clock.advance("61m")
    assert [one.post_file(PDF).status_code for one in (visitor, lucia)] == [429, 201]


def test_an_unused_upload_is_removed_after_a_day(database, visto, visitor):
    used, unused = visitor.upload(PDF), visitor.upload(photo())
    visitor.say(files=[used])
    visto.clock.advance("25h")
    wait_until(lambda: not is_stored(visto, unused))
    assert is_stored(visto, used)
    assert "attach it again" in visitor.say(files=[unused]).error["message"]


def test_export_holds_a_file_and_erasure_removes_it(database, visto, visitor, maya):
    used, unused = visitor.upload(PDF), visitor.upload(photo())
    visitor.say(files=[used])
    path = f"/conversations/{visitor.conversation}"
    [file] = maya.get(f"{path}/export").json()["conversations"][0]["files"]
    assert (file["name"], base64.b64decode(file["content"])) == PDF
    assert maya.http.delete(path).status_code == 204
    assert not (is_stored(visto, used) or is_stored(visto, unused))
    assert visitor.post_file(PDF).status_code == 401


@pytest.mark.visto({"server.retention": "2d"})
def test_retention_removes_it(visto, visitor):
    visitor.say(files=[id := visitor.upload(PDF)])
    visto.clock.advance("3d")
    wait_until(lambda: not is_stored(visto, id))


def test_a_backup_holds_it(database, visto, visto_config, visitor, tmp_path):
    visitor.say(files=[id := visitor.upload(PDF)])
    backup.back_up(visto.config.database_url, tmp_path / "copy.db")
    with Visto(visto_config, database=f"sqlite:///{tmp_path / 'copy.db'}") as restored:
        assert restored.member().get(f"/files/{id}").content == PDF[1]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_one_node_takes_the_upload_and_another_the_message(database, visto, visto_config, visitor):
    with Visto(visto_config, database=database) as other:
        id = other.visitor("support", token=visitor.token).upload(PDF)
    visitor.say(files=[id])
    assert visitor.get_file(id).content == PDF[1]
