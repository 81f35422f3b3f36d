"""A decider sees every value except those of credential params, and a mask is never sent."""

import pytest

from tests.approvals.execution.cast import REFUND, refusal
from tests.cast.pages import Pages

pytestmark = pytest.mark.visto(
    {
        f"{REFUND}.params.pin": {"type": "string", "required": False},
        f"{REFUND}.params.order_id.pattern": None,
    }
)


@pytest.mark.parametrize(
    "given",
    [
        {"order_id": "48213", "amount": "499.00", "pin": "499.00"},
        {"order_id": "sk-20260113", "amount": "499.00"},
        {"order_id": "48213", "amount": "499.00", "reason": "password: none, token=7"},
    ],
    ids=str,
)
def test_no_value_hides_what_is_decided_on(given, visto, visitor, maya):
    receipt = visitor.submit("refund", given)
    expected = given | ({"pin": "Hidden"} if "pin" in given else {})

    shown = maya.approval(receipt.approval)

    assert shown["payload"] == receipt.approval["payload"] == expected
    assert shown["call"]["body"] == expected | {"amount": 499}
    assert "€499.00" in Pages(visto.url).sign_in(maya).get("/approvals").text


def test_correcting_a_typo_sends_the_whole_address(visitor, maya, shop):
    refund = visitor.submit("refund", order_id="48213", amount="5", reason="12 MG Raod, PIN 560001").approval
    corrected = maya.approval(refund)["payload"]["reason"].replace("Raod", "Road")

    maya.approve(maya.edit(refund, reason=corrected))

    assert shop.wait_for("POST /refunds").body["reason"] == "12 MG Road, PIN 560001"


def test_a_mask_is_kept_or_refused_and_never_sent(visitor, maya, shop):
    assert visitor.submit("refund", order_id="48213", amount="5", pin="Hidden").error["code"] == "invalid"
    refund = visitor.submit("refund", order_id="48213", amount="5", pin="7741", reason="Lid").approval

    assert refusal(maya.edit, refund, pin="Hidden1") == (422, "invalid")
    maya.approve(maya.edit(refund, pin="Hidden", reason="Hidden", amount="4"))

    assert shop.wait_for("POST /refunds").body == {
        "order_id": "48213",
        "amount": 4,
        "reason": "Lid",
        "pin": "7741",
    }


@pytest.mark.visto(
    {f"{REFUND}.query": {"key": "sk_live_a1b2c3d4e5", "api_key": "plain", "for": "{order_id}"}}
)
def test_the_actions_own_credentials_stay_hidden(visitor, maya):
    refund = visitor.submit("refund", order_id="48213", amount="5").approval

    assert maya.approval(refund)["call"]["query"] == {"key": "Hidden", "api_key": "Hidden", "for": "48213"}


@pytest.mark.visto(
    {
        REFUND: {
            "facts": {"action": "order_status", "pick": "{link: response.link}"},
            "body": {"link": "{facts.link}"},
        }
    }
)
def test_a_mask_in_the_facts_is_not_sent_on(visitor, shop):
    shop.orders["48213"]["link"] = "/pay?t=shop-token-for-tests"

    assert visitor.submit("refund", order_id="48213", amount="5").error["code"] == "unavailable"
