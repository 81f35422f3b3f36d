"""Some requests are sent only once two different members have approved the same version."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.approvals.execution.cast import FACTS, REFUND, ask, audit, refund_with, refusal, told, until
from tests.cast.pages import Pages
from tests.notify.setting import MAIL, settle
from visto.testing import Response, wait_until
from visto.testing.staff import Member

LARGE = "params.amount > `10`"


@pytest.fixture
def ines(visto):
    return visto.member("ines@example.com", "editor")


def remove(owner, member):
    [id] = [one["id"] for one in owner.get("/members").json()["items"] if one["email"] == member.email]
    owner.http.delete(f"/members/{id}").raise_for_status()


@refund_with(second_approval=LARGE)
def test_a_large_refund_waits_for_a_second_member(database, visitor, refund, maya, omar, vera, shop):
    assert maya.approval(refund)["awaited"] == [maya.email, omar.email]

    first = maya.approve(refund)

    assert (first["state"], first["approved_by"], first["awaited"]) == ("pending", [maya.email], [omar.email])
    assert (first["decided_by"], first["needs_second_approval"], shop.refunds) == (None, True, [])
    [waiting] = maya.get("/insights").json()["awaiting_second_approval"]
    assert (waiting["approved_by"], waiting["awaited"]) == ([maya.email], [omar.email])

    done = maya.wait_for(omar.approve(refund), "succeeded")

    assert (done["approved_by"], done["awaited"], len(shop.refunds)) == ([maya.email, omar.email], [], 1)
    steps = {step["event"]: step for step in audit(maya, refund)}
    assert (steps["first_approval"]["actor"], steps["approved"]["actor"]) == (maya.email, omar.email)
    assert "editor" in steps["first_approval"]["details"]["awaited_roles"]
    figures = maya.get("/insights").json()
    assert (figures["to_second_approval"]["count"], figures["awaiting_second_approval"]) == (1, [])
    assert told(visitor) == ["receipt", "outcome"]


@refund_with(second_approval=LARGE)
def test_a_small_one_needs_one(visitor, maya):
    small = ask(visitor, "10").approval

    assert maya.wait_for(maya.approve(small), "succeeded")["approved_by"] == [maya.email]


@pytest.mark.parametrize(
    "expression",
    [
        "abs(params.order_id) > `1`",
        "params.reason > `1` || params.amount > `99`",
        "contact.vip",
        "'1,200.00' > '200'",
        "visitor.claims.tier == 'new'",
    ],
)
def test_an_expression_that_errs_asks_for_two(expression, visto, shop, maya):
    visto.restart({f"{REFUND}.second_approval": expression})

    assert maya.approve(ask(visto.visitor("support")).approval)["state"] == "pending"


@refund_with(second_approval=True)
def test_one_member_counts_once_with_any_number_of_tokens(database, visto, refund, maya, omar, shop):
    token = maya.post("/tokens", {"name": "another"}).json()["token"]
    again = Member(visto.url, maya.email, token)

    with ThreadPoolExecutor() as pool:
        answers = pool.map(
            lambda one: one.post(f"/approvals/{refund['id']}/approve", {"version": 1}), [maya, again] * 2
        )

    assert sorted((one.status_code, one.json().get("code")) for one in answers) == [
        (200, None),
        *[(409, "already_approved")] * 3,
    ]
    assert (maya.approval(refund)["approved_by"], shop.refunds) == ([maya.email], [])
    again.close()


@refund_with(second_approval=True)
def test_filing_and_editing_are_no_approvals_and_an_edit_clears_the_list(visitor, maya, omar):
    visitor.say("Hello")
    filing = {"action": "refund", "payload": {"order_id": "48213", "amount": "20"}}
    filed = maya.post(f"/conversations/{visitor.conversation}/approvals", filing).json()
    assert maya.approve(filed)["state"] == "pending"

    edited = omar.edit(filed, amount="30")

    assert edited["approved_by"] == []
    assert refusal(omar.approve, filed) == (409, "stale_version")
    assert omar.approve(edited)["state"] == "pending"
    maya.wait_for(maya.approve(edited), "succeeded")


@refund_with(second_approval=LARGE)
def test_an_edit_is_judged_again(visitor, refund, maya):
    assert maya.approve(maya.edit(ask(visitor, "5").approval, amount="50"))["state"] == "pending"
    maya.wait_for(maya.approve(maya.edit(refund, amount="6")), "succeeded")


@refund_with(second_approval=True)
def test_one_rejection_is_enough(refund, maya, omar, shop):
    assert omar.reject(maya.approve(refund))["state"] == "rejected"


@refund_with(facts=FACTS, second_approval="facts.refunded > `0`")
def test_changed_facts_are_judged_again(refund, maya, omar, shop):
    shop.orders["48213"]["refunded"] = 5
    maya.approve(refund)

    back = until(maya, refund, state="pending", version=2)

    assert (back["approved_by"], maya.approve(back)["state"], shop.refunds) == ([], "pending", [])
    maya.wait_for(omar.approve(back), "succeeded")


@refund_with(second_approval=LARGE, approval=False)
def test_no_rule_approves_it(visitor, refund, maya):
    assert refund["state"] == "pending"
    assert maya.wait_for(ask(visitor, "5").approval, "succeeded")["decided_by"] == "rule"


def test_one_approval_is_not_sent_once_the_configuration_asks_for_two(visto, refund, maya, shop):
    shop.on("POST /refunds", lambda _: Response(429, {}))
    until(maya, maya.approve(refund), why="unreachable")

    visto.restart({f"{REFUND}.second_approval": True})
    visto.clock.advance("2m")

    back = maya.wait_for(refund, "pending")
    assert (back["why"], back["approved_by"]) == ("second_approval_needed", [])


@refund_with(second_approval=True)
def test_the_approval_of_a_removed_member_does_not_count(refund, maya, omar, ines):
    omar.approve(refund)
    remove(maya, omar)

    assert maya.approval(refund)["approved_by"] == []
    assert maya.approve(refund)["state"] == "pending"
    assert maya.wait_for(ines.approve(refund), "succeeded")["approved_by"] == [maya.email, ines.email]


@refund_with(second_approval=True)
def test_a_retry_needs_two_as_well(refund, maya, omar, ines, shop):
    shop.fail("POST /refunds", 504)
    maya.approve(refund)
    paused = maya.wait_for(omar.approve(refund), "paused")

    first = omar.resolve(paused, "retry", "Not in the shop.")

    assert (first["state"], first["approved_by"], shop.refunds) == ("paused", [omar.email], [])
    assert refusal(omar.resolve, paused, "retry") == (409, "already_approved")
    done = maya.wait_for(ines.resolve(paused, "retry"), "succeeded")
    assert (done["approved_by"], len(shop.refunds)) == ([omar.email, ines.email], 1)


@pytest.mark.visto(
    {REFUND: {"second_approval": True, "manual": True, "connection": None, "method": None, "path": None}}
)
def test_a_manual_action_is_done_at_the_second_approval(refund, maya, omar):
    assert (maya.approve(refund)["state"], omar.approve(refund)["state"]) == ("pending", "succeeded")


@pytest.mark.visto(MAIL, {f"{REFUND}.second_approval": True})
def test_those_who_can_still_approve_are_mailed_and_reminded(visto, maya, omar, vera, refund):
    settle(visto)
    maya.approve(refund)
    settle(visto)

    asked, second = visto.mail.to(omar.email)
    assert "Two members must approve this." in asked.text
    assert second.subject.startswith("Second approval needed: Refund")
    assert f"Approved by: {maya.email}" in second.text and f"Can approve: {omar.email}" in second.text

    visto.clock.advance("21h")
    wait_until(lambda: len(visto.mail.to(omar.email)) == 3, "a reminder")
    settle(visto)
    assert (len(visto.mail.to(maya.email)), visto.mail.to(vera.email)) == (1, [])


@refund_with(second_approval=True)
def test_the_inboxs_switch_does_not_remove_it(visitor, maya):
    maya.http.patch("/agents/support/actions/refund", json={"approval": False}).raise_for_status()

    assert maya.approve(ask(visitor).approval)["state"] == "pending"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (["facts.total=300"], "Two members must approve this."),
        (["facts.total=30"], "This needs no second approval."),
        ([], "second_approval is not checked: give facts.total."),
    ],
)
def test_visto_try_says_how_many_must_approve(given, said, command, tmp_path):
    (tmp_path / "visto.toml").write_text("""
        connections.shop.url = "https://shop.invalid"
        [agents.support.actions]
        order = { connection = "shop", method = "GET", path = "/order", offered = false }
        [agents.support.actions.refund]
        connection = "shop"
        method = "POST"
        path = "/refunds"
        facts.action = "order"
        second_approval = "facts.total > `200`"
    """)

    assert said in command("try", "support", "refund", *given, "-c", tmp_path / "visto.toml").output


@pytest.mark.parametrize("expression", ["params.order_id > '500'", "max([params.order_id, '90']) > `500`"])
def test_numbers_written_as_text_are_weighed_as_numbers(expression, visto, shop, maya):
    visto.restart({f"{REFUND}.second_approval": expression})

    assert maya.approve(ask(visto.visitor("support")).approval)["state"] == "pending"


SHELF = {f"{REFUND}.params.shelf": {"type": "string", "label": "Shelf mark"}}


@refund_with(second_approval=LARGE)
def test_data_that_no_longer_fits_is_named_at_once_and_asks_no_second_member(visto, refund, maya, omar, shop):
    inbox = Pages(visto.url).sign_in(maya)
    assert "no longer fits" not in inbox.get(f"/approvals/{refund['id']}").text

    visto.restart(SHELF)

    card = inbox.get(f"/approvals/{refund['id']}").text
    assert "The data no longer fits the action." in card
    assert "Shelf mark: This is required." in card
    assert not maya.approval(refund)["needs_second_approval"]
    assert (maya.wait_for(maya.approve(refund), "failed")["why"], shop.refunds) == ("data_unfit", [])
    assert "first_approval" not in [step["event"] for step in audit(maya, refund)]


@refund_with(second_approval=LARGE)
def test_data_that_is_edited_to_fit_again_needs_two(visto, refund, maya, omar):
    visto.restart(SHELF)

    edit = {"version": 1, "payload": maya.approval(refund)["payload"] | {"shelf": "A1"}}
    mended = maya.post(f"/approvals/{refund['id']}/edit", edit).json()

    assert maya.approve(mended)["awaited"] == [omar.email]
