from playwright.sync_api import expect

from visto.testing import McpAgent

NOTE = "<b>Urgent</b>: the mug came broken."


def test_a_member_makes_an_agents_token_and_approves_its_request(visto, shop, inbox, page, audit):
    page.goto(f"{visto.url}/inbox/team")
    section = page.get_by_test_id("outside-agents")
    address = section.locator("code").first.inner_text()
    section.get_by_test_id("agent-name").fill("Ticket agent")
    section.get_by_test_id("agent-token").click()
    bot = McpAgent(address, page.get_by_test_id("secret").input_value())
    expect(section.get_by_test_id("token")).to_contain_text("Ticket agent")

    filed = bot.call("refund", order_id="48213", amount=12.5, visto_note=NOTE)

    card = inbox.open_approvals().request("refund")
    expect(card.get_by_test_id("outside-agent")).to_have_text("Outside agent: Ticket agent")
    expect(card.get_by_test_id("agent-note")).to_contain_text(NOTE)
    expect(card.locator("[data-kind=filed]")).to_contain_text("The outside agent filed this with a token of")
    expect(page.locator("[data-row]")).to_contain_text("Outside agent: Ticket agent")
    assert "visitor" not in card.text_content().lower() + page.get_by_role("main").inner_text().lower()
    audit()
    inbox.approve("refund")
    expect(inbox.flash).to_have_text("Approved. It came from outside the chat, so no visitor will be told.")
    assert bot.outcome(filed)["state"] == "succeeded"
    assert len(shop.refunds) == 1

    page.goto(f"{visto.url}/inbox/audit?actor=ticket")
    expect(page.get_by_test_id("who")).to_contain_text("Outside agent: Ticket agent")
    audit()
