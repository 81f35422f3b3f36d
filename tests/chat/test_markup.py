import re

import pytest

from visto.chat.markup import from_markdown


def links(html):
    return re.findall(r'<a href="([^"]*)">([^<]*)</a>', html)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("See https://shop.example/returns.", "https://shop.example/returns"),
        ("(https://shop.example/a_b_c)", "https://shop.example/a_b_c"),
        ("**https://shop.example/x**: go", "https://shop.example/x"),
        ("_See https://shop.example/x_.", "https://shop.example/x"),
        ("At https://shop.example:8443/x: all of it", "https://shop.example:8443/x"),
        ("„https://shop.example/x“", "https://shop.example/x"),
        ("«https://shop.example/x»", "https://shop.example/x"),
        (r"https://shop.example/a\_b", "https://shop.example/a_b"),
        ("https://xn--pple-43d.com/%E2%80%AEx", "https://xn--pple-43d.com/%E2%80%AEx"),
    ],
)
def test_a_bare_address_becomes_a_link_that_reads_as_written(text, address):
    assert links(from_markdown(text)) == [(address, address)]


@pytest.mark.parametrize(
    "text",
    ["terms.md", "`https://a.example`", "//a.example/x", "ftp://a.example", "javascript://a.example/%0ax()"],
)
def test_anything_else_stays_text(text):
    assert "<a" not in from_markdown(text)


def test_the_text_around_a_link_is_kept():
    assert (
        from_markdown("„https://a.example“: ja")
        == '<p>„<a href="https://a.example">https://a.example</a>“: ja</p>'
    )


@pytest.mark.visto({"agents.support.actions.order_status.answer": "https://shop.example/{result.status}"})
def test_a_value_in_an_answer_makes_no_link(visto, shop):
    shop.on("GET /orders/48213", {"status": "x-1 https://other.example"})
    answer = visto.visitor().submit("order_status", order_id="48213").frames[-2]
    assert answer["html"] == "<p>https://shop.example/x-1 https://other.example</p>"
