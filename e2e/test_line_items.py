import pytest
from playwright.sync_api import expect

from tests.cast.line_items import by_item, stock_items

ADDRESSES = {
    "type": "list",
    "required": False,
    "of": {"type": "object", "fields": {"street": {"type": "string"}, "phone": {"type": "phone"}}},
}


@pytest.mark.visto(by_item(params={"pick_up": ADDRESSES}))
def test_a_visitor_ticks_an_orders_items_and_a_member_edits_them(visto, shop, browser, maya):
    stock_items(shop)
    phone = browser.new_context(viewport={"width": 390, "height": 844}, locale="de")
    identity = visto.identity("lucia", email="lucia@example.com")
    chat = visto.widget(phone.new_page(), "support", identity=identity).say("Artikel zurückgeben")

    expect(chat.form).to_contain_text("Füllen Sie zuerst „Bestellung“ aus.")
    chat.fill(order_id="#48214 · 9 April").tick("Bread <b>knife</b>")
    expect(chat.form).to_contain_text("Betrag (CHF)")
    chat.fill(order_id="#48213 · 3 March").tick("Stoneware mug", quantity="2")
    expect(chat.form).to_contain_text("Betrag (EUR)")
    chat.fill(pick_up=[{"street": "Weg 1", "phone": "+49 30 901820"}])
    chat.page.reload()
    expect(chat.open().form.get_by_role("checkbox", name="Stoneware mug")).to_be_checked()
    card = chat.submit(amount="12,50", why="Beschädigt").wait_for("pending")
    expect(card).to_contain_text("Stoneware mug (Menge: 2)")

    inbox = visto.inbox(phone.new_page(), maya)
    inbox.edit({"lines": [{"item": "li_1", "quantity": 2}, {"item": "Cast iron pan", "quantity": 1}]})
    expect(inbox.page.locator("ins")).to_contain_text("Cast iron pan")

    payload = maya.pending()["payload"]
    assert payload["lines"] == [{"item": "li_1", "quantity": 2}, {"item": "li_2", "quantity": 1}]
    assert payload["pick_up"] == [{"street": "Weg 1", "phone": "+4930901820"}]
    phone.close()
