import pytest

from tests.cast.pages import Pages
from tests.notify.setting import MAIL, WEBHOOK, ask, failed, settle
from visto.testing import Response, wait_until

pytestmark = pytest.mark.visto(WEBHOOK)


@pytest.fixture
def two(visto, maya, monkeypatch):
    monkeypatch.setattr("visto.notify.queue.GAPS", [])
    visto.webhooks.fail(status=500, times=2)
    return [failed(maya, approval=ask(visto, amount)["id"], state="failed") for amount in (1, 2)]


def listed(member):
    return [item["id"] for item in member.get("/deliveries").json()["items"]]


def test_one_is_retried_and_one_dismissed(database, visto, maya, two):
    first = maya.get("/deliveries", limit=1).json()
    assert first["items"] + maya.get("/deliveries", cursor=first["next"]).json()["items"] == two[::-1]

    assert maya.post(f"/deliveries/{two[0]['id']}/retry").json()["state"] == "retrying"
    assert maya.http.delete(f"/deliveries/{two[1]['id']}").status_code == 204
    settle(visto)
    assert [call.body["data"]["id"] for call in visto.webhooks.calls[2:]] == [two[0]["approval"]]
    assert listed(maya) == []
    assert maya.post(f"/deliveries/{two[0]['id']}/retry").status_code == 404
    events = [entry["event"] for entry in maya.get("/audit").json()["items"]]
    assert events[-2:] == ["delivery_retried", "delivery_dismissed"]


def test_all_are_retried_at_once(database, visto, maya, two):
    assert maya.post("/deliveries/retry").json() == {"count": 2}
    wait_until(lambda: not listed(maya))
    assert len(visto.webhooks.calls) == 4


def test_they_are_kept_from_viewers_and_from_other_agents_members(visto, maya, vera, two):
    other, id = visto.member("hal@example.com", "owner", agents=["helper"]), two[0]["id"]
    assert vera.get("/deliveries").status_code == 403
    assert listed(other) == []
    assert other.post(f"/deliveries/{id}/retry").status_code == 404
    assert other.http.delete(f"/deliveries/{id}").status_code == 404
    assert other.post("/deliveries/retry").json() == {"count": 0}
    assert id not in Pages(visto.url).sign_in(other).get("/deliveries").text
    assert id in Pages(visto.url).sign_in(maya).get("/deliveries").text


@pytest.mark.parametrize("path", ["/deliveries/{id}/retry", "/deliveries/retry"])
def test_trying_again_overrules_retry_after(database, visto, maya, path):
    visto.webhooks.on("*", Response(429, headers={"Retry-After": "3600"}))
    ask(visto)
    held = failed(maya, detail="HTTP 429")
    visto.webhooks.on("*", Response(204))
    maya.post(path.format(**held))
    wait_until(lambda: not listed(maya))
    assert len(visto.webhooks.calls) == 2


@pytest.mark.visto(MAIL)
def test_trying_again_says_when_it_is_no_longer_needed(database, visto, maya):
    visto.mail.down()
    refunds = [ask(visto, amount) for amount in (1, 2, 3)]
    first, *_ = [failed(maya, approval=refund["id"]) for refund in refunds]
    maya.reject(refunds[0]), maya.reject(refunds[1])
    visto.mail.up()
    answer = maya.post(f"/deliveries/{first['id']}/retry")
    assert (answer.status_code, answer.json().get("code")) == (409, "not_needed")
    assert first["id"] not in listed(maya)
    assert maya.post("/deliveries/retry").json() == {"count": 1}
    wait_until(lambda: not listed(maya))
    assert len(visto.mail.messages) == 1


def test_trying_again_says_when_the_destination_is_gone(visto, maya, two):
    visto.restart({"agents.support.notify.webhooks": []})
    assert maya.post(f"/deliveries/{two[0]['id']}/retry").json().get("code") == "unconfigured"
    pages = Pages(visto.url).sign_in(maya)
    pages.post("/deliveries/retry")
    assert "Without a destination: 2." in pages.get("/deliveries").text
    assert len(listed(maya)) == 2


@pytest.mark.visto(MAIL)
def test_the_page_names_the_request_and_says_in_words_what_failed(visto, maya):
    visto.mail.down(), visto.webhooks.down()
    ask(visto, reason="<b>Cracked</b>")
    for route in ("mail", "webhook"):
        failed(maya, route=route, cause="unreachable", detail="Nothing answers at that address and port.")

    page = Pages(visto.url, **{"Accept-Language": "de"}).sign_in(maya).get("/deliveries").text
    assert page.count("Erstattung (Bestellnummer: 48213") == 2
    assert page.count("Unter dieser Adresse und diesem Port antwortet nichts.") == 2
    assert "ConnectError" not in page and "<b>" not in page


@pytest.mark.visto(MAIL)
def test_a_failed_hand_over_leads_to_its_conversation(visto, maya, visitor):
    visto.mail.down()
    visitor.say("I want to talk to a person")
    failed(maya, route="mail", conversation=visitor.conversation)
    page = Pages(visto.url).sign_in(maya).get("/deliveries").text
    assert f'href="/inbox/conversations/{visitor.conversation}"' in page
