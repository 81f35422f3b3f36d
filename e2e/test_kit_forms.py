"""The kit's page objects take Python values, and name a test's mistakes."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.cast.line_items import by_item, stock_items
from visto.testing import Api, InboxError, Response, Widget, photo

TEXT = {"type": "string"}
PARAMS = {
    "tags": {"type": "list", "of": TEXT},
    "sizes": {
        "type": "list",
        "of": {"type": "string", "choices": {"s": "Small", "m": "Medium", "l": "Large"}},
    },
    "address": {"type": "object", "fields": {"street": TEXT, "lift": {"type": "boolean"}}},
    "parcels": {"type": "list", "of": {"type": "object", "fields": {"kilos": {"type": "integer"}}}},
}
COLLECT = {"examples": ["Collect my parcels"], "connection": "shop", "method": "POST", "path": "/collections"}
PRODUCTION = "https://chat.example.invalid/support"


@pytest.mark.visto({"agents.support.actions.collect": COLLECT | {"params": PARAMS}})
def test_lists_and_objects_are_filed_and_edited_as_given(visto, page, new_context, maya):
    data = {
        "tags": ["a", "b"],
        "sizes": ["s", "l"],
        "address": {"street": "Weg 1", "lift": True},
        "parcels": [{"kilos": 2}, {"kilos": 3}],
    }
    chat = visto.widget(page).say("Collect my parcels").fill(sizes=["Medium"], parcels=[{"kilos": 9}] * 3)
    chat.submit(**data).wait_for("pending")
    assert maya.pending()["payload"] == data

    edit = {
        "tags": ["c"],
        "sizes": ["m"],
        "address": {"street": "Weg 2", "lift": False},
        "parcels": [{"kilos": 1}],
    }
    visto.inbox(new_context().new_page(), maya).edit(edit)
    assert maya.pending()["payload"] == edit


@pytest.mark.visto(by_item())
def test_a_mistake_fails_without_a_wait_and_names_what_there_is(visto, shop, page, maya):
    stock_items(shop).fail("POST /returns", 422, {"error": "Too late."})
    chat = visto.widget(page).identify(visto.identity("lucia", email="lucia@example.com"))
    chat.say("Return some items")

    with pytest.raises(AssertionError, match=r'^The form has no field "order". There are: .*order_id'):
        chat.submit(order="o_1")
    with pytest.raises(AssertionError, match=r'^"lines" has no choice "Cup". There are: "li_1" \(Stoneware'):
        chat.submit(lines=[{"item": "Cup"}], order_id="o_1")
    with pytest.raises(TypeError, match='"amount" takes one value'):
        chat.submit(amount=[1, 2])
    with pytest.raises(AssertionError, match=r"(?s)^The chat has no request.*amount: .*500"):
        chat.submit(lines=["li_1"], amount=900).wait_for("pending")

    chat.submit(amount=9).wait_for("pending")
    maya.approve(request := maya.pending())
    with pytest.raises(AssertionError, match=r'^The request can no longer be "succeeded": it is "failed"'):
        chat.wait_for("succeeded")
    with pytest.raises(AssertionError, match=r"^The request can no longer be .* 422 .*Too late"):
        maya.wait_for(request, "succeeded")


@pytest.mark.visto(
    {"server.public_url": PRODUCTION, "agents.support.origins": ["https://shop.example.invalid"]}
)
@pytest.mark.parametrize("secure", [False, True])
def test_a_production_tag_gets_the_test_server(page, visto, shop, maya, secure):
    tag = f'<script src="{PRODUCTION}/widget.js?v=2" data-agent="support" async></script>'
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with closing(Api()) as site:
        site.on("GET /", Response(200, tag.encode(), {"Content-Type": "text/html"}))
        url = "https://staging.example.invalid/" if secure else f"{site.url}/"
        if secure:
            page.route(url, lambda route: route.fulfill(body=tag, content_type="text/html"))
        page.goto(url)

    chat = Widget(page).attach(photo()).say("I want a refund")
    expect(chat.attachments.locator("canvas")).to_be_visible()
    chat.submit(order_id="48213", amount="12.50")

    assert maya.pending()["action"] == "refund"
    assert [one for one in asked if one.startswith(PRODUCTION)] == [f"{PRODUCTION}/widget.js?v=2"]


@pytest.mark.visto({"agents.support.actions.refund.second_approval": True})
def test_the_inbox_goes_on_after_a_refusal_and_changes_members(visto, shop, page, maya, omar):
    request = visto.visitor().submit("refund", order_id="48213", amount="20").approval
    inbox = visto.inbox(page, maya)

    with pytest.raises(TypeError, match="a request as id="):
        inbox.approve(request)
    with pytest.raises(InboxError) as refusal:
        inbox.edit({"amount": "900"}, id=request)
    assert "500" in refusal.value.fields["amount"]
    inbox.edit({"amount": "9"}, id=request).approve(id=request)

    with pytest.raises(AssertionError, match="Give each member their own"):
        visto.inbox(second := page.context.new_page(), omar)
    second.close()
    visto.inbox(page, omar.email).approve(id=request)

    maya.wait_for(request, "succeeded")
    assert shop.refunds == [{"order_id": "48213", "amount": 9}]
