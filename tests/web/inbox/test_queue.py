"""What a member needs to judge, find and follow up a request."""

import html
import re

import pytest

from tests.cast.pages import Pages
from tests.cast.queue import file_refunds

REFUND = "agents.support.actions.refund"
FACTS = {"action": "order_status", "pick": "{total: response.total, refunded: response.refunded}"}


@pytest.fixture
def pages(visto, maya):
    return Pages(visto.url).sign_in(maya)


def rows(page, group):
    section = re.search(rf'<section id="{group}".*?</section>', page.text, re.DOTALL)
    return re.findall(r'<li id="row-(\w+)"', section[0]) if section else []


def part(page, test_id):
    found = re.search(rf'data-testid="{test_id}".*?</div>', page.text, re.DOTALL)
    return html.unescape(found[0]) if found else ""


def linked(page, test_id):
    return re.findall(r"/approvals/(\w+)", part(page, test_id))


def press(pages, id, verb, **form):
    pages.headers["Visto-Script"] = "1"
    return pages.post(f"/approvals/{id}/{verb}", **{"version": 1} | form).json()


@pytest.mark.parametrize("facts", [None, FACTS])
def test_a_card_has_the_visitors_words_and_the_requests_around_it(database, visto, shop, maya, facts):
    visto.restart({f"{REFUND}.facts": facts})
    earlier, now = (visto.visitor("support", identity=visto.identity("lucia")) for _ in range(2))
    hers = earlier.submit("refund", order_id="48214", amount="3").approval["id"]
    strangers = visto.visitor("support").submit("refund", order_id="48213", amount="5").approval["id"]
    visto.visitor("support").submit("refund", order_id="77001", amount="7")
    now.say("The lid is <b>cracked</b>")
    request = now.submit("refund", order_id="48213", amount="12.50").approval["id"]

    page = Pages(visto.url).sign_in(maya).get(f"/approvals/{request}")

    assert 'data-testid="quote">The lid is &lt;b&gt;cracked' in page.text
    assert (linked(page, "same-record"), linked(page, "same-visitor")) == ([strangers], [hers])
    assert 'data-kind="same-record"' in page.text


@pytest.mark.visto({f"{REFUND}.facts": FACTS, "agents.helper.actions.refund.facts": FACTS})
def test_a_card_names_no_request_of_an_agent_that_the_member_cannot_see(visto, refund, pages):
    other = visto.visitor("helper").submit("refund", order_id="48213", amount="1").approval["id"]
    limited = Pages(visto.url).sign_in(visto.member("noor@example.com", "editor", ["support"]))
    assert linked(pages.get(f"/approvals/{refund['id']}"), "same-record") == [other]
    assert other not in limited.get(f"/approvals/{refund['id']}").text
    assert f"request-{other}" not in limited.get("/approvals", open=other).text


@pytest.mark.visto({f"{REFUND}.facts": FACTS})
def test_the_record_is_in_the_members_language(visto, refund, maya):
    page = Pages(visto.url, **{"Accept-Language": "de"}).sign_in(maya).get("/approvals")
    shown = re.findall(r'(?:<dt>|class="text">)([^<]+)', part(page, "facts"))
    assert shown == ["Summe", "59,90", "Erstattet", "0,00"]


def test_one_of_sixty_and_last_weeks_decision_are_found(database, visto, shop, omar, maya):
    old = file_refunds(visto, 12)
    for id in old:
        (omar if id == old[0] else maya).reject(id)
    visto.clock.advance("7d")
    waiting, pages = file_refunds(visto, 60), Pages(visto.url).sign_in(maya)

    first = pages.get("/approvals")
    second = pages.get("/approvals", cursor=re.search(r'rel="next" href="[^"]*cursor=([^"]+)', first.text)[1])
    found = pages.get("/approvals", q="10000")

    assert rows(first, "pending") + rows(second, "pending") == waiting
    assert (rows(first, "decided"), rows(pages.get("/approvals", q="10057"), "pending")) == (
        old[:1:-1],
        [waiting[57]],
    )
    assert (rows(found, "pending"), rows(found, "earlier")) == (waiting[:1], old[:1])
    assert rows(pages.get("/approvals", decided_by=omar.email), "history") == old[:1]
    assert rows(pages.get("/approvals", action="cancel_subscription"), "pending") == []
    assert [pages.get("/approvals", **{name: "x"}).status_code for name in ("view", "state")] == [404, 404]


def test_the_second_to_press_is_told_who_decided_what(pages, refund, omar):
    omar.reject(refund)
    assert f"by {omar.email}. Its state is “Rejected”" in press(pages, refund["id"], "approve")["message"]


def test_a_refusal_is_never_green_and_stays_until_it_is_dealt_with(database, pages, refund, maya, shop):
    shop.fail("POST /refunds", 403, {"error": {"message": "This key may not refund."}})
    assert press(pages, refund["id"], "approve")["tone"] == "info"
    maya.wait_for(refund, "failed")

    page = pages.get("/approvals")
    assert (
        rows(page, "attention")
        == rows(pages.get("/approvals", view="attention"), "attention")
        == [refund["id"]]
    )
    assert (
        "Its reason: This key may not refund." in part(page, "failure") and "Edit and file again" in page.text
    )
    press(pages, refund["id"], "dismiss")
    page = pages.get("/approvals")
    assert (rows(page, "attention"), rows(page, "decided")) == ([], [refund["id"]])


def test_a_pause_names_the_member_who_resolved_it(pages, refund, maya, omar, shop):
    shop.hang_up("POST /refunds")
    omar.resolve(maya.wait_for(maya.approve(refund["id"]), "paused"), "succeeded")
    ending = part(pages.get(f"/approvals/{refund['id']}"), "decided-by")
    assert f"Decided by {omar.email}" in ending and f"Approved by {maya.email}" in ending


@pytest.mark.visto(
    {
        REFUND: {
            "facts": FACTS,
            "require": [{"that": "params.amount <= facts.total", "otherwise": "Too much."}],
        }
    }
)
def test_an_edit_that_a_rule_refuses_marks_its_field(pages, refund):
    answer = press(pages, refund["id"], "edit", **{"payload.amount": "99", "payload.reason": "Lid"})
    assert answer["fields"] == {"amount": "Too much."}


def test_nobody_is_said_to_be_told_of_an_intake(pages, maya):
    body = {"agent": "support", "source_id": "1", "action": "cancel_subscription"}
    id = maya.post("/intake", body | {"payload": {"subscription_id": "7"}}).json()["approval"]
    assert "The visitor reads it" not in pages.get("/approvals").text
    assert press(pages, id, "reject")["message"].endswith("so no visitor was told.")
