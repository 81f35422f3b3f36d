import pytest

from tests.cast.pages import Pages
from visto.testing import photo

REFUND = {"order_id": "48213", "amount": "12.50"}
PARAMS = "agents.support.actions.refund.params"
LINE = {"type": "object", "fields": {"item": {"type": "string"}, "photo": {"type": "file"}}}
PROCEDURE = {
    "examples": ["Report damage"],
    "params": {
        "order_id": {"type": "string", "pattern": "^[0-9]{5}$"},
        "amount": {"type": "money", "currency": "EUR", "max": "500"},
        "reason": {"type": "string", "required": False},
        "photo": {"type": "file"},
    },
    "steps": [{"ask": ["order_id", "amount"]}, {"ask": ["photo"]}, {"action": "refund"}],
}

pytestmark = pytest.mark.visto(
    {f"agents.{agent}.actions.refund.params.photo": {"type": "file"} for agent in ("support", "helper")}
)


def values(form):
    return {field["name"]: field["value"] for field in form["fields"] if field["value"]}


def test_the_card_shows_the_photo_and_the_default_body_leaves_it_out(visto, visitor, maya, shop):
    request = visitor.submit("refund", **REFUND, photo=(id := visitor.upload(photo()))).approval
    assert {"label": "Photo", "value": "attached"} in request["details"]
    assert maya.approval(request)["call"]["body"] == {"order_id": "48213", "amount": 12.5}
    page = Pages(visto.url).sign_in(maya).get(f"/approvals/{request['id']}").text
    assert f'<img src="/inbox/files/{id}"' in page
    maya.approve(request)
    assert visitor.outcome()["approval"]["state"] == "succeeded"


@pytest.mark.visto({"agents.support.actions.refund.body": {"evidence": "{photo}"}})
def test_a_body_may_name_it(visitor, maya):
    request = visitor.submit("refund", **REFUND, photo=(id := visitor.upload(photo()))).approval
    assert maya.approval(request)["call"]["body"] == {"evidence": id}


def test_a_form_a_member_and_an_edit_take_only_this_conversations_files(visitor, lucia, maya):
    foreign = lucia.upload(photo())
    for wrong in (foreign, "nonsense", "../a.jpg", 7):
        assert visitor.submit("refund", **REFUND, photo=wrong).error["fields"].keys() == {"photo"}
    request = visitor.submit("refund", **REFUND, photo=visitor.upload(photo())).approval
    payload = {"order_id": "48214", "amount": "1", "photo": foreign}
    edit = maya.post(f"/approvals/{request['id']}/edit", {"version": 1, "payload": payload})
    filing = maya.post(
        f"/conversations/{visitor.conversation}/approvals", {"action": "refund", "payload": payload}
    )
    assert [answer.json()["fields"].keys() for answer in (edit, filing)] == [{"photo"}] * 2


def test_another_photo_does_not_make_it_another_refund(visitor, maya):
    for colour in ("red", "blue"):
        visitor.submit("refund", **REFUND, photo=visitor.upload(photo(color=colour)))
    assert len(maya.approvals()) == 1


@pytest.mark.visto({f"{PARAMS}.photo.sensitive": True})
def test_a_sensitive_file_is_only_for_those_who_decide(visitor, maya, vera):
    visitor.submit("refund", **REFUND, photo=(id := visitor.upload(photo())))
    assert [member.get(f"/files/{id}").status_code for member in (maya, vera)] == [200, 404]
    assert id not in vera.get(f"/conversations/{visitor.conversation}/messages").text


def test_a_photo_in_the_chat_fills_the_open_form(visitor, maya):
    visitor.say("I want a refund for order 48213")
    form = visitor.say("Here it is, it cost 12.50 €", files=[id := visitor.upload(photo())]).form
    assert values(form) == REFUND | {"photo": id}
    assert "not in the form" in visitor.say(files=[visitor.upload(photo(color="red"))]).text
    assert visitor.say("Yes, send it").approval["payload"]["photo"] == id
    assert "The team will see it" in visitor.say(files=[visitor.upload(photo(color="blue"))]).text


@pytest.mark.parametrize("caption", ["", "look at this", "😢"])
def test_a_photo_before_the_form_fills_it_but_not_the_next_requests(visitor, caption):
    id = visitor.upload(photo())
    assert visitor.say(caption, files=[id]).choices == [
        "Refund",
        "Talk to a person",
    ]
    assert values(visitor.say("Refund").form) == {"photo": id}
    visitor.submit("refund", **REFUND, photo=id)
    assert "photo" not in values(visitor.say("I want a refund for order 48214").form)


@pytest.mark.visto({f"{PARAMS}.more": {"type": "list", "of": "file"}})
def test_a_list_takes_the_rest(visitor, maya):
    first, *rest = [visitor.upload(photo(color=colour)) for colour in ("red", "green", "blue")]
    assert values(visitor.say("I want a refund", files=[first, *rest]).form) == {"photo": first, "more": rest}
    request = visitor.submit("refund", **REFUND, photo=first, more="\n".join(rest)).approval
    assert maya.approval(request)["call"]["body"].keys() == REFUND.keys()
    assert {"label": "More", "value": "attached (2)"} in request["details"]


@pytest.mark.visto({"agents.support.procedures.damage": PROCEDURE})
def test_a_procedure_takes_the_photo_at_the_step_that_asks_for_it(visitor, lucia):
    visitor.say("Report damage", files=[id := visitor.upload(photo())])
    assert values(visitor.submit("damage", **REFUND).form) == {"photo": id}
    assert "photo" in visitor.submit("damage", photo=lucia.upload(photo())).error["fields"]
    assert visitor.submit("damage", photo=id).approval["payload"]["photo"] == id


def test_a_model_is_told_of_a_file_and_can_pass_on_no_other(visto, model, visitor):
    guest, foreign = visto.visitor("helper"), visitor.upload(photo())
    model.say("What is wrong with it?")
    id = guest.upload(photo("mug.jpg"))
    assert guest.say(files=[id]).text == "What is wrong with it?"
    model.call("refund", **REFUND, photo=foreign).call("refund", **REFUND, photo=id).say("Asked.")
    assert guest.say("It broke. Refund 12.50 of 48213").approval["payload"]["photo"] == id
    assert id in model.prompts[1].text and "mug.jpg" in model.prompts[1].text
    assert "No such file was attached" in model.prompts[2].results[0]


@pytest.mark.visto({f"{PARAMS}.lines": {"type": "list", "of": LINE}})
def test_a_file_inside_an_object_is_checked_and_left_out_too(visitor, lucia, maya):
    own, foreign = visitor.upload(photo()), lucia.upload(photo())
    refused = visitor.submit("refund", **REFUND, photo=own, lines=[{"item": "Mug", "photo": foreign}])
    assert refused.error["fields"].keys() == {"lines"}
    request = visitor.submit("refund", **REFUND, photo=own, lines=[{"item": "Mug", "photo": own}]).approval
    assert maya.approval(request)["call"]["body"]["lines"] == [{"item": "Mug"}]
    other = [{"item": "Mug", "photo": visitor.upload(photo(color="red"))}]
    visitor.submit("refund", **REFUND, photo=own, lines=other)
    assert len(maya.approvals()) == 1
