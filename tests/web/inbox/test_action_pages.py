import pytest
from lxml import html

from tests.cast.line_items import by_item
from tests.cast.pages import Pages

FORM = {
    "name": "voucher",
    "connection": "shop",
    "method": "POST",
    "path": " /vouchers ",
    "enabled": "on",
    "offered": "on",
    "examples.de": "Ein Gutschein, bitte\r\n\r\nIch möchte einen Gutschein\r\n",
    "params.7.name": "amount",
    "params.7.type": "money",
    "params.7.currency": "eur",
    "params.7.max": "1.250,50",
    "params.7.pattern": "left over from another type",
    "params.7.required": "on",
    "params.7.dedupe": "on",
}


@pytest.fixture
def pages(visto, omar):
    return Pages(visto.url).sign_in(omar)


def test_the_form_takes_values_as_people_type_them(pages, omar):
    assert pages.post("/actions/support", **FORM).status_code == 303
    assert omar.get("/agents/support/actions/voucher").json()["definition"] == {
        "examples": {"de": ["Ein Gutschein, bitte", "Ich möchte einen Gutschein"]},
        "params": {"amount": {"type": "money", "max": "1250.5", "currency": "EUR"}},
        "connection": "shop",
        "method": "POST",
        "path": "/vouchers",
    }


@pytest.mark.visto(by_item())
def test_saving_the_form_keeps_objects_choices_and_limits_by_currency(pages, omar):
    rule = {"param": "amount", "up_to_per_day": {"EUR": "20"}}
    given = by_item(auto_approve=rule)["agents.support.actions.give_back"]
    path = "/agents/support/actions/mine"
    assert omar.post("/agents/support/actions", {"name": "mine", "definition": given}).is_success
    before = omar.get(path).json()["definition"]
    [form] = html.fromstring(pages.get("/actions/support/mine").text).xpath("//form[@id='action-form']")
    shown = {name: value for name, value in form.form_values() if "NUMBER" not in name}

    assert pages.post("/actions/support/mine", **shown | {"description": "New"}).status_code == 303
    assert omar.get(path).json()["definition"] == before | {"description": "New"}


def test_each_fault_is_put_beside_its_field(pages):
    pages.headers["Visto-Script"] = "1"
    for field, changes in [
        ("params.7.max", {"params.7.max": "plenty"}),
        ("params.7.currency", {"params.7.currency": "xyz"}),
        ("params.7.min", {"params.7.min": "2000"}),
        ("params.7.more", {"params.7.type": "object"}),
        ("params.7.more", {"params.7.more": '{"chioces": []}'}),
        ("reconcile.path", {"reconcile.path": "", "reconcile.find": "response"}),
        ("params.7.name", {"params.7.name": "a.b c"}),
        ("params.8.name", {"params.8.name": "amount"}),
        ("params.7.pattern", {"params.7.type": "string", "params.7.list": "on", "params.7.pattern": "("}),
        ("body", {"body": "{order: 1}"}),
        ("answer.es", {"answer.en": "Done", "answer.es": "{nada}"}),
        ("path", {"path": "https://shop.example.invalid/vouchers"}),
    ]:
        assert [*pages.post("/actions/support", **FORM | changes).json()["fields"]] == [field]


def test_a_form_keeps_a_switch_that_a_colleague_set_meanwhile(pages, omar):
    pages.post("/actions/support", **FORM)
    omar.http.patch("/agents/support/actions/voucher", json={"enabled": False, "decide_within": "4h"})
    assert pages.post("/actions/support/voucher", **FORM, description="Mine", version=1).status_code == 303
    saved = omar.get("/agents/support/actions/voucher").json()
    assert (saved["description"], saved["enabled"], saved["decide_within"]) == ("Mine", False, "4h")


@pytest.mark.parametrize("theirs", [{"decide_within": "4h"}, {"path": "/gifts"}])
def test_a_form_that_collides_with_a_colleagues_saves_nothing_and_says_why(pages, omar, theirs):
    pages.post("/actions/support", **FORM)
    pages.post("/actions/support/voucher", **FORM | theirs, version=1)
    answer = pages.post("/actions/support/voucher", **FORM, decide_within="1h", version=1)
    assert (answer.status_code, "Someone has changed this action" in answer.text) == (409, True)
    assert omar.get("/agents/support/actions/voucher").json()["version"] == 2


@pytest.mark.visto({"connections.post": {"url": "https://post.invalid"}})
def test_a_broken_action_is_shown_and_can_be_deleted(visto, pages):
    pages.post("/actions/support", **FORM | {"connection": "post", "title.en": "<i>Voucher</i>"})
    visto.restart({"connections.post": None})
    for path in ("/actions", "/actions/support/voucher"):
        page = pages.get(path).text
        assert "no longer fits visto.toml" in page
        assert "&lt;i&gt;Voucher" in page
    pages.post("/actions/support/voucher/delete", version=1)
    assert 'data-name="voucher"' not in pages.get("/actions").text


def test_a_limited_member_is_shown_nothing_of_another_agent(visto):
    pages = Pages(visto.url).sign_in(visto.member("lim@example.com", "editor", ["helper"]))
    for path in ("/actions", "/playground", "/insights"):
        assert "support" not in pages.get(path).text
        assert pages.get(path, agent="support").status_code == 404


@pytest.mark.parametrize("second_approval", [True, "params.amount > `200`"])
def test_saving_the_form_keeps_a_second_approval_and_verify(pages, omar, second_approval):
    given = {
        "connection": "shop",
        "method": "POST",
        "path": "/refunds",
        "params": {"order_id": {"type": "string"}, "amount": {"type": "money", "currency": "EUR"}},
        "facts": {"action": "order_status"},
        "second_approval": second_approval,
        "verify": "response.refunded > facts.refunded",
    }
    assert omar.post("/agents/support/actions", {"name": "mine", "definition": given}).is_success
    [form] = html.fromstring(pages.get("/actions/support/mine").text).xpath("//form[@id='action-form']")
    shown = {name: value for name, value in form.form_values() if "NUMBER" not in name}

    assert pages.post("/actions/support/mine", **shown | {"description": "New"}).status_code == 303
    assert omar.get("/agents/support/actions/mine").json()["definition"] == given | {"description": "New"}
