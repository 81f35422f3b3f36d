"""A visitor and a member teach the agent, and no file is touched."""

import pytest
from playwright.sync_api import expect

from e2e.inbox.test_accessibility import SCREENS


def test_a_missed_question_gets_its_answer(visto, inbox, page, new_context):
    find = page.get_by_test_id
    chat = visto.widget(new_context().new_page()).say("Hi I am Lucy, do you sell xylophones?")
    expect(chat.messages("agent").last).not_to_contain_text("maple")

    page.get_by_role("link", name="Knowledge").click()
    find("write-answer").click()
    expect(find("questions")).to_have_value("Hi I am Lucy, do you sell xylophones?")
    find("questions").fill("???")
    find("text").fill("Yes, in **maple**.")
    find("save-answer").click()
    expect(page.locator("[data-fault]")).to_have_text("Write a question.")
    find("questions").fill("Do you sell xylophones?")
    find("save-answer").click()
    expect(page.get_by_text("No question is waiting")).to_be_visible()
    find("try").fill("you sell xylophones, right?")
    find("try").press("Enter")
    expect(find("tried")).to_contain_text("Yes, in maple.")

    expect(chat.say("do you sell a xylophone").messages("agent").last).to_have_text("Yes, in maple.")


def test_an_unhelpful_answer_reaches_the_team_whose_reply_is_saved(visto, inbox, page, new_context):
    find, theirs = page.get_by_test_id, new_context().new_page()
    chat = visto.widget(theirs).say("How long does shipping take?")
    chat.rate(helpful=False).choose("Talk to a person")
    theirs.reload()
    chat.open()
    expect(theirs.get_by_role("button", name="Not helpful", pressed=True)).to_be_visible()
    expect(theirs.get_by_role("button", name="Helpful", exact=True, pressed=False)).to_be_visible()

    page.get_by_role("link", name="Knowledge").click()
    expect(find("missed")).to_contain_text("Rated not helpful")
    find("missed").get_by_role("link", name="Conversation").click()
    expect(find("answer-source")).to_have_text("Source: How long does shipping take?")
    expect(find("rating")).to_have_text("Rated not helpful")
    inbox.reply("One day, by express.")
    find("save-as-answer").click()
    find("save-answer").click()
    expect(find("answer").first).to_contain_text("One day, by express.")
    assert visto.visitor("support").say("How long does shipping take?").text == "One day, by express."


@pytest.mark.parametrize("screen", SCREENS)
def test_a_wording_is_added_and_a_question_dismissed_on_pages_without_findings(
    visto, visitor, inbox, page, audit, screen
):
    find = page.get_by_test_id
    for text in "Do you sell xylophones?", "do you sell a xylophone", "Zebra quartz?":
        visitor.say(text)
    page.goto(f"{visto.url}/inbox/knowledge?try=I+want+a+refund")
    audit()
    find("dismiss").last.click()
    expect(find("missed")).to_have_count(1)
    find("add-wording").click()
    find("q").fill("opening hours")
    find("q").press("Enter")
    expect(find("option").first).to_contain_text("9 to 17")
    audit()
    find("save-wording").click()
    expect(find("try")).to_be_visible()
    expect(find("missed")).to_have_count(0)
    assert "9 to 17" in visitor.say("do you sell a xylophone").text

    for path in "sources", "answers?q=xylophone":
        page.goto(f"{visto.url}/inbox/knowledge/{path}")
        audit()
    find("answer").first.get_by_role("link").click()
    expect(find("wording")).to_have_count(1)
    audit()
    find("translate").click()
    expect(find("questions")).to_be_visible()
    audit()
