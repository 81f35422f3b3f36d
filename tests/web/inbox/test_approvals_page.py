"""The pages without their scripts. e2e/inbox has what needs a browser."""

import re

import pytest

from tests.cast.pages import Pages
from visto.testing import wait_until

REFUND = "agents.support.actions.refund"


@pytest.fixture
def pages(visto, maya):
    return Pages(visto.url).sign_in(maya)


def decide(pages, approval, verb, version=1, **form):
    return pages.post(f"/approvals/{approval['id']}/{verb}", version=version, **form)


def ids(response, test_id):
    return re.findall(rf'data-testid="{test_id}" data-id="(\w+)"', response.text)


def test_a_form_works_without_scripts_and_says_so_once(database, pages, refund, maya, shop):
    response = decide(pages, refund, "approve", back="/inbox/approvals")
    assert (response.status_code, response.headers["location"]) == (303, "/inbox/approvals")
    assert "Approved. The visitor will be told" in pages.get("/approvals").text
    assert "Approved. The visitor will be told" not in pages.get("/approvals").text
    maya.wait_for(refund, "succeeded")
    assert shop.refunds == [{"order_id": "48213", "amount": 12.5}]
    assert "Already decided" in decide(pages, refund, "reject").text


def test_a_late_click_says_that_it_expired(visto, pages, refund, shop):
    visto.clock.advance("24h")
    assert "This request has expired" in decide(pages, refund, "approve").text
    overview = pages.get("/approvals")
    assert (ids(overview, "approval"), ids(overview, "expired")) == ([], [refund["id"]])
    assert shop.calls == []


@pytest.mark.parametrize("verb", ["approve", "reject", "edit"])
def test_a_stale_page_cannot_decide_the_new_version(pages, refund, omar, verb):
    omar.edit(refund["id"], amount="400")
    response = decide(pages, refund, verb, **{"payload.amount": "1"})
    assert (response.status_code, "has changed since you saw it" in response.text) == (409, True)
    assert omar.approval(refund)["state"] == "pending"


@pytest.mark.parametrize("version", ["", "one", "1.0", "9" * 5000])
def test_a_form_without_a_version_decides_nothing(pages, refund, maya, version):
    assert decide(pages, refund, "approve", version).status_code == 422
    assert maya.approval(refund)["state"] == "pending"


@pytest.mark.parametrize("typed", ["9,90", "9.9", " 9,90 € ", "EUR 9.90"])
def test_an_amount_is_edited_as_people_type_it(pages, refund, maya, typed):
    decide(pages, refund, "edit", **{"payload.amount": typed, "payload.order_id": "48213"})
    assert maya.approval(refund)["payload"] == {"order_id": "48213", "amount": "9.90"}


def test_an_edit_that_changes_nothing_makes_no_version(pages, refund, maya):
    decide(pages, refund, "edit", **{"payload.amount": "12.50", "payload.reason": ""})
    assert maya.approval(refund)["version"] == 1


def test_a_reason_is_ready_or_ones_own_and_not_too_long(pages, refund, maya):
    assert (
        decide(pages, refund, "reject", reason="No", preset="This is outside our policy.").status_code == 422
    )
    assert decide(pages, refund, "reject", reason="x" * 501).status_code == 422
    assert decide(pages, refund, "reject", reason="x\r\n" * 249 + "xx").status_code == 303
    assert len(maya.approval(refund)["reason"]) == 500


@pytest.mark.visto({f"{REFUND}.params.api_key": {"type": "string"}})
def test_a_credential_is_on_no_page_and_survives_an_edit(pages, visitor, maya, shop):
    visitor.say("Please use hunter2hunter2 for this")
    refund = visitor.submit("refund", order_id="48213", amount="5", api_key="hunter2hunter2").approval
    shop.fail("POST /refunds", 500, {"error": "hunter2hunter2 was not accepted"})

    def shown():
        return pages.get("/approvals").text + pages.get(f"/approvals/{refund['id']}").text

    assert 'name="payload.api_key" value="Hidden"' in shown()
    decide(pages, refund, "edit", **{"payload.amount": "4", "payload.api_key": "Hidden"})
    waiting = shown()
    decide(pages, refund, "approve", 2)
    maya.wait_for(refund, "paused")
    assert "Hidden was not accepted" in shown()
    assert not re.search("hunter2|shop-token", waiting + shown())
    assert shop.calls[0].body == {"order_id": "48213", "amount": 4, "api_key": "hunter2hunter2"}


@pytest.mark.visto({f"{REFUND}.approvers": ["owner"]})
def test_someone_who_is_no_approver_sees_the_request_but_no_buttons(visto, omar, refund):
    pages = Pages(visto.url).sign_in(omar)
    overview = pages.get("/approvals")
    assert ids(overview, "approval") == [refund["id"]]
    assert 'data-testid="approve"' not in overview.text
    assert decide(pages, refund, "approve").status_code == 403


def test_a_request_outlives_its_action_and_its_agent(visto, pages, refund):
    for gone in REFUND, "agents.support":
        visto.restart({gone: None})
        assert "The action was removed or disabled." in pages.get(f"/approvals/{refund['id']}").text
    assert decide(pages, refund, "reject").status_code == 303


@pytest.mark.parametrize("path", ["/approvals/%00", "/approvals/%ff", "/approvals?cursor=%00x", "/team/%00"])
def test_a_mangled_address_is_refused(database, pages, path):
    assert pages.get(path).status_code in (404, 422)


BY_HAND = {"manual": True, "connection": None, "method": None, "path": None}


@pytest.mark.visto({REFUND: {"second_approval": True, **BY_HAND}})
def test_a_click_on_a_first_approval_never_says_that_it_was_done(pages, refund, omar):
    assert 'name="first"' in pages.get("/approvals").text
    omar.approve(refund)

    assert decide(pages, refund, "approve", first="yes").status_code == 409

    assert omar.approval(refund)["approved_by"] == [omar.email]
    page = pages.get("/approvals").text
    assert "I have done it" in page and 'name="first"' not in page
    decide(pages, refund, "approve")
    assert omar.approval(refund)["state"] == "succeeded"


@pytest.mark.parametrize(
    ("fault", "sentence"),
    [("hang_up", "The connection was lost before"), ("down", "The server could not be reached.")],
)
def test_an_attempt_says_in_words_why_it_got_no_answer(pages, refund, maya, shop, fault, sentence):
    getattr(shop, fault)()
    maya.approve(refund)
    wait_until(lambda: any(attempt["error"] for attempt in maya.approval(refund)["attempts"]))

    page = pages.get(f"/approvals/{refund['id']}").text
    assert sentence in page and maya.approval(refund)["attempts"][0]["error"] not in page


@pytest.mark.visto({REFUND: {"handler": "shop:refund", "connection": None, "method": None, "path": None}})
def test_a_handlers_exception_is_not_taken_for_the_networks(visto, pages, refund, maya):
    visto.handler().returns(lambda **_: 1 / 0)
    maya.wait_for(maya.approve(refund), "paused")

    page = pages.get(f"/approvals/{refund['id']}").text
    assert "Its Python function failed." in page and "ZeroDivisionError" not in page
