"""A JWT that expires while the chat is open."""

from playwright.sync_api import expect

from e2e.widget.site import ask_about_shipping, expect_line


def test_a_fresh_jwt_from_the_page_renews_the_open_socket(site, visto, page):
    sockets = []
    page.on("websocket", lambda opened: sockets.append(opened))
    chat = ask_about_shipping(site.visit(identity=visto.identity("lucia", valid_for="5m")))
    site.call("identify", visto.identity("lucia"))
    expect(chat.say("What are your opening hours?").messages("agent").last).to_contain_text("from 9 to 17")

    visto.clock.advance("6m")

    ask_about_shipping(chat)
    assert (len(sockets), site.heard("error")) == (1, [])


def test_a_fresh_jwt_that_comes_just_too_late_reconnects_without_a_word(site, visto):
    chat = ask_about_shipping(site.visit(identity=visto.identity("lucia", valid_for="5m")))
    visto.clock.advance("6m")

    site.call("identify", visto.identity("lucia"))

    expect(chat.say("What are your opening hours?").messages("agent").last).to_contain_text("from 9 to 17")
    assert site.heard("error") == []


def test_without_one_the_visitor_is_asked_to_sign_in_and_loses_nothing(site, visto):
    chat = site.visit(identity=visto.identity("lucia", valid_for="5m")).say("I want a refund")
    chat.field("order_id").fill("48213")
    visto.clock.advance("6m")

    chat.say("What are your opening hours?")
    expect_line(chat, "refused")
    expect(chat.connection).to_contain_text("Please sign in again")
    assert [error["code"] for error in site.heard("error")] == ["bad_identity"]
    site.call("identify", visto.identity("lucia"))

    expect(chat.messages("agent").last).to_contain_text("from 9 to 17")
    expect(chat.messages("visitor")).to_have_count(2)
    expect(chat.field("order_id")).to_have_value("48213")


def test_a_message_written_after_the_expiry_is_sent_after_a_reload(site, visto):
    chat = ask_about_shipping(site.visit(identity=visto.identity("lucia", valid_for="5m")))
    visto.clock.advance("6m")
    expect_line(chat.say("What are your opening hours?"), "refused")

    chat = site.visit(identity=visto.identity("lucia")).open()

    expect(chat.messages("agent").last).to_contain_text("from 9 to 17")
    expect(chat.messages("visitor")).to_have_count(2)
