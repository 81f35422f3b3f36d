"""Choices from a shop's lists, and the currency of a record, on every way that a request is made."""

import pytest

from tests.approvals.execution.cast import until
from tests.cast.line_items import MUG, PARAMS, by_item, stock_items
from tests.cast.pages import Pages

KNIFE = [{"item": "li_3", "quantity": 1}]
TYPED_ORDER = {"order_id": {"type": "string"}}
listed = pytest.mark.visto(by_item())


@pytest.fixture(autouse=True)
def sales(shop):
    return stock_items(shop).sales


def give_back(visitor, order_id="o_1", lines=MUG, amount="12,50", **more):
    return visitor.submit("give_back", order_id=order_id, lines=lines, amount=amount, **more)


def values(form):
    return {field["name"]: field["value"] for field in form["fields"]}


@listed
def test_later_choices_and_the_currency_follow_the_order(lucia):
    assert [*lucia.choices("give_back")["fields"]] == ["order_id"]

    answer = lucia.choices("give_back", order_id="o_2")

    assert answer["depends_on"] == ["order_id"]
    assert answer["fields"]["lines.item"] == {"choices": [{"value": "li_3", "label": "Bread <b>knife</b>"}]}
    assert answer["fields"]["amount"] == {"currency": "CHF"}


@listed
def test_people_see_the_labels_even_after_the_list_has_changed(lucia, maya, shop, sales):
    request = give_back(lucia, why="Broken").approval
    sales["o_1"] |= {"items": [], "name": "Gone"}

    maya.approve(request)

    shown = "Order: #48213 · 3 March · Items: Stoneware mug (Quantity: 2) · Amount: €12.50 · Why: Broken"
    assert shown in lucia.outcome(request)["text"]
    assert shop.calls_to("POST /returns")[0].body == {"lines": MUG, "minor": 1250, "currency": "EUR"}


@listed
@pytest.mark.parametrize(
    ("given", "field", "sentence"),
    [
        ({"order_id": "o_3"}, "order_id", "Choose one of: #48213"),
        ({"lines": KNIFE}, "lines", "Choose one of: Stoneware mug, Cast iron pan."),
        ({"lines": MUG * 2}, "lines", "only once"),
        ({"lines": [MUG[0] | {"price": 1}]}, "lines", "no such field"),
        ({"lines": [{"item": "li_1", "quantity": "0"}]}, "lines", "Quantity: The minimum is 1."),
        ({"amount": "12 CHF"}, "amount", "in EUR"),
        ({"order_id": "o_2", "lines": KNIFE, "amount": "101"}, "amount", "CHF100.00"),
    ],
)
def test_a_form_with_anything_else_is_refused(lucia, maya, given, field, sentence):
    assert sentence in give_back(lucia, **given).error["fields"][field]
    assert maya.approvals() == []


@pytest.mark.visto(by_item(params=TYPED_ORDER))
def test_a_strangers_order_and_a_missing_one_tell_nothing_and_read_alike(lucia, visitor):
    assert lucia.choices("give_back", order_id="o_3") == lucia.choices("give_back", order_id="o_9")
    assert lucia.choices("give_back", order_id="o_3")["fields"] == {}
    assert give_back(lucia, "o_3").error["message"] == give_back(lucia, "o_9").error["message"]
    assert "sign in" in visitor.choices("give_back", order_id="o_1")["message"]


@listed
@pytest.mark.parametrize(("currency", "typed", "minor"), [("JPY", "¥1200", 1200), ("KWD", "1,2", 1200)])
def test_an_amount_has_the_decimals_of_the_records_currency(lucia, maya, shop, sales, currency, typed, minor):
    sales["o_1"]["currency"] = currency

    edited = maya.edit(give_back(lucia, amount=typed).approval, why="l")
    maya.wait_for(maya.approve(edited), "succeeded")

    assert shop.calls_to("POST /returns")[0].body["minor"] == minor


@listed
def test_a_currency_that_is_not_listed_is_refused(lucia, sales):
    sales["o_1"]["currency"] = "NOK"

    assert "NOK are not possible" in give_back(lucia).error["fields"]["amount"]


@listed
def test_a_request_keeps_its_currency_and_an_edit_its_choices(lucia, maya, shop, sales):
    request = give_back(lucia, amount="12,50 €").approval

    def edit(**payload):
        return maya.post(f"/approvals/{request['id']}/edit", {"version": 1, "payload": payload}).text

    assert "Choose one of" in edit(lines=KNIFE)
    assert "another currency" in edit(order_id="o_2", lines=KNIFE)
    sales["o_1"]["currency"] = "CHF"
    assert maya.wait_for(maya.approve(request), "failed")["why"] == "data_unfit"
    assert shop.calls_to("POST /returns") == []


@pytest.mark.visto(by_item(auto_approve={"param": "amount", "up_to_per_day": {"EUR": "20", "CHF": "30"}}))
def test_each_currency_has_its_own_allowance(lucia, maya):
    def decider(*data):
        return maya.approval(give_back(lucia, *data).approvals[-1])["decided_by"]

    assert decider("o_1", MUG, "15") == decider("o_2", KNIFE, "30") == decider("o_1", MUG, "5") == "rule"
    assert decider("o_1", MUG, "0.01") is None


@listed
@pytest.mark.parametrize("order", ["48213", "#48213 · 3 March", "order 48213", "o_1"])
def test_a_visitor_may_type_the_choices(lucia, order):
    lucia.say("Return some items")
    assert "Choose one of" in lucia.say("99999").text

    assert values(lucia.say(order).form)["order_id"] == "o_1"
    lucia.say("the mug")
    lucia.say("12,50 €")

    assert lucia.say("yes").approval["payload"] == {
        "order_id": "o_1",
        "lines": [{"item": "li_1", "quantity": 1}],
        "amount": "12.50",
    }


@pytest.mark.visto(by_item("helper"))
def test_a_model_is_told_the_list_and_can_file_nothing_else(visto, model, maya):
    lucia = visto.visitor(
        "helper", identity=visto.identity("lucia", agent="helper", email="lucia@example.com")
    )
    model.call("give_back").call("give_back", order_id="o_1", lines=KNIFE, amount=5)
    model.call("give_back", order_id="o_1", lines=MUG, amount=5).say("Passed on.")

    lucia.say("My mug is broken")

    told = str(model.wait_for(3))
    assert "o_2" in told
    assert "li_2" in told
    assert [one["payload"]["lines"] for one in maya.approvals()] == [MUG]


STEPS = [{"ask": ["order_id"]}, {"action": "give_back"}, {"say": "{amount} for {order_id} is on its way."}]
PROCEDURE = {"title": "Send back", "examples": ["Send it all back"], "params": PARAMS, "steps": STEPS}


@pytest.mark.visto(by_item(offered=False) | {"agents.support.procedures.send_back": PROCEDURE})
def test_a_procedures_forms_offer_the_choices_of_its_action(lucia, maya):
    lucia.say("Send it all back")
    assert "Choose one of" in lucia.submit("send_back", order_id="o_3").error["message"]
    assert "#48214" in str(lucia.submit("send_back", order_id="o_2").frames)

    assert lucia.choices("send_back")["fields"]["amount"] == {"currency": "CHF"}
    lucia.submit("send_back", lines=KNIFE, amount="5 CHF")

    assert maya.pending()["payload"] == {"order_id": "o_2", "lines": KNIFE, "amount": "5.00"}
    maya.approve(maya.pending())
    lucia.wait_for("message", text="CHF5.00 for #48214 · 9 April is on its way.")


SAYS_FIRST = PROCEDURE | {"steps": [STEPS[0], {"say": "So it is {order_id}."}, STEPS[1]]}


@pytest.mark.visto(by_item(offered=False) | {"agents.support.procedures.send_back": SAYS_FIRST})
def test_a_procedure_names_a_choice_before_it_has_filed_anything(lucia):
    lucia.say("Send it all back")
    lucia.submit("send_back", order_id="o_2")

    lucia.wait_for("message", text="So it is #48214 · 9 April.")


OPEN = [
    {"that": "facts.email == visitor.email", "otherwise": "{order_id} is not yours."},
    {"that": "facts.open", "otherwise": "{lines} of {order_id}: closed."},
]
PICK = "{email: response.email, currency: response.currency, open: !(response.closed)}"


@pytest.mark.visto(by_item(require=OPEN, facts={"action": "order", "pick": PICK}))
def test_a_rules_sentence_names_the_choices(lucia, maya, sales):
    sales["o_2"]["email"] = "lucia@example.org"
    assert give_back(lucia, "o_2", KNIFE).error["message"] == "#48214 · 9 April is not yours."
    request = give_back(lucia).approval
    sales["o_1"]["closed"] = True

    maya.approve(request)
    maya.approve(until(maya, request, state="pending", why="facts_changed"))

    assert lucia.outcome()["text"].endswith("Stoneware mug (Quantity: 2) of #48213 · 3 March: closed.")


@listed
def test_a_member_files_by_typing_the_labels(visto, lucia, maya):
    lucia.say("Hello")
    rows = {"#0.item": "pan", "#0.quantity": "1", "#1.item": "", "#1.quantity": ""}
    form = {"order_id": "48213", "amount": "3,50 €"} | {f"lines.{key}": one for key, one in rows.items()}
    pages = Pages(visto.url).sign_in(maya)
    assert 'name="payload.lines.#0.item"' in pages.get(f"/conversations/{lucia.conversation}").text

    typed = {f"payload.{key}": one for key, one in form.items()}
    pages.post(f"/conversations/{lucia.conversation}/approvals", action="give_back", **typed)

    lines = [{"item": "li_2", "quantity": 1}]
    assert maya.pending()["payload"] == {"order_id": "o_1", "lines": lines, "amount": "3.50"}


@pytest.mark.visto(by_item(params=TYPED_ORDER, require=None) | {"agents.support.actions.order.public": True})
def test_an_intake_can_name_only_the_orders_items(maya):
    def send(lines):
        payload = {"order_id": "o_2", "lines": lines, "amount": 5}
        item = {"agent": "support", "source_id": "1", "action": "give_back", "payload": payload}
        return maya.post("/intake", item)

    assert "Choose one of" in send(MUG).text
    assert send(KNIFE).status_code == 201


STATE = {
    "examples": ["Has my sale gone through"],
    "connection": "shop",
    "method": "GET",
    "path": "/sales/{order_id}",
    "params": {"order_id": PARAMS["order_id"]},
    "require": "response.email == visitor.email",
    "answer": "{order_id} is paid.",
}


@pytest.mark.visto(by_item() | {"agents.support.actions.state": STATE})
def test_a_read_takes_choices_too(lucia):
    assert lucia.submit("state", order_id="o_1").text == "#48213 · 3 March is paid."
    lucia.say("Has my sale gone through")
    assert lucia.say("48214").text == "#48214 · 9 April is paid."
    assert "order_id" in lucia.submit("state", order_id="o_3").error["fields"]
