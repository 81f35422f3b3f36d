from concurrent.futures import ThreadPoolExecutor

import pytest

from visto.approvals.target_reasons import reason_in

REFUND = "agents.support.actions.refund"


@pytest.fixture
def refused(visitor, shop, maya):
    visitor.say("The lid is cracked")
    shop.fail("POST /refunds", 422, {"error": {"code": "too_much", "message": "Only 10.00 is left."}})
    request = visitor.submit("refund", order_id="48213", amount="12.50").approval
    return maya.wait_for(maya.approve(request["id"]), "failed")


def again(member, approval, **payload):
    return member.post(f"/approvals/{approval['id']}/file-again", {"payload": payload} if payload else None)


def test_a_refused_request_needs_attention_until_it_is_filed_again(database, refused, visitor, maya, shop):
    assert (refused["refusal"], maya.approvals(needs_attention=True)) == ("Only 10.00 is left.", [refused])
    assert again(maya, refused, amount="lots").json()["fields"].keys() == {"amount"}
    visitor.say("Where is my order?")

    new = again(maya, refused, amount="10").json()

    assert (new["state"], new["payload"]["amount"], new["quote"]) == (
        "pending",
        "10.00",
        "The lid is cracked",
    )
    assert (maya.approvals(needs_attention=True), maya.approval(refused)["filed_again_as"]) == ([], new["id"])
    maya.wait_for(maya.approve(new), "succeeded")
    assert shop.refunds == [{"order_id": "48213", "amount": 10}]
    assert [again(maya, refused, amount=n).json()["code"] for n in ("10", "9")] == ["filed_again"] * 2


def test_two_members_who_file_it_again_at_once_make_one_request(database, refused, maya, omar):
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda member, amount: again(member, refused, amount=amount), (maya, omar), "89")
    assert sorted(answer.status_code for answer in answers) == [201, 409]
    assert len(maya.approvals(state="pending")) == 1


def test_it_is_not_filed_again_once_its_visitor_has_asked_again_elsewhere(visto, refused, maya, shop):
    own = visto.visitor("support").submit("refund", order_id="48213", amount="12.50").approval
    assert again(maya, refused).json()["code"] == "repeated"
    maya.wait_for(maya.approve(own["id"]), "succeeded")
    assert again(maya, refused, amount="10").json()["code"] == "repeated"
    assert len(shop.refunds) == 1


def test_two_refusals_of_the_same_refund_are_filed_again_only_once(refused, visitor, maya, shop):
    shop.fail("POST /refunds", 422)
    second = visitor.submit("refund", order_id="48213", amount="12.50").approval
    maya.wait_for(maya.approve(second["id"]), "failed")
    assert again(maya, refused, amount="10").status_code == 201
    assert again(maya, second, amount="9").json()["code"] == "repeated"


def test_a_call_that_may_have_arrived_is_never_filed_again(refund, maya, omar, shop):
    shop.hang_up("POST /refunds")
    paused = maya.wait_for(maya.approve(refund["id"]), "paused")
    assert maya.approvals(needs_attention=True)[0]["id"] == refund["id"]

    ended = omar.resolve(paused, "failed")

    assert (ended["decided_by"], ended["approved_by"]) == (omar.email, [maya.email])
    assert (maya.approvals(needs_attention=True), again(maya, ended).json()["code"]) == (
        [],
        "may_have_happened",
    )


@pytest.mark.visto({f"{REFUND}.approvers": ["owner"]})
def test_an_approver_marks_a_failure_as_dealt_with(refused, visitor, maya, omar):
    path = f"/approvals/{refused['id']}/dismiss"
    assert (omar.post(path).status_code, again(omar, refused).status_code) == (403, 403)
    assert [maya.post(path).json()["needs_attention"] for _ in range(2)] == [False, False]
    assert [entry["actor"] for entry in maya.get("/audit", event="dismissed").json()["items"]] == [maya.email]
    waiting = visitor.submit("refund", order_id="48214", amount="1").approval
    assert maya.post(f"/approvals/{waiting['id']}/dismiss").json()["code"] == "not_failed"


def test_a_refusal_of_what_needs_no_approval_stays_with_the_visitor(visitor, maya, shop):
    shop.fail("POST /notes", 404)
    note = visitor.submit("add_note", order_id="1", text="Ring twice").approval
    assert not maya.wait_for(note, "failed")["needs_attention"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"error": "No such order."}, "No such order."),
        ({"code": "rest_invalid", "message": "Invalid amount.", "data": {"status": 400}}, "Invalid amount."),
        ({"title": "Forbidden", "detail": "The key is read-only."}, "The key is read-only."),
        ({"errors": {"amount": ["is too high"]}}, "amount: is too high"),
        (
            {"data": {"refundCreate": {"refund": None, "userErrors": [{"message": "A"}, {"message": "B"}]}}},
            "A · B",
        ),
        ({"detail": [{"loc": ["body"], "msg": "Field required"}]}, "Field required"),
        ("Not\n allowed", "Not allowed"),
        ("<html><body>403</body></html>", None),
        ({"ok": False}, None),
        (None, None),
    ],
)
def test_the_reason_is_found_where_apis_put_it(body, reason):
    assert reason_in(body) == reason
