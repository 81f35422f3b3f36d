"""A model's link needs a source."""

import re

import pytest

pytestmark = pytest.mark.visto(
    {
        "agents.helper.origins": ["https://shop.example"],
        "agents.helper.links": ["https://help.example"],
        "agents.helper.instructions": "See https://post.example/rates. Write to Care@shop.example or call "
        "+34 600 11 22 33.",
        "agents.helper.actions.order_status.result": "response",
    }
)


@pytest.fixture
def html_of(visto, shop, model):
    visitor = visto.visitor("helper")

    def say(reply, question="Hello"):
        model.say(reply)
        return visitor.say(question).messages[-1]["html"]

    return say


def hrefs(html):
    return re.findall(r'href="([^"]*)"', html)


def test_only_the_operators_sites_and_addresses_are_links(html_of):
    known = [
        "https://shop.example/a?b=1",
        "https://HELP.example:443/x",
        "https://post.example/rates",
        "/returns",
        "mailto:care@shop.example",
        "tel:+34600112233",
    ]
    others = [
        "https://other.example",
        "https://shop.example.other.example/",
        "https://shop.example@other.example/",
        r"https://other.example\@shop.example/",
        "https://other.example/https://shop.example",
        "https://other.example#@shop.example",
        "https://sh\u043ep.example/",
        "https://eu.shop.example/",
        "https://shop.example:8443/",
        "https://shop..example/",
        "http://shop.example/",
        "https://post.example/rates/../login",
        "https://post.example/rates?data=secret",
        "//other.example",
        "mailto:are@shop.example",
        "mailto:care@shop.example?bcc=x@other.example",
        "tel:+3460011223",
    ]

    assert hrefs(html_of(" ".join(f"[here]({one})" for one in [*others, *known]))) == known
    assert hrefs(html_of(" ".join(f"{one} <{one}>" for one in others if "bcc" not in one))) == []


def test_a_label_hides_no_address(html_of):
    assert html_of("[**Sign in**](https://other.example/x)") == (
        "<p><strong>Sign in</strong> (https://other.example/x)</p>"
    )
    assert html_of("[bank.example](https://help.example/x)") == (
        '<p>bank.example (<a href="https://help.example/x">https://help.example/x</a>)</p>'
    )
    assert hrefs(html_of("[<https://other.example>](https://help.example/x)")) == ["https://help.example/x"]


def test_an_address_from_a_read_is_a_link_unless_the_visitor_gave_it(html_of, model, shop):
    tracking, theirs = "https://post.example/t/9_1?a=1", "https://other.example/pay"
    shop.on("GET /orders/48213", {"email": "x", "parcels": [{"url": tracking}], "note": f"See {theirs}"})
    model.call("order_status", order_id="48213")

    assert hrefs(html_of(f"{tracking} {theirs}", "48213, and note other.example/pay")) == [tracking]
    assert hrefs(html_of(f"[Track it]({tracking})")) == [tracking]


def test_an_address_from_knowledge_is_a_link(visto, shop, model, tmp_path):
    (tmp_path / "faq.md").write_text("## Where is the form?\n\n[Here](https://forms.example/return).")
    visto.restart({"agents.helper.knowledge": [str(tmp_path / "faq.md")]})
    model.say("https://forms.example/return or https://forms.example/other")

    html = visto.visitor("helper").say("Where is the form?").messages[0]["html"]

    assert hrefs(html) == ["https://forms.example/return"]
