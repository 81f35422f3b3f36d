"""Requests from outside the chat."""

from concurrent.futures import ThreadPoolExecutor

import pytest

REFUND = {"agent": "support", "source_id": "form-1", "action": "refund"}
DATA = {"order_id": "48213", "amount": "12.50"}


def test_a_duplicate_event_files_one_request(database, omar, shop):
    def send(_):
        return omar.post("/intake", REFUND | {"payload": DATA, "requester": "kim@example.com"})

    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(send, range(8)))

    assert sorted(answer.status_code for answer in answers) == [200] * 7 + [201]
    [approval] = omar.approvals()
    assert {answer.json()["approval"] for answer in answers} == {approval["id"]}
    assert (approval["state"], approval["conversation"]) == ("pending", answers[0].json()["conversation"])
    assert shop.calls == []


def test_the_same_source_with_other_content_conflicts(omar):
    omar.post("/intake", REFUND | {"payload": DATA})

    assert omar.post("/intake", REFUND | {"payload": DATA | {"amount": 12.5}}).status_code == 200
    assert omar.post("/intake", REFUND | {"payload": DATA | {"amount": 125}}).status_code == 409
    assert omar.post("/intake", {"agent": "support", "source_id": "form-1", "text": "Hi"}).status_code == 409


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (REFUND | {"payload": DATA | {"amount": "12,50"}}, 422),
        (REFUND | {"payload": DATA, "text": "Both"}, 422),
        ({"agent": "support", "source_id": "form-1"}, 422),
        ({"agent": "support", "source_id": "form-1", "text": "x" * 4001}, 422),
        (REFUND | {"payload": DATA, "agent": "nobody"}, 404),
        (REFUND | {"payload": {"order_id": "48213"}, "action": "order_status"}, 404),
    ],
)
def test_a_refused_intake_does_not_use_up_its_source_id(omar, body, status):
    assert omar.post("/intake", body).status_code == status

    assert omar.post("/intake", REFUND | {"payload": DATA}).status_code == 201


def test_the_guided_agent_drafts_a_request_from_text(omar, shop):
    text = "I want a refund for order 48213: €12.50"

    answer = omar.post("/intake", {"agent": "support", "source_id": "1", "text": text}).json()

    assert omar.approval(answer["approval"])["payload"] == DATA


def test_what_a_model_drafts_always_waits_for_a_member(omar, shop, model):
    model.call("add_note", order_id="48213", text="Fragile")

    answer = omar.post(
        "/intake", {"agent": "helper", "source_id": "1", "text": "Note on 48213: fragile"}
    ).json()

    assert omar.approval(answer["approval"])["state"] == "pending"
    assert shop.calls == []


def test_when_data_is_missing_a_member_completes_the_request(omar, shop):
    text = "I want a refund for order 48213"
    answer = omar.post("/intake", {"agent": "support", "source_id": "1", "text": text}).json()
    conversation = f"/conversations/{answer['conversation']}"

    assert answer["approval"] is None
    assert [one["id"] for one in omar.get("/conversations", status="open").json()["items"]] == [
        answer["conversation"]
    ]
    assert omar.get(f"{conversation}/messages").json()["items"][-1]["text"].endswith("still needed: Amount.")
    assert omar.get(conversation).json()["needs_person"]

    filed = omar.post(f"{conversation}/approvals", {"action": "refund", "payload": DATA}).json()
    omar.wait_for(omar.approve(filed), "succeeded")
    assert len(shop.refunds) == 1
