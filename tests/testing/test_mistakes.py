"""What a newcomer to the kit writes either works, or fails and names the fix."""

from decimal import Decimal

import pytest

from visto.testing import ApiError, Visto, photo


def test_a_member_has_the_rights_that_were_asked_for(visto, refund):
    owner, viewer = visto.member(), visto.member(role="viewer")

    with pytest.raises(ApiError) as refusal:
        viewer.approve(refund)
    assert refusal.value.status == 403
    for other in {"role": "viewer"}, {"agents": "helper"}:
        with pytest.raises(ValueError, match="already a member, as owner for all agents"):
            visto.member(owner.email, **other)
    assert visto.member(viewer.email).get("/approvals").status_code == 403


@pytest.mark.visto({"agents.support.actions.refund.params.photo": {"type": "file"}})
def test_files_and_decimals_are_values(visitor, maya):
    request = visitor.submit("refund", order_id="48213", amount=Decimal("12.50"), photo=photo()).approval

    assert request["payload"]["amount"] == "12.50"
    assert visitor.get_file(maya.approval(request)["payload"]["photo"]).content.startswith(b"\xff\xd8")
    assert maya.edit(request, amount=Decimal("1E+1"))["payload"]["amount"] == "10.00"


def test_a_member_decides_what_an_mcp_agent_was_answered(visto, shop, maya):
    filed = visto.mcp("support").call("refund", order_id="48213", amount=5)

    assert maya.reject(filed)["state"] == "rejected"


def test_a_wrong_argument_is_named(visto, visitor, maya):
    turn = visitor.submit("refund", order_id="48213", amount=5)

    with pytest.raises(TypeError, match=r"Give its \.approval"):
        maya.approve(turn)
    with pytest.raises(TypeError, match='Did you mean "languages"'):
        visto.visitor(language="de")
    with pytest.raises(LookupError, match=r'No agent "lucia"\. Use one of: helper, support'):
        visto.visitor("lucia")
    with pytest.raises(TypeError, match=r"A file is a Path, .* not 'mug\.jpg'"):
        visitor.upload("mug.jpg")
    with pytest.raises(AssertionError, match=r"notify\.slack_channel"):
        visto.slack.message(turn.approval, timeout=0)


def test_one_name_may_stand_for_a_list(visto_config):
    with Visto(visto_config, real="sign_in", origins="http://localhost:3000") as visto:
        assert visto.visitor(origin="http://localhost:3000").say("Hello").text


def test_words_in_place_of_a_reply_fail_the_script(visto, model):
    visitor = visto.visitor("helper")
    model.then(lambda prompt: "Hello.")
    visitor.say("Hello")
    model.otherwise = "Bye."
    visitor.say("Goodbye")

    with pytest.raises(AssertionError, match=r"(?s)returned 'Hello\.'.*`otherwise` is 'Bye\.'"):
        model.check()
    model.mistakes.clear()


@pytest.mark.parametrize(
    ("path", "value", "meant"),
    [
        ("agents.suport.actions.refund.confirm", True, "support"),
        ("agents.helpers", None, "helper"),
        ("connections.shpo.headers", {"X-Team": "a"}, "shop"),
    ],
)
def test_a_misspelt_name_adds_nothing(visto_config, path, value, meant):
    with pytest.raises(ValueError, match=f'{path}: there is no .* Did you mean "{meant}"'):
        Visto(visto_config, {path: value})


@pytest.mark.visto({"agents.sales.name": "Sam", "agents.support_de.name": "Susi", "agents.helpers": {}})
def test_an_agent_can_be_added(visto):
    assert {*visto.config.agents} == {"support", "helper", "sales", "support_de", "helpers"}
